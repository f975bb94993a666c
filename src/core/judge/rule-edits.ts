import { Ancestry } from "../../lib/git/history/ancestry.ts";
import { remoteBranches } from "../../lib/git/history/branches.ts";
import type { TreeId } from "../../lib/git/trees.ts";
import type { Finding } from "../checks/finding.ts";
import type { RuleEdit } from "../checks/rules/rules-enforced.ts";
import type { ChangeContext } from "./change-context.ts";

/** Finds how to land a rule edit by itself. `culprit` is the commit that relies on it; undefined if still pending. */
async function findWayToLand(
  context: ChangeContext,
  { paths, removesRule }: RuleEdit,
  culprit: string | undefined,
): Promise<RuleEdit> {
  const { reader, scope, trees } = context;
  const { result, target, lands } = scope;
  const isAsInResult = async (tree: TreeId, path = ""): Promise<boolean> => {
    const [one, other] = await Promise.all([tree, trees.result].map((id) => reader.repository.trees.item(id, path)));
    return one?.objectId === other?.objectId;
  };
  const unchanged = await Promise.all(paths.map((path) => isAsInResult(trees.target, path)));
  const edit = { removesRule, paths: paths.filter((_, at) => !unchanged[at]) };
  if (target === undefined || edit.paths.length === 0) return edit;
  const tip = result.kind === "commit" ? result.id : result.parents[0];
  const line = new Ancestry(scope.range.commits).firstParentLine(tip ?? target).reverse();
  const hasEdit = await Promise.all(line.map(({ tree }) => isAsInResult(tree, edit.paths[0])));
  const at = hasEdit.indexOf(true);
  const commit = line[at]?.id;
  if (commit === undefined) {
    const isPlainCommit = result.kind === "pending" && result.parents.length === 1;
    return isPlainCommit ? { ...edit, way: { kind: "commit", lands } } : edit;
  }
  if (line.slice(0, at + 1).some(({ id }) => id === culprit))
    return result.kind === "commit" ? { ...edit, way: { kind: "split", target, tip: result.id } } : edit;
  const branches = await reader.branches();
  const pushed = remoteBranches(branches).filter(({ commit: tip, name }) => tip === target && name !== "HEAD");
  const { remote, name } = pushed.find((branch) => branch.name === branches.current) ?? pushed[0] ?? {};
  return scope.gate === "push" && remote && name
    ? { ...edit, way: { kind: "push", commit, remote, branch: name } }
    : { ...edit, way: { kind: "branch", commit } };
}

/** For each finding that the change's own rule edit would fix, adds how to land that edit first. */
export function withWaysToLandRules(context: ChangeContext, findings: readonly Finding[]): Promise<Finding[]> {
  return Promise.all(
    findings.map(async (finding) =>
      finding.code === "rule-violated" && finding.ruleEdit
        ? { ...finding, ruleEdit: await findWayToLand(context, finding.ruleEdit, finding.commit) }
        : finding,
    ),
  );
}
