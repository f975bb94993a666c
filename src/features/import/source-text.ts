import { firstInvalidLine } from "../../lib/base/bytes.ts";
import { LIMITS } from "../../lib/base/limits.ts";
import { ok, type ParseResult, parseError } from "../../lib/base/result.ts";
import { decodeText } from "../../lib/base/text.ts";
import { readBytes, readStat } from "../../lib/system/read.ts";

/** The path as the user typed it, and its real absolute path. */
export interface ImportSource {
  typed: string;
  place: string;
}

/** Reads a file to import. Invalid UTF-8 is refused, since garbled text would stay in the ledger for good. */
export function readSourceText(place: string): ParseResult<string> {
  const stat = readStat(place);
  if (!stat?.isFile()) return parseError("it is not a plain file.");
  if (stat.size > LIMITS.importBytes) return parseError("it is over 32 MiB. Split it, and import each part.");
  const bytes = readBytes(place) ?? Buffer.alloc(0);
  const line = firstInvalidLine(bytes);
  return line === undefined ? ok(decodeText(bytes)) : parseError("it is not UTF-8. Save it as UTF-8.", line);
}
