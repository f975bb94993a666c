import type { Policy } from "../config/policy.ts";
import type { Change, IndexChange } from "./change.ts";
import type { Finding } from "./finding.ts";

export function checkIndexIsFresh({ index, policy }: Change): Finding[] {
  return index ? checkIndex(index, policy) : [];
}

export function checkIndex(index: IndexChange, policy: Policy): Finding[] {
  const old = new Set(index.staleBefore);
  const rows = index.staleRows.filter((row) => !old.has(row));
  if (rows.length === 0) return [];
  const severity = policy.ledger.index === "protected" ? "warning" : "error";
  return [{ code: "index-stale", severity, path: index.path, rows, isOurs: index.isOurs }];
}
