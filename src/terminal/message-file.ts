import { resolve } from "node:path";
import type { RawMessage } from "../core/apply/commit-retry.ts";
import { usageError } from "../lib/base/errors.ts";
import { LIMITS } from "../lib/base/limits.ts";
import { decodeText } from "../lib/base/text.ts";
import { readBytes, readStat } from "../lib/system/read.ts";

export function readMessageFile(file: string | undefined): RawMessage & { path: string } {
  const path = resolve(file ?? "");
  const bytes = file !== undefined && (readStat(path)?.size ?? 0) <= LIMITS.blobBytes ? readBytes(path) : undefined;
  if (!bytes) throw usageError(`Can't read the message file "${file ?? ""}": it is missing, or over 64 MiB.`);
  // The diff that `commit -v` appends is not part of the message.
  const scissors = bytes.indexOf(" >8 ---");
  if ((scissors < 0 ? bytes.length : scissors) > LIMITS.messageBytes)
    throw usageError("The message is over 8 MiB. Put long logs in a file.");
  return { path, text: decodeText(bytes), bytes };
}
