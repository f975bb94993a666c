import { excused, type Finding, isError } from "../checks/finding.ts";
import { CONFIG_PATH } from "../config/policy.ts";
import { listBranches } from "../git/branches.ts";
import { resolveRevision } from "../git/commits.ts";
import { firstParentTouches } from "../git/history.ts";
import type { Repository } from "../git/repository.ts";
import { INDEX_NAME } from "../ledger/rule-index.ts";
import { wrongCall } from "../text/failure.ts";
import { unique } from "../text/plain.ts";
import { stepJudge, type Verdict } from "./judge.ts";
import { protectedAmong, protectedPatterns } from "./protected.ts";
import type { Description, Scope } from "./scope.ts";
import type { Sources } from "./sources.ts";
import { spanOf } from "./span.ts";

export interface Range {
  from: string;
  to: string;
}

/** As in git, an end that is left out is HEAD. */
export async function resolveRange(repository: Repository, typed: string): Promise<Range> {
  const [, from, to] = /^(.*?)\.\.\.?(.*)$/s.exec(typed) ?? [];
  if (from === undefined) throw wrongCall(`"${typed}" is not a range. Give one as A..B, such as ${typed}..HEAD.`);
  return {
    from: await resolveRevision(repository, from || "HEAD"),
    to: await resolveRevision(repository, to || "HEAD"),
  };
}

/** A → B. What has landed is A, and the protected branches that lack B. */
export async function rangeScope(sources: Sources, { from, to }: Range, description?: Description): Promise<Scope> {
  const { repository } = sources;
  const [{ all, defaults }, holding, ...trees] = await Promise.all([
    sources.branches(),
    listBranches(repository, to),
    sources.treeOf(from),
    sources.treeOf(to),
  ]);
  const holders = new Set(holding.all.map(({ commit }) => commit));
  const others = protectedAmong(all, await protectedPatterns(sources, defaults, trees)).filter(
    ({ commit }) => !holders.has(commit),
  );
  const landed = unique([from, ...others.map(({ commit }) => commit)]);
  return {
    target: from,
    result: { kind: "commit", id: to },
    span: await spanOf(repository, [to], landed),
    landed,
    lands: true,
    description,
  };
}

/** An audit sees each commit of a fast-forward as a step of its own, so it can object to what is fine as a whole. */
export async function fastForwardWarnings({ setting, findings }: Verdict): Promise<Finding[]> {
  const { sources, scope, policy, ledgers, isAdoption } = setting;
  if (scope.result.kind !== "commit" || scope.description || scope.span.commits.length < 2 || findings.some(isError))
    return [];
  const { dir } = ledgers.result;
  const guarded = [dir, CONFIG_PATH, ...policy.kernel.files];
  const touches = await firstParentTouches(sources.repository, scope.result.id, guarded, {
    notReaching: scope.landed,
    kinds: "DMT",
  });
  const plain = new Set(scope.span.commits.filter(({ parents }) => parents.length === 1).map(({ id }) => id));
  const suspects = touches.filter(
    ({ commit, paths }) => plain.has(commit) && paths.some((path) => path !== `${dir}/${INDEX_NAME}`),
  );
  if (suspects.length === 0 || (sources.repository.isShallow && !isAdoption)) return [];
  const timeline = await sources.timeline(scope.result.id);
  const steps = suspects.flatMap(({ commit }) => timeline.stepOf(commit) ?? []).reverse();
  const objections = (await Promise.all(steps.map((step) => stepJudge(sources)(timeline, step)))).flat();
  return objections
    .filter(({ code }) => !code.startsWith("line-"))
    .map((finding) =>
      excused(
        finding,
        "an audit will say so only if this range lands by fast-forward or rebase; as a merge or a squash it is clean",
      ),
    );
}
