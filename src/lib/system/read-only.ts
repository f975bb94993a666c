import { mkdtempSync, rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorCode, type Failure, usageError } from "../base/errors.ts";
import { readStat } from "./read.ts";

/** Whether `folder`, or its nearest existing parent, is unwritable. Tries a write, as modes don't show a sandbox. */
export function isReadOnly(folder: string): boolean {
  if (!readStat(folder)) return dirname(folder) !== folder && isReadOnly(dirname(folder));
  try {
    rmdirSync(mkdtempSync(join(folder, ".ledgerline-probe-")));
    return false;
  } catch (error) {
    return ["EROFS", "EACCES", "EPERM"].includes(errorCode(error) ?? "");
  }
}

export function readOnlyFailure(folders: readonly string[]): Failure {
  return usageError(
    `Can't write in ${folders.join(" or ")}: it is read-only here, or permission is denied. Nothing was changed. In a coding agent's sandbox, ask to run this command outside it, or give the command to a person.`,
  );
}
