import type { OwnCommit } from "../../core/apply/own-commit.ts";
import { CODES } from "../../core/checks/registry.ts";
import { short } from "../../core/checks/wording/wording.ts";
import { rangeScope } from "../../core/gates/range.ts";
import { judge, stepJudge } from "../../core/judge/judge.ts";
import { isProtected } from "../../core/model/config/loosenings.ts";
import { citedIds, lineValue, readLineValues } from "../../core/model/ledger/line.ts";
import { conventionalSubject, SETTLE_NOTE, settlementText, waiverText } from "../../core/model/ledger/own-messages.ts";
import type { Project } from "../../core/store/project.ts";
import { knownLanded } from "../../core/store/protected-branches.ts";
import { toolFor } from "../../core/store/user-paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { didYouMean } from "../../lib/base/spelling.ts";
import { oneLine, unique } from "../../lib/base/text.ts";
import { fieldsOf } from "../../lib/formats/commit-message.ts";
import { remoteBranches } from "../../lib/git/history/branches.ts";
import { isAncestor, readCommit, resolveRevision } from "../../lib/git/history/commits.ts";
import { mergeState } from "../../lib/git/worktree/merge-state.ts";
import { hasRemotes } from "../../lib/git/worktree/porcelain.ts";
export interface SettleInput {
  revision: string;
  /** The value of the `Ledger:` line: "none", or IDs. */
  words: string[];
  waive?: string;
  why?: string;
  message?: string;
}

async function buildSettlement(
  { repository, reader, policy }: Project,
  commit: string,
  head: string,
  words: string[],
): Promise<string> {
  const line = readLineValues([words.join(" ")]);
  if (line?.kind !== "none" && line?.kind !== "ids")
    throw usageError('After the commit, give "none" or the IDs of entries; or give --waive CODE --why TEXT.');
  const cited = citedIds(line);
  const ledger = await reader.ledgerAt(head, policy);
  const landed = await knownLanded(reader, policy, cited);
  for (const id of cited)
    if (!landed.has(id) && !(await reader.ledgers.holds(ledger, id)))
      throw usageError(`No committed entry has the ID ${id}. If you have just added it, commit it first.`);
  const [from] = (await readCommit(repository, commit)).parents;
  const verdict = from === undefined ? undefined : await judge(reader, await rangeScope(reader, { from, to: commit }));
  const message = verdict?.change.messages.find((one) => one.commit === commit);
  const owed = message && !message.isSync ? message.lands.filter((id) => !message.citedEarlier.includes(id)) : [];
  const uncited = owed.filter((id) => !cited.includes(id));
  if (uncited.length > 0) {
    throw usageError(
      `${short(commit)} lands ${uncited.join(", ")}, so its line must say so.`,
      `${toolFor(repository)} settle ${short(commit)} ${[...cited, ...uncited].join(" ")}`,
    );
  }
  return settlementText(commit, cited.length === 0 && message?.isFromOtherBranch ? "none - sync" : lineValue(cited));
}

export function requireKnownCode(code: string): void {
  if (!(CODES as string[]).includes(code))
    throw usageError(`There is no finding code "${code}".${didYouMean(code, CODES)}`);
}

export function requireReason(why = ""): string {
  if (oneLine(why) === "") throw usageError('A waiver needs its reason. Add: --why "…"');
  return oneLine(why);
}

export function requireNoMerge({ repository }: Project): void {
  if (mergeState(repository).kind !== "plain") throw usageError("A merge is in progress. Finish or abort it first.");
}

/** Whether a commit is past rewriting, and so may be waived: a remote's protected branch has it, or there is no remote. */
export async function isPublished({ repository, reader, policy }: Project, commit: string): Promise<boolean> {
  const published = remoteBranches(await reader.branches()).filter(({ name }) => isProtected(policy.branches, name));
  return (await reader.findHoldersAmong(published, commit)).length > 0 || !(await hasRemotes(repository));
}

/** The whole message of a commit that settles. `lines` are its `Ledger-For:` or `Ledger-Waive:` lines. */
export function settlingMessage(action: string, lines: string, message = ""): string {
  const whole = `${message.trim() || conventionalSubject(action)}\n\n${lines}\nLedger: ${SETTLE_NOTE}\n`;
  if (fieldsOf(whole).length !== fieldsOf(lines, { hasSubject: false }).length + 1)
    throw usageError("--message has a Ledger or RFC line of its own, or hides the ones that settle. Give plain text.");
  return whole;
}

async function buildWaiver(
  project: Project,
  commit: string,
  head: string,
  code: string,
  why?: string,
): Promise<string> {
  const { repository, reader } = project;
  requireKnownCode(code);
  const reason = requireReason(why);
  if (!(await isPublished(project, commit))) {
    throw usageError(
      `${short(commit)} is not yet pushed to a protected branch, and no change can waive a finding of its own. Undo the damage instead.`,
    );
  }
  const timeline = await reader.timeline(head);
  const step = timeline.stepOf(commit);
  const open = unique(
    (step ? await stepJudge(reader)(timeline, step) : [])
      .filter((finding) => finding.commit === commit)
      .map((finding) => finding.code),
  );
  if (!(open as string[]).includes(code)) {
    throw usageError(
      `${short(commit)} has no open ${code} finding${open.length > 0 ? `; it has ${open.join(", ")}` : ""}.`,
      `${toolFor(repository)} audit`,
    );
  }
  return waiverText([{ commit, code }], reason);
}

/**
 * Plans the empty commit that supplies a past commit's `Ledger:` line, or waives one of its findings. `commit` is
 * undefined if HEAD already does that.
 */
export async function planSettlement(
  project: Project,
  input: SettleInput,
): Promise<{ commit: OwnCommit | undefined; line: string }> {
  const { revision, words, waive, why, message } = input;
  const { repository } = project;
  if (waive === undefined ? why !== undefined : words.length > 0)
    throw usageError("Give either a line (none, or IDs), or --waive CODE with --why TEXT.");
  requireNoMerge(project);
  const [commit, head] = [await resolveRevision(repository, revision), await resolveRevision(repository, "HEAD")];
  if (!(await isAncestor(repository, commit, head)))
    throw usageError(`${short(commit)} is not in this branch's history. Switch to a branch that holds it.`);
  const line =
    waive === undefined
      ? await buildSettlement(project, commit, head, words)
      : await buildWaiver(project, commit, head, waive, why);
  const action = waive === undefined ? `settle the line of ${short(commit)}` : `waive ${waive} in ${short(commit)}`;
  const whole = settlingMessage(action, line, message);
  const isRepeat = (await repository.objects.read(head)).content.includes(`\n${line}\nLedger: ${SETTLE_NOTE}\n`);
  return { commit: isRepeat ? undefined : { message: whole, only: [] }, line: line.slice(line.search(/^Ledger-/m)) };
}
