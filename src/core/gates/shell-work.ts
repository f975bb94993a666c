import { findCommit } from "../../lib/git/history/commits.ts";
import { listUncommittedPaths } from "../../lib/git/listing.ts";
import { listLocallyCreatedCommits } from "../../lib/git/worktree/trial.ts";
import { type Finding, isError } from "../checks/finding.ts";
import { traitsOf } from "../checks/registry.ts";
import { judge } from "../judge/judge.ts";
import { stepRevisions } from "../judge/scope.ts";
import { CONFIG_PATH } from "../model/config/policy.ts";
import type { Policy } from "../model/config/schema.ts";
import type { RepoReader } from "../store/repo-reader.ts";
import { readFile } from "../store/snapshot.ts";
import { withTexts } from "./edit.ts";
import { judgePush } from "./push.ts";
import { stagedScope } from "./staged.ts";

export function harmsEntryOrKernel(finding: Finding): boolean {
  const { about, stopsAgentEdit } = traitsOf(finding);
  return isError(finding) && (about === "kernel" || (about === "entry" && stopsAgentEdit === true));
}

/** The errors about landed entries or the kernel that committing the working tree would cause. */
export async function judgeUncommitted(reader: RepoReader, { ledger, kernel }: Policy): Promise<Finding[]> {
  const { repository } = reader;
  const roots = [ledger.dir, ...kernel.files, kernel.version, kernel.rfcs, CONFIG_PATH];
  const [uncommitted, head] = await Promise.all([listUncommittedPaths(repository), findCommit(repository, "HEAD")]);
  const paths = uncommitted.filter((path) => roots.some((root) => path === root || path.startsWith(`${root}/`)));
  if (!head || paths.length === 0) return [];
  const texts = await Promise.all(paths.map(async (path) => [path, await readFile(reader.workingTree, path)] as const));
  const tree = withTexts(repository, head.tree, head.id.length, new Map(texts));
  const verdict = await judge(reader, await stagedScope(reader, undefined, false, tree));
  return (verdict?.findings ?? []).filter(
    (finding) => harmsEntryOrKernel(finding) && (finding.commit === undefined || paths.includes(finding.path ?? "")),
  );
}

/**
 * Judges the commits made here since the refs were at `start`, as if each moved branch were pushed, and returns the
 * errors. Fetched commits are ignored. With `asAgent`, each commit is also judged as a coding agent's.
 */
export async function judgeCommittedSince(
  reader: RepoReader,
  start: ReadonlyMap<string, string>,
  asAgent: boolean,
): Promise<Finding[]> {
  const { all, defaults } = await reader.branches();
  const updates = all
    .filter(({ remote, ref, commit }) => remote === undefined && start.get(ref) !== commit)
    .map(({ ref, commit }) => ({ ref, before: start.get(ref), after: commit }));
  if (updates.length === 0) return [];
  const born = await listLocallyCreatedCommits(reader.repository);
  const receiver = { branches: all, defaultNames: defaults.map(({ name }) => name), fetch: () => "git fetch" };
  const findings: Finding[] = [];
  for (const { verdict } of await judgePush(reader, receiver, updates)) {
    const own = verdict?.context.scope.range.commits.filter(({ id }) => born.has(id)) ?? [];
    if (!verdict || own.length === 0) continue;
    findings.push(...verdict.findings.filter(({ commit }) => commit === undefined || born.has(commit)));
    const earlier = own.findIndex(({ id }) => [...start.values()].includes(id));
    for (const commit of asAgent ? own.slice(0, earlier < 0 ? undefined : earlier) : []) {
      const { id, tree, parents } = commit;
      const result = { kind: "pending", tree, parents, isSquash: false, isByAgent: true, message: commit } as const;
      const step = await judge(reader, { ...stepRevisions({ commit, commits: [] }), gate: "staged", result });
      const personal = step?.findings.filter(({ code }) => code === "human-only") ?? [];
      findings.push(...personal.map((finding) => ({ ...finding, commit: id })));
    }
  }
  const byKey = new Map(findings.filter(isError).map((one) => [[one.code, one.commit, one.id, one.path].join(), one]));
  return [...byKey.values()];
}
