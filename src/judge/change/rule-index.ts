import type { IndexChange } from "../../checks/change.ts";
import { isChanged } from "../../checks/sides.ts";
import { isDerived } from "../../formats/derived-table.ts";
import { conflictLine } from "../../formats/new-document.ts";
import { staleRows } from "../../model/ledger/rule-index.ts";
import type { Ledger } from "../../store/ledgers.ts";
import type { RepoReader } from "../../store/repo-reader.ts";
import { loadIndex } from "../../store/rule-index.ts";
import type { ChangeContext } from "../change-context.ts";

export function indexStateOf(
  reader: RepoReader,
  { dir, root, tree }: Ledger,
): Promise<Omit<IndexChange, "staleBefore">> {
  return reader.once(`index ${dir} ${tree}`, async () => {
    const { path, actual, expected } = await loadIndex(reader.snapshotOf(root), dir);
    return {
      path,
      isOurs: actual === undefined || isDerived(actual),
      staleRows: staleRows(actual, expected),
      conflictLine: actual === expected ? undefined : conflictLine(actual),
    };
  });
}

export async function readIndexChange({
  reader,
  scope,
  policy,
  ledgers,
}: ChangeContext): Promise<IndexChange | undefined> {
  if (scope.gate === "history" || !isChanged(ledgers, (a, b) => a.tree === b.tree)) return undefined;
  if (policy.ledger.index === "protected" && !scope.lands) return undefined;
  const now = await indexStateOf(reader, ledgers.result);
  if (now.staleRows.length === 0) return undefined;
  const before = await Promise.all([ledgers.target, ...ledgers.bases].map((ledger) => indexStateOf(reader, ledger)));
  return { ...now, staleBefore: before.flatMap((state) => state.staleRows) };
}
