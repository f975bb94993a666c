import { oneLine, unique } from "../../lib/base/text.ts";
import type { MessageField } from "../../lib/formats/commit-message.ts";
import type { Author, Commit } from "../../lib/git/history/commits.ts";
import { mergedTree, readMessage, writeTrialCommit, writeTrialRebase } from "../../lib/git/history/trial-commits.ts";
import type { TreeId } from "../../lib/git/trees.ts";
import { type Finding, isError, isSameFault } from "../checks/finding.ts";
import type { ButtonName, SettingsFix } from "../checks/merge-buttons.ts";
import { inMode } from "../checks/run-checks.ts";
import { judge, type Verdict } from "../judge/judge.ts";
import { findUndoneStep } from "../judge/rollback.ts";
import { descriptionOf } from "../judge/scope.ts";
import { judgeTip } from "../judge/tip.ts";
import { isSettling } from "../model/ledger/exemptions.ts";
import { loadTipContext } from "./audit.ts";
import { previewAudit } from "./audit-preview.ts";
import { rangeScope } from "./range.ts";

/*
 * A pull request's own verdict is about its head, but what lands is the head merged with the target, under a message
 * that the forge writes. So the job makes the commits that each allowed button would, and judges them as the target
 * branch's job and an audit will.
 */

/** A change to the repository's settings: in words, and as the fields of the forge's API. */
export interface SettingChange {
  step: string;
  fields: Record<string, string | boolean>;
}

export interface MergeButton {
  name: ButtonName;
  /** What the commit that it makes says below its subject. A rebase and a fast-forward keep "commits" as they are. */
  body: "description" | "commits" | "nothing";
  dropsEmptyCommits?: boolean;
  keepDescription?: SettingChange;
  turnOff?: SettingChange;
}

/** What an event says of the buttons that are allowed. */
export interface MergeSettings {
  buttons: MergeButton[];
  page: string;
  command: (fields: SettingChange["fields"]) => string;
}

export interface RequestToLand {
  title: string;
  body: string;
  /** Such as "#12". A squash's subject ends with it. */
  reference?: string;
  /** Who opened it, which is a squash's author. */
  author?: Author;
  /** The target's name. */
  branch: string | undefined;
  settings?: MergeSettings;
}

interface ButtonOutcome {
  /** The errors of the target's job, and as warnings with `auditReports` those of an audit. */
  faults: Finding[];
  /** The settlements of earlier commits that don't land. */
  lostLines: string[];
}

const KEY_NAMES: Record<string, string> = { "ledger-for": "Ledger-For", "ledger-waive": "Ledger-Waive" };

function settledCommit({ value }: MessageField): string {
  return value.slice(0, 7).toLowerCase();
}

/** The errors of the target's job or, if it has none, those that an audit will find in the steps. */
async function findErrorsOf(landed: Verdict): Promise<Finding[]> {
  const errors = landed.findings.filter(isError);
  if (errors.length > 0 || landed.context.reader.repository.isShallow) return errors;
  const excused = landed.findings.filter(({ excuse }) => excuse !== undefined);
  return (await previewAudit(landed))
    .filter((finding) => isError(finding) && !excused.some((other) => isSameFault(other, finding)))
    .map((finding) => ({ ...finding, severity: "warning", auditReports: "always" }));
}

class ButtonTrial {
  /** The commits that are no merge, oldest first. */
  private readonly work: Commit[];
  private merged: Promise<string | undefined> | undefined;

  constructor(
    private readonly verdict: Verdict,
    private readonly request: RequestToLand,
    private readonly target: string,
    private readonly head: string,
  ) {
    this.work = verdict.context.scope.range.commits.filter(({ parents }) => parents.length < 2).reverse();
  }

  get isBehind(): boolean {
    return !this.verdict.context.scope.range.bases.includes(this.target);
  }

  /** Undefined where the forge can't offer the button, as after a conflict. */
  async press(button: MergeButton): Promise<ButtonOutcome | undefined> {
    const { reader } = this.verdict.context;
    const made = await this.write(button);
    if (!made) return undefined;
    const to = [...made.keys()].at(-1);
    if (to === undefined) return { faults: [], lostLines: this.lostLines([]) };
    const range = { from: this.target, to, fromName: this.request.branch };
    const asPush = { gate: "push", isForced: false, isReceived: true } as const;
    const landed = await judge(reader, { ...(await rangeScope(reader, range)), ...asPush });
    const ofJob = landed ? await findErrorsOf(landed) : [];
    const faults = (ofJob.length > 0 ? ofJob : await this.findTipFaults(to)).map((finding): Finding => {
      if (finding.commit === undefined || !made.has(finding.commit)) return finding;
      const commit = made.get(finding.commit);
      return { ...finding, commit, ...(commit === undefined && "source" in finding && { source: "description" }) };
    });
    return { faults, lostLines: this.lostLines(landed?.change.commits.flatMap(({ fields }) => fields) ?? []) };
  }

  /** What an audit will newly find in the tip's state, such as a rule that cites an entry which the change withdraws. */
  private async findTipFaults(tip: string): Promise<Finding[]> {
    const { reader, policy } = this.verdict.context;
    const [before, after] = await Promise.all([reader.treeOf(this.target), reader.treeOf(tip)]);
    const errorsAt = (commit: string, tree: TreeId): Promise<Finding[]> =>
      reader.once(`tip errors ${tree}`, async () => {
        const context = await loadTipContext(reader, commit);
        // The next refresh mends a stale index.
        return (context ? await judgeTip(context) : []).filter((one) => isError(one) && one.code !== "index-stale");
      });
    const found = await errorsAt(tip, after);
    if (found.length === 0 || this.verdict.context.isAdoption) return [];
    if (await findUndoneStep(reader, policy, { tip: this.target, before, after })) return [];
    const old = await errorsAt(this.target, before);
    return found.filter((finding) => !old.some((other) => isSameFault(other, finding)));
  }

  /** The commits that land on the target, oldest first, each with the commit that it copies. */
  private async write({
    name,
    body,
    dropsEmptyCommits,
  }: MergeButton): Promise<Map<string, string | undefined> | undefined> {
    const { reader, trees } = this.verdict.context;
    const { repository } = reader;
    const { target, head, work, request } = this;
    if (name === "fast-forward") return this.isBehind ? undefined : new Map([[head, head]]);
    if (name === "rebase") {
      const before = await Promise.all(work.map(({ parents }) => reader.treeOf(parents[0])));
      const kept = work.filter(({ tree }, at) => !dropsEmptyCommits || tree !== before[at]);
      return writeTrialRebase(repository, { id: target, tree: (await reader.treeOf(target)) ?? "" }, kept);
    }
    this.merged ??= this.isBehind ? mergedTree(repository, target, head) : Promise.resolve(trees.result);
    const tree = await this.merged;
    if (tree === undefined) return undefined;
    const messages = body === "commits" ? await Promise.all(work.map(({ id }) => readMessage(repository, id))) : [];
    const text = body === "description" ? request.body : messages.map((message) => `* ${message}`).join("\n");
    const subject = `${oneLine(request.title) || "Untitled"}${request.reference ? ` (${request.reference})` : ""}`;
    const message = `${subject}\n\n${text}\n`.replaceAll("\0", "");
    const commit =
      name === "merge"
        ? await writeTrialCommit(repository, tree, [target, head], message)
        : await writeTrialCommit(repository, tree, [target], message, request.author ?? work[0]?.author);
    return new Map([[commit, undefined]]);
  }

  private lostLines(landed: readonly MessageField[]): string[] {
    const { commits } = this.verdict.context.scope.range;
    const isOwn = (field: MessageField): boolean => commits.some(({ id }) => id.startsWith(settledCommit(field)));
    const lands = (field: MessageField): boolean =>
      landed.some((other) => other.key === field.key && settledCommit(other) === settledCommit(field));
    const lost = commits.flatMap(({ fields }) => fields).filter((one) => isSettling(one) && !isOwn(one) && !lands(one));
    return lost.map(({ key, value }) => `${KEY_NAMES[key]}: ${value}`);
  }
}

function settingsFix({ page, command }: MergeSettings, changes: readonly (SettingChange | undefined)[]): SettingsFix {
  const known = changes.filter((change) => change !== undefined);
  return {
    page,
    steps: known.map(({ step }) => step),
    command: command(Object.assign({}, ...known.map(({ fields }) => fields))),
  };
}

function asErrors(faults: readonly Finding[], onceLanded: Finding["onceLanded"]): Finding[] {
  return faults.map(({ auditReports: _, ...fault }) => ({ ...fault, severity: "error", onceLanded }));
}

/** What would go wrong once a button lands this pull request. `verdict` is that of its head. */
export async function judgeButtons(verdict: Verdict, request: RequestToLand): Promise<Finding[]> {
  const { scope, policy } = verdict.context;
  const { target, result } = scope;
  // A stacked pull request lands on no protected branch, and the one below it is judged again with its commits.
  if (scope.gate !== "range" || scope.stack || target === undefined || result.kind !== "commit") return [];
  if (scope.range.commits.length === 0) return [];
  const { settings } = request;
  const { style } = policy.merges;
  const trial = new ButtonTrial(verdict, request, target, result.id);
  const usual: MergeButton = { name: style, body: "description" };
  const buttons = settings?.buttons.length ? settings.buttons : [usual];
  const ofUsual = verdict.findings.some(isError) ? undefined : await trial.press(usual);
  // A fault that the head is warned of can be mended on the branch as it is.
  const findings = (ofUsual?.faults ?? []).flatMap((fault) => {
    const isBehind = trial.isBehind && !verdict.findings.some((own) => isSameFault(own, fault));
    return asErrors([fault], { button: style, isBehind });
  });
  const isClean = ofUsual?.faults.length === 0;
  // A description that still owes its line will have one, so the setting is named in the first round.
  const hasLines =
    (descriptionOf(scope)?.fields.length ?? 0) > 0 || verdict.findings.some(({ code }) => code === "line-missing");
  const dropping: { button: MergeButton; fails: boolean }[] = [];

  for (const button of buttons) {
    const { name, body, turnOff } = button;
    const isUsual = name === style && body === "description";
    const { faults = [], lostLines = [] } = (isClean && (isUsual ? ofUsual : await trial.press(button))) || {};
    const fails = body !== "description" && faults.some(isError);
    // Under `style: merge` a team may rebase on purpose, and leave its answers in the pull requests.
    if (fails || (hasLines && body !== "description" && button.keepDescription)) dropping.push({ button, fails });
    if (!fails) {
      const fix = settings && turnOff && name !== style ? settingsFix(settings, [turnOff]) : undefined;
      findings.push(...asErrors(faults, { button: name, isBehind: false, turnOff: fix }));
    }
    if (lostLines.length > 0 && !fails) {
      const severity = name === style ? "error" : "warning";
      findings.push({ code: "forge-drops-line", severity, buttons: [name], lines: lostLines });
    }
  }
  if (settings && dropping.length > 0) {
    findings.push({
      code: "forge-drops-line",
      severity: dropping.some(({ fails }) => fails) ? "error" : "warning",
      buttons: unique(dropping.map(({ button }) => button.name)),
      settings: settingsFix(
        settings,
        dropping.map(({ button }) => button.keepDescription ?? button.turnOff),
      ),
    });
  }
  return inMode(policy, findings);
}
