import { conflictLine } from "../../../lib/formats/markdown/new-document.ts";
import type { IndexChange } from "../../checks/change.ts";
import { isChanged } from "../../checks/sides.ts";
import { isDerived } from "../../model/derived-table.ts";
import { staleRows } from "../../model/ledger/ledger-index.ts";
import type { Ledger } from "../../store/ledger/ledgers.ts";
import { loadIndex } from "../../store/ledger/load-index.ts";
import type { RepoReader } from "../../store/repo-reader.ts";
import type { ChangeContext } from "../change-context.ts";
import { isAwayFromTerminal } from "../scope.ts";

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
  const staleBefore = before.flatMap((state) => state.staleRows);
  if (!isAwayFromTerminal(scope) || !now.isOurs || now.conflictLine !== undefined) return { ...now, staleBefore };
  const text = (await reader.repository.trees.text(ledgers.result.root, now.path)) ?? "";
  const added = await reader.ledgers.gained(ledgers.target, ledgers.result);
  const mayWait = now.staleRows.every(
    (row) => staleBefore.includes(row) || (added.includes(row) && !text.includes(`[${row}]`)),
  );
  return { ...now, staleBefore, mayWait };
}
