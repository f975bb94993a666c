import { join } from "node:path";
import { unique } from "../../lib/base/text.ts";
import { fieldsOf, type MessageField } from "../../lib/formats/commit-message.ts";
import { findCommit } from "../../lib/git/history/commits.ts";
import { readWorkingText } from "../../lib/system/file-version.ts";
import { readStat } from "../../lib/system/read.ts";
import { type Finding, isError } from "../checks/finding.ts";
import { isWatched, traitsOf } from "../checks/registry.ts";
import { judge, type Verdict } from "../judge/judge.ts";
import { stepRevisions } from "../judge/scope.ts";
import type { Policy } from "../model/config/schema.ts";
import { isAccepted } from "../model/kernel/rfc.ts";
import type { RepoReader } from "../store/repo-reader.ts";
import { loadWatchedGlobs, stopsEdit, withTexts } from "./edit.ts";
import { judgePush } from "./push.ts";
import { stagedScope } from "./staged.ts";

/* Asks the gates about what a coding agent has already done, whichever tool it used. */

/** The findings that refuse, or under `mode: warn` those that would. */
function refusing({ findings, context }: Verdict): Finding[] {
  return findings.filter((finding) => isError(finding) || (context.policy.mode === "warn" && stopsEdit(finding)));
}

/** Whether a finding is about the files. The commit's own hooks refresh the indexes, and ask for its message's lines. */
function isAboutFiles(finding: Finding): boolean {
  if (finding.code === "rule-drift") return finding.drift !== "index";
  return ["entry", "kernel", "file"].includes(traitsOf(finding).about);
}

/**
 * What the commit gate would refuse if an agent committed all the `uncommitted` paths. The judge is asked only if a
 * check watches one of the `changed` paths.
 */
export async function judgeUncommitted(
  reader: RepoReader,
  policy: Policy,
  { uncommitted, changed }: Record<"uncommitted" | "changed", readonly string[]>,
): Promise<Finding[]> {
  const { repository } = reader;
  const globs = changed.length > 0 ? await loadWatchedGlobs(reader, policy) : [];
  const head = changed.some((path) => isWatched(globs, path)) && (await findCommit(repository, "HEAD"));
  if (!head) return [];
  const statOf = (path: string): ReturnType<typeof readStat> => readStat(join(repository.root, path));
  const watched = uncommitted.filter((path) => isWatched(globs, path));
  // A watched file that is gone may have moved to any path.
  const read = watched.some((path) => !statOf(path)) ? uncommitted : watched;
  const texts = read
    .filter((path) => !statOf(path)?.isSymbolicLink() && !path.endsWith("/"))
    .map((path) => [path, readWorkingText(join(repository.root, path))] as const);
  const tree = withTexts(repository, head.tree, head.id.length, new Map(texts));
  const judgeWith = async (fields: MessageField[]): Promise<Verdict | undefined> =>
    judge(reader, await stagedScope(reader, { subject: "", fields }, true, tree));
  const first = await judgeWith([]);
  // There is no commit message yet, so assume that it cites every usable RFC.
  const lacksMarker = first?.findings.some(({ code }) => code === "kernel-no-marker");
  const markers = lacksMarker ? first?.change.openRfcs.filter(isAccepted).map(({ number }) => `RFC: ${number}`) : [];
  const verdict = markers?.length ? await judgeWith(fieldsOf(markers.join("\n"), { hasSubject: false })) : first;
  return verdict ? refusing(verdict).filter(isAboutFiles) : [];
}

/**
 * What only a person may do in the `own` commits. A file is left out if the branch has since put it back, or held it so
 * at its `earlier` tip, as when a person's commit is amended.
 */
async function findPersonalDecisions(verdict: Verdict, own: ReadonlySet<string>, earlier?: string): Promise<Finding[]> {
  const { reader, scope, trees } = verdict.context;
  const blobIn = async (tree: string | undefined, path: string): Promise<string | undefined> =>
    (await reader.repository.trees.file(tree, path))?.objectId;
  const firstByPath = new Map<string, { finding: Finding; parent: string | undefined }>();
  for (const commit of scope.range.commits.filter(({ id }) => own.has(id))) {
    const { id, tree, parents } = commit;
    const result = { kind: "pending", tree, parents, isSquash: false, isByAgent: true, message: commit } as const;
    const step = await judge(reader, { ...stepRevisions({ commit, commits: [] }), gate: "staged", result });
    for (const finding of step?.findings.filter(({ code }) => code === "human-only") ?? [])
      firstByPath.set(finding.path ?? id, { finding: { ...finding, commit: id }, parent: parents[0] });
  }
  const standing: Finding[] = [];
  for (const { finding, parent } of firstByPath.values()) {
    const { path } = finding;
    const compared = [trees.result, await reader.treeOf(parent), await reader.treeOf(earlier ?? parent)];
    const [now, ...before] = await Promise.all(compared.map((tree) => path && blobIn(tree, path)));
    if (!path || !before.includes(now)) standing.push(finding);
  }
  return standing;
}

/**
 * What the gates would refuse in the commits that an agent made: each branch that has moved from `tips` is judged as if
 * it were pushed, and each commit as a coding agent's. `paths` are those that the commits change.
 */
export async function judgeCommitted(
  reader: RepoReader,
  tips: ReadonlyMap<string, string>,
  { commits, paths }: Record<"commits" | "paths", readonly string[]>,
): Promise<Finding[]> {
  if (commits.length === 0) return [];
  const own = new Set(commits);
  const { all, defaults } = await reader.branches();
  const updates = all
    .filter(({ remote, ref, commit }) => remote === undefined && tips.get(ref) !== commit)
    .map(({ ref, commit }) => ({ ref, before: tips.get(ref), after: commit }));
  // A remote's branch is left out, since a commit that a script has already pushed must still be judged.
  const branches = all.filter(({ remote, commit }) => remote === undefined || !own.has(commit));
  const receiver = { branches, defaultNames: defaults.map(({ name }) => name), fetch: () => "git fetch" };
  const isOwn = ({ commit, path }: Finding): boolean => (commit ? own.has(commit) : paths.includes(path ?? ""));
  const findings: Finding[] = [];
  for (const { verdict, update } of await judgePush(reader, receiver, updates))
    if (verdict)
      findings.push(...refusing(verdict).filter(isOwn), ...(await findPersonalDecisions(verdict, own, update.before)));
  const keys = findings.map(({ code, commit, id, path, line }) => [code, commit, id, path, line].join());
  return unique(keys).flatMap((key) => findings[keys.indexOf(key)] ?? []);
}
