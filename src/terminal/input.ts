import { readFileSync } from "node:fs";
import { firstInvalidLine } from "../lib/base/bytes.ts";
import { usageError } from "../lib/base/errors.ts";
import { decodeText } from "../lib/base/text.ts";

/** The value of `--body`, where `-` reads standard input. Invalid UTF-8 is refused rather than silently garbled. */
export function readBodyOption(value: string): string {
  if (value !== "-") return value;
  const bytes = readFileSync(0);
  const line = firstInvalidLine(bytes);
  if (line === undefined) return decodeText(bytes);
  throw usageError(`Line ${line} of standard input is not UTF-8. Convert it first, as with: iconv -f latin1 -t utf8`);
}
