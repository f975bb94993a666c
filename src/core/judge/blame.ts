import { Ancestry } from "../../lib/git/history/ancestry.ts";
import type { CommitShape } from "../../lib/git/history/commits.ts";
import type { TreeId } from "../../lib/git/trees.ts";
import type { Finding } from "../checks/finding.ts";
import { traitsOf } from "../checks/registry.ts";
import { kindOfGuard } from "../guards/registry.ts";
import { CONFIG_PATH } from "../model/config/policy.ts";
import type { ChangeContext } from "./change-context.ts";
import { hasViolationIn } from "./violation-history.ts";

/** The object ids, in one tree, of what a finding is about. */
async function readVersionOf(
  { reader, policy }: ChangeContext,
  finding: Finding,
  tree: TreeId,
): Promise<string | undefined> {
  const { trees } = reader.repository;
  const blobs = async (paths: readonly string[]): Promise<string> =>
    (await Promise.all(paths.map((path) => trees.file(tree, path)))).map((file) => file?.objectId).join();
  const { about } = traitsOf(finding);
  if (about === "kernel") {
    return blobs(finding.path === CONFIG_PATH ? [CONFIG_PATH] : policy.kernel.files);
  }
  if (about === "index") return trees.folder(tree, (finding.path ?? "").replace(/\/[^/]*$/, ""));
  if (about !== "entry" || finding.id === undefined) return blobs([finding.path ?? ""]);
  const files = await reader.ledgers.locate(await reader.ledgerIn(tree, policy), finding.id);
  return files.map(({ objectId }) => objectId).join();
}

/** Follows the faulty version back through the change, to the commit that introduced it. */
async function findCulprit(context: ChangeContext, ancestry: Ancestry, finding: Finding): Promise<string | undefined> {
  const { reader, scope, trees } = context;
  // A later commit may edit or rename the file, so trace a text guard's finding by re-running the guard.
  const isFollowedByText = finding.code === "rule-violated" && kindOfGuard(finding.guard).reads;
  const readState = async (tree: TreeId): Promise<string | boolean | undefined> =>
    isFollowedByText ? hasViolationIn(context, finding, tree) : readVersionOf(context, finding, tree);
  const state = await readState(trees.result);
  const tip = scope.result.kind === "commit" ? scope.result.id : undefined;
  let current: { id: string | undefined; parents: string[] } | CommitShape | undefined =
    scope.result.kind === "pending" ? { id: undefined, parents: scope.result.parents } : ancestry.get(tip);
  // If the version is older than the change, the merge that chose it over another did the damage.
  let chooser = tip;
  while (current) {
    const parents: string[] = current.parents;
    const states = await Promise.all(parents.map(async (parent) => readState(await reader.treeOf(parent))));
    if (!states.includes(state)) return current.id;
    if (states.some((other) => other !== state)) chooser = current.id;
    current = ancestry.get(parents.find((parent, at) => states[at] === state && ancestry.get(parent)));
  }
  return chooser;
}

/** Sets `commit` on each finding that lacks it, to the commit at fault. */
export async function blame(context: ChangeContext, findings: readonly Finding[]): Promise<Finding[]> {
  const needsBlame = (finding: Finding): boolean =>
    !Object.hasOwn(finding, "commit") && traitsOf(finding).about !== "message";
  if (!findings.some(needsBlame)) return [...findings];
  const ancestry = new Ancestry(context.scope.range.commits);
  return Promise.all(
    findings.map(async (finding) =>
      needsBlame(finding) ? { ...finding, commit: await findCulprit(context, ancestry, finding) } : finding,
    ),
  );
}
