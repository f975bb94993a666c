import { amendmentsOf } from "../../core/checks/amendments.ts";
import { landedVersions, readEntryFile } from "../../core/checks/ledger/entry-files.ts";
import { rightLinesOf } from "../../core/checks/ledger/ledger-line.ts";
import type { LandingEvidence } from "../../core/checks/wording/evidence.ts";
import type { RequestLinks } from "../../core/checks/wording/wording.ts";
import { changedFiles } from "../../core/judge/change/files.ts";
import type { Verdict } from "../../core/judge/judge.ts";
import { settingsOf } from "../../core/model/config/read-config.ts";
import { type Atom, atomsOf } from "../../core/model/context/atoms.ts";
import { hasUppercaseMustNot, labelOf } from "../../core/model/context/labels.ts";
import type { Rfc } from "../../core/model/kernel/rfc.ts";
import type { Entry } from "../../core/model/ledger/entry.ts";
import { lineValue } from "../../core/model/ledger/line.ts";
import { type ListedEntry, standingText, withStatus } from "../../core/model/ledger/status.ts";
import { lessonOf, stateJson } from "../../core/model/lessons/lesson.ts";
import { Lineage } from "../../core/model/lessons/lineage.ts";
import { placeInPack } from "../../core/model/packs/names.ts";
import type { ExceptionJson, GuardJson, StateJson } from "../../core/model/public-types.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { inProject, PROJECT_FILE } from "../../core/model/rules/locations.ts";
import { guardReaches } from "../../core/model/rules/reach.ts";
import { reaches, rulesIn } from "../../core/model/rules/rulebook.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import { valueOr } from "../../lib/base/result.ts";
import { unique } from "../../lib/base/text.ts";
import { matchesPath } from "../../lib/formats/globs/glob.ts";
import type { GateFiles } from "../../tools/forges/gate-files.ts";
import { inspectTestsJob } from "../../tools/forges/tests-job/unrun-guards.ts";
import { findDeadGuards } from "../look-up/dead-guards.ts";
import { loadPackChanges, type PackChange } from "../packs/pack-changes.ts";
import { guardsJson } from "../rules/read-rules.ts";
import { scanRules } from "../rules/scan.ts";
import { exceptionJson } from "../rules/standing-exceptions.ts";
import { findLandingEvidence } from "../suggest/suggest.ts";
import { draftOfSuggestion } from "../suggest/suggestion.ts";
import { type JudgeChange, listJudgeChanges } from "./gate-changes.ts";
import { allowancesForRuns, loadUnrunGuards, type UnrunGuards } from "./unrun-guards.ts";

interface TextChange {
  path: string;
  before: string;
  after: string;
}

export interface StandingRule {
  source: string;
  text: string;
  /** The guard that the text stands for. */
  guard?: Omit<GuardJson, "number">;
}

/** What a reviewer should see of a change, beside its findings. */
export interface Review extends LandingEvidence, UnrunGuards {
  judgeChanges: JudgeChange[];
  entries: (Entry & { path: string })[];
  statusChanges: { id: string; title: string; from: string; to: string }[];
  kernel: TextChange[];
  rfcs: (Rfc & { text: string })[];
  policyChanges: { key: string; from: string; to: string }[];
  requirementChanges: (StandingRule & { change: "added" | "removed" })[];
  packs: PackChange[];
  standingRules: StandingRule[];
  /** Each entry in the report, as it will be once the change lands. `writtenIn` holds the paths of its rules. */
  lessons: (StateJson & { id: string; writtenIn: string[] })[];
  /** The guard exceptions that the change adds. */
  exceptions: (ExceptionJson & { rule: string })[];
  /** Set if the change leaves kept tests or verify commands that no job runs: a sentence that says why. */
  unrunGuards?: string;
  /** The `Ledger:` line that this change needs. */
  line: string;
}

function policyChanges({ change: { config, policy } }: Verdict): Review["policyChanges"] {
  if (!config) return [];
  if (config.isAdoption) return [{ key: "config", from: "none", to: "adopted" }];
  const after = valueOr(config.sides.result);
  if (!after) return [{ key: "config", from: "valid", to: config.sides.result ? "invalid" : "deleted" }];
  const shown = (value: string | string[] | undefined): string =>
    Array.isArray(value) ? `[${value.join(", ")}]` : (value ?? "");
  // Skip settings that differ only because the branch is behind the target.
  const others = [policy, ...config.sides.bases.flatMap((base) => valueOr(base) ?? [])].map(settingsOf);
  return [...settingsOf(after)]
    .filter(([key, value]) => others.every((settings) => shown(settings.get(key)) !== shown(value)))
    .map(([key, value]) => ({ key, from: shown(others[0]?.get(key)), to: shown(value) }));
}

function requirementsOf(rules: readonly AgentDocument[]): StandingRule[] {
  const label = ({ kind, text }: Atom): string =>
    kind === "rule" || labelOf(text) || hasUppercaseMustNot(text)
      ? ""
      : kind === "must-not"
        ? "Must not: "
        : "Must verify: ";
  return rules.flatMap((rule) => {
    const atoms = atomsOf(rule).filter(({ tier }) => tier === "requirement");
    const guards = guardsJson(rule).map(({ number: _, ...guard }) => guard);
    // Each guard has one atom, and those come last.
    const firstGuard = atoms.length - guards.length;
    return atoms.map((atom, at) => ({
      source: rule.path,
      text: label(atom) + atom.text,
      guard: guards[at - firstGuard],
    }));
  });
}

/** Requirements that were added or removed, and changes to where a rule applies. */
function requirementChanges(
  { change: { rulebook } }: Verdict,
  touched: readonly string[],
): Review["requirementChanges"] {
  const [before, after] = [rulebook?.before.at(-1), rulebook?.result].map((state) => {
    const rules = (state ? rulesIn(state.book) : []).filter(
      ({ path, project }) => touched.includes(path) || touched.includes(inProject(project, PROJECT_FILE)),
    );
    const reach = rules.map(({ path, always, paths, actions, trigger }) => ({
      source: path,
      text: `Applies: ${[always ? "always" : "", ...paths, ...actions].filter(Boolean).join(", ") || trigger}`,
    }));
    return [...reach, ...requirementsOf(rules)];
  });
  const lacking = (some: StandingRule[] = [], others: StandingRule[] = []): StandingRule[] => {
    const known = new Set(others.map((one) => JSON.stringify(one)));
    return some.filter((one) => !known.has(JSON.stringify(one)));
  };
  return [
    ...lacking(before, after).map((one) => ({ ...one, change: "removed" as const })),
    ...lacking(after, before).map((one) => ({ ...one, change: "added" as const })),
  ];
}

function statusChanges(before: readonly ListedEntry[], after: readonly ListedEntry[]): Review["statusChanges"] {
  const was = new Map(before.map((entry) => [entry.id, standingText(entry)]));
  return after
    .map((entry) => ({ id: entry.id, title: entry.title, from: was.get(entry.id) ?? "", to: standingText(entry) }))
    .filter(({ from, to }) => from !== "" && from !== to);
}

/** Shows no suggestions if the change already adds at least as many entries. */
async function loadEvidence({ context }: Verdict, newEntries: number, links?: RequestLinks): Promise<LandingEvidence> {
  const { reader, policy, scope, trees } = context;
  const range = { tips: scope.result.kind === "commit" ? [scope.result.id] : [], excluded: scope.landed };
  const snapshots = [trees.target, trees.result].map((tree) => reader.snapshotOf(tree));
  const evidence = await findLandingEvidence({ repository: reader.repository, policy }, range, snapshots);
  if (evidence.suggestions.length <= newEntries) return { suggestions: [], earlierIncidents: [] };
  const suggestions = evidence.suggestions.map((one) => ({
    ...one,
    editor: links?.newEntry(draftOfSuggestion(one)),
  }));
  return { ...evidence, suggestions };
}

export async function loadReview(verdict: Verdict, gateFiles: GateFiles, links?: RequestLinks): Promise<Review> {
  const { context, change } = verdict;
  const { repository } = context.reader;
  const drafts = change.entries
    .filter((entry) => landedVersions(entry).length === 0)
    .flatMap(({ files }) => files.result);
  const added = drafts.flatMap((file) => {
    const entry = valueOr(readEntryFile(file));
    return entry ? [{ entry, file }] : [];
  });
  const { entries: landed } = await context.reader.entriesIn(context.ledgers.target);
  const after = withStatus([...landed, ...added.map(({ entry, file }) => ({ ...entry, path: file.name }))]);
  const landedIds = new Set(landed.map(({ id }) => id));
  const changed = await changedFiles(repository.trees, context.trees);
  const touched = changed.map(({ path }) => path);
  const rules = rulesIn(await loadRules(context.reader.snapshotOf(context.trees.target)));
  const placed = rules.filter(
    (rule) =>
      ((rule.paths.length > 0 || rule.project !== "") && touched.some((path) => reaches(rule, path))) ||
      rule.guards.some((guard) => guard.in && touched.some((path) => guardReaches(rule, guard, path, []))),
  );
  const standing = after.filter(
    ({ id, status, paths }) =>
      status === "active" && landedIds.has(id) && paths.length > 0 && touched.some((path) => matchesPath(paths, path)),
  );
  const result = context.reader.snapshotOf(context.trees.result);
  const book = await loadRules(result);
  const tip = context.scope.result.kind === "commit" ? context.scope.result.id : undefined;
  const sourced = rulesIn(book).filter(({ from }) => from.length > 0);
  const deadGuards = await findDeadGuards({ ...context, repository }, sourced, { tree: context.trees.result, tip });
  const lineage = new Lineage(after, book, { deadGuards });
  const standingIds = new Set(standing.map(({ id }) => id));
  const shown = after.filter(({ id }) => !landedIds.has(id) || standingIds.has(id));
  const amended = amendmentsOf(change).map(({ path }) => path);
  const described = change.messages.find(({ source }) => source === "description");
  const rfcs = change.citations.flatMap(({ inResult }) => inResult);
  return {
    judgeChanges: await listJudgeChanges(context, touched, gateFiles),
    entries: added.map(({ entry, file }) => ({ ...entry, path: file.path })),
    statusChanges: statusChanges(withStatus(landed), after),
    kernel: change.kernel
      .filter(({ path, resultPath }) => amended.includes(path) || amended.includes(resultPath))
      .map(({ resultPath: path, text }) => ({
        path,
        before: (text.bases.length === 1 ? text.bases[0] : text.target) ?? "",
        after: text.result ?? "",
      })),
    rfcs: await Promise.all(
      rfcs.map(async (rfc) => ({ ...rfc, text: (await repository.trees.text(context.trees.result, rfc.path)) ?? "" })),
    ),
    policyChanges: policyChanges(verdict),
    requirementChanges: requirementChanges(verdict, touched),
    packs: await loadPackChanges(
      [context.reader.snapshotOf(context.trees.target), result],
      unique(touched.flatMap((path) => placeInPack(path)?.pack ?? [])),
      (some) => scanRules({ ...context, repository }, some, context.trees.result),
    ),
    standingRules: [...requirementsOf(placed), ...standing.map(({ id, rule = "" }) => ({ source: id, text: rule }))],
    lessons: shown.map((entry) => ({
      id: entry.id,
      ...stateJson(lessonOf(lineage, entry)),
      writtenIn: lessonOf(lineage, entry).writtenIn.map(({ path }) => path),
    })),
    exceptions: [
      ...verdict.exceptions.map((one) => ({ rule: one.rule.name, ...exceptionJson(one) })),
      ...allowancesForRuns(verdict, rules),
    ],
    ...(await loadUnrunGuards(verdict, rules, changed)),
    unrunGuards: (await inspectTestsJob(result, rulesIn(book)))?.warning,
    ...(await loadEvidence(verdict, added.length, links)),
    line: described ? rightLinesOf(described, change) : `Ledger: ${lineValue(added.map(({ entry }) => entry.id))}`,
  };
}
