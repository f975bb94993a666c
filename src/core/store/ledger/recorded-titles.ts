import { valueOr } from "../../../lib/base/result.ts";
import { readEntry } from "../../model/ledger/entry.ts";
import { type LedgerLine, withRecordedTitles } from "../../model/ledger/line.ts";
import type { Ledger, Ledgers } from "./ledgers.ts";

/**
 * Turns each `new <title>` of a line into the ID of the entry with that title that was added since `before`. The
 * ledgers in `afters` are tried in turn.
 */
export async function resolveNewTitles(
  ledgers: Ledgers,
  written: LedgerLine | undefined,
  before: Ledger,
  afters: readonly Ledger[],
): Promise<LedgerLine | undefined> {
  let line = written;
  for (const after of afters) {
    if (line?.kind !== "new") break;
    const files = await Promise.all((await ledgers.gained(before, after)).map((id) => ledgers.filesOf(after, id)));
    line = withRecordedTitles(
      line,
      files.flat().flatMap(({ name, text = "" }) => valueOr(readEntry(name, text)) ?? []),
    );
  }
  return line;
}
