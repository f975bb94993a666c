import { basename } from "node:path";
import { reasonFor } from "../../../lib/base/allow-mark.ts";
import type { Allowance } from "../../guards/exceptions.ts";
import { type FixHunk, findUndoneHunks, MOSTLY_UNDONE } from "../../guards/fix-hunks.ts";
import type { UndonePlace } from "../../guards/kinds/keep-fix.ts";
import { keepsFix } from "../../guards/registry.ts";
import type { AgentDocument } from "../../model/rules/document.ts";
import type { RuleGuard } from "../../model/rules/violations.ts";
import type { RepoReader } from "../repo-reader.ts";
import { loadFixHunks } from "./guard-history.ts";

/** A code file before and after a change. A missing or binary file is "". */
export interface EditedText {
  path: string;
  before: string;
  after: string;
}

export type UndoneFix = RuleGuard & UndonePlace;

/**
 * Where a change undoes lines of the fixes that rules keep on the branch that ends in `tip`, the most undone first.
 * `readFiles` is called only if there is a fix to compare with.
 */
export async function findUndoneFixes(
  reader: RepoReader,
  tip: string,
  rules: readonly AgentDocument[],
  readFiles: () => Promise<EditedText[]>,
): Promise<UndoneFix[]> {
  const owners = new Map<FixHunk, RuleGuard>();
  const keeping = rules.flatMap((rule) => rule.guards.filter(keepsFix).map((guard) => ({ rule, guard })));
  for (const one of keeping) for (const hunk of await loadFixHunks(reader, tip, one.rule)) owners.set(hunk, one);
  if (owners.size === 0) return [];
  const [files, tree] = await Promise.all([readFiles(), reader.treeOf(tip)]);
  const [before = [], after = []] = [files.map((file) => file.before), files.map((file) => file.after)];
  const found: UndoneFix[] = [];
  for (const { hunk, share } of findUndoneHunks([...owners.keys()], before, after)) {
    const hasMoved = !(await reader.repository.trees.file(tree, hunk.path));
    // Any file may lose or gain a line such as `return null`, so only a swap of lines counts wherever it is made.
    const mayHold = ({ path }: EditedText): boolean =>
      path === hunk.path ||
      (hunk.added.length > 0 && (hunk.removed.length > 0 || hasMoved)) ||
      (hasMoved && basename(path) === basename(hunk.path));
    const file = files.find((one) => mayHold(one) && findUndoneHunks([hunk], [one.before], [one.after]).length > 0);
    const owner = owners.get(hunk);
    if (file && owner) found.push({ ...owner, path: file.path, share });
  }
  return found.sort((a, b) => b.share - a.share);
}

/** What `keep-fix` warns of: one place for each rule that no `Ledger-Allow:` line names. */
export async function findFixWarnings(
  reader: RepoReader,
  tip: string,
  { rules, allowances = [] }: { rules: readonly AgentDocument[]; allowances?: readonly Allowance[] },
  readFiles: () => Promise<EditedText[]>,
): Promise<UndoneFix[]> {
  const unexcused = rules.filter((rule) => !allowances.some(({ value }) => reasonFor(rule, value)));
  const undone = await findUndoneFixes(reader, tip, unexcused, readFiles);
  return undone.filter(
    ({ rule, share }, at) => share >= MOSTLY_UNDONE && undone.findIndex((one) => one.rule === rule) === at,
  );
}
