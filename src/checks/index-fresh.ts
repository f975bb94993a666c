import type { Change } from "./change.ts";
import type { Finding } from "./finding.ts";

export function checkIndexIsFresh({ index, policy }: Change): Finding[] {
  if (!index) return [];
  const old = new Set(index.staleBefore);
  const rows = index.staleRows.filter((row) => !old.has(row));
  if (rows.length === 0) return [];
  const severity = policy.ledger.index === "protected" ? "warning" : "error";
  return [{ code: "index-stale", severity, path: index.path, rows, isOurs: index.isOurs }];
}
