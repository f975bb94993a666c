import { planEdits } from "../../core/apply/derived-files.ts";
import { type Planned, runOperation, undoKilledRun } from "../../core/apply/run-operation.ts";
import { planEntries } from "../../core/apply/write-entries.ts";
import { ignoresPaths } from "../../core/guards/registry.ts";
import { ownFoldersOf } from "../../core/model/config/policy.ts";
import { standingText } from "../../core/model/ledger/status.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { governs } from "../../core/model/rules/reach.ts";
import { listEntries, ownEntryNamed } from "../../core/store/ledger/named-entries.ts";
import type { Project } from "../../core/store/project.ts";
import { toolFor } from "../../core/store/user-paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { oneLine } from "../../lib/base/text.ts";
import { matchesPath } from "../../lib/formats/globs/glob.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";
import { listWorkingPaths } from "../../lib/git/listing.ts";
import { type GuardOptions, guardItemsOf } from "../rules/typed-guards.ts";
import { type FixOptions, type GuardedFix, guardFix, nameRule } from "./guard-fix.ts";
import { resolveFix } from "./resolve-fix.ts";
import { planRuleInto, type RuleTarget } from "./rule-into.ts";

export interface PromoteInput extends Partial<RuleTarget> {
  id: string;
  rule?: string;
  title?: string;
  body?: string;
  path?: string[];
  /** Only an entry can say that a rule is not proved. */
  allowUnproved?: boolean;
  /** What the proof showed, for the new entry. */
  record?: string;
}

export interface Promotion {
  /** The new entry, or the incident itself where it only gained guards. */
  id: string;
  /** The document that the rule was written into. */
  written?: string;
  /** The rule, with only the guards that it gained. */
  guarding?: AgentDocument;
  /** The incident's files that those guards don't reach. */
  unreached?: string[];
}

/** Gives a pending incident its rule in a new entry, and with `into` writes the rule into a document too. */
async function planPromotion(project: Project, input: PromoteInput): Promise<Planned<Promotion>> {
  const { repository } = project;
  const { into, title, body, path } = input;
  const list = await listEntries(project);
  const incident = ownEntryNamed(project, list, input.id);
  // An incident whose promotion was withdrawn waits for a rule again.
  const isPending =
    incident.status === "pending" ||
    (incident.status === "promoted" &&
      list.entries.every(
        ({ status, relations }) => status === "withdrawn" || !relations.promotes?.includes(incident.id),
      ));
  const rule = oneLine(input.rule ?? (into === undefined ? undefined : incident.rule) ?? "");
  const needsEntry = !input.guards || input.allowUnproved || title !== undefined || body !== undefined;
  if (rule === "" && needsEntry) throw usageError('Say what would have prevented the incident: --rule "…"');
  if (!isPending && (incident.status !== "active" || into === undefined)) {
    const [tool, successor] = [toolFor(repository), incident.successor ?? incident.id];
    if (into !== undefined && incident.status === "promoted")
      throw usageError(
        `${incident.id} is ${standingText(incident)}, which now holds its rule.`,
        `${tool} promote ${successor} --into ${shellWord(into)}`,
      );
    throw usageError(
      `${incident.id} is ${standingText(incident)}, and only a pending entry is given a rule. A new rule supersedes the old one.`,
      `${tool} add --supersedes ${successor} --title ${shellWord(incident.title)} --rule ${shellWord(rule)}`,
    );
  }
  const lesson = { id: incident.id, title: title ?? incident.title, paths: path ?? incident.paths, rule };
  const {
    edits,
    path: written,
    drafted,
  } = into === undefined ? {} : await planRuleInto(project, { ...input, into }, lesson);
  // An entry that promotes and gives no rule would only be pending in the incident's place.
  if (edits && rule === "")
    return {
      ...(await planEdits(project, edits, { only: "rules" })),
      result: { id: incident.id, written, guarding: drafted?.rule },
    };
  const story = [body, input.record, written && `Written into ${written}.`].filter(Boolean).join("\n\n");
  const draft = {
    title: title ?? incident.title,
    rule,
    body: story,
    paths: path ?? incident.paths,
    tags: incident.tags,
    relations: { promotes: [incident.id] },
  };
  const plan = await planEntries(project, [draft], edits);
  return { ...plan, result: { id: plan.result[0]?.id ?? "", written, guarding: drafted?.rule } };
}

/** A rule that was there before keeps its own paths, which may be narrower than the incident's. */
async function listUnreached({ repository, policy }: Project, rule: AgentDocument, paths: string[]): Promise<string[]> {
  if (paths.length === 0 || rule.guards.every(ignoresPaths)) return [];
  const own = ownFoldersOf(policy);
  return (await listWorkingPaths(repository, [])).filter(
    (path) => matchesPath(paths, path) && !governs(rule, path, own),
  );
}

/** Gives an incident its rule, with the guards that the flags name. With no fix to try them on, none is proved. */
export async function planUnprovedPromotion(
  project: Project,
  input: PromoteInput & GuardOptions,
): Promise<Planned<Promotion>> {
  const items = guardItemsOf(input);
  if (items.length === 0) return planPromotion(project, input);
  const { id, title, paths } = ownEntryNamed(project, await listEntries(project), input.id);
  const into = input.into ?? `rule:${await nameRule(project, input.title ?? title, id)}`;
  const plan = await planPromotion(project, {
    ...input,
    into,
    guards: { items, tests: [], code: [], exceptions: input.exceptions },
  });
  const { guarding } = plan.result;
  const unreached = guarding && !input.in ? await listUnreached(project, guarding, input.path ?? paths) : [];
  return { ...plan, result: { ...plan.result, unreached } };
}

/** Gives an incident the guards of its fix. There is no promotion where the proof of a typed guard failed. */
export async function promoteFix(
  opened: Project,
  input: PromoteInput & FixOptions,
): Promise<{ guarded: GuardedFix; promotion?: Promotion }> {
  const project = await undoKilledRun(opened, input);
  const { id, title, paths, rule } = ownEntryNamed(project, await listEntries(project), input.id);
  const lesson = { id, title: input.title ?? title, paths: input.path ?? paths, rule: input.rule ?? rule };
  // A dry run refuses an entry that can't be promoted before any test has run.
  const check = (target: RuleTarget): Promise<unknown> =>
    runOperation(project, planPromotion, { ...input, ...target }, { dryRun: true });
  const guarded = await guardFix(project, await resolveFix(project.reader, input.fix), lesson, { ...input, check });
  if (!guarded.target) return { guarded };
  const request = { ...input, ...guarded.target, record: guarded.record };
  return { guarded, promotion: await runOperation(project, planPromotion, request, { request: input }) };
}
