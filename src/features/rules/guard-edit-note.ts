import { join } from "node:path";
import { fingerprint, unixText } from "../../lib/base/text.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { readText } from "../../lib/system/read.ts";
import { isReadOnly } from "../../lib/system/read-only.ts";
import { remove, writeFile } from "../../lib/system/write.ts";

/*
 * An edit may renumber the guards, so rerunning a killed command would hit another guard. This note exists from before
 * the write until the command has printed its result, and so tells such a rerun from a second edit.
 */

function noteFile({ stateDir }: Repository): string {
  return join(stateDir, "unanswered-guard-edit");
}

function keyOf(request: unknown, text: string): string {
  return fingerprint(JSON.stringify([request, unixText(text)]));
}

/** `text` is the rule as the request will leave it. */
export function noteGuardEdit(repository: Repository, request: unknown, text: string): void {
  if (!isReadOnly(repository.gitDir)) writeFile(noteFile(repository), keyOf(request, text));
}

/** Whether a killed run of this same request already left the rule with this text. */
export function isGuardEditMade(repository: Repository, request: unknown, text: string): boolean {
  return readText(noteFile(repository)) === keyOf(request, text);
}

export function forgetGuardEdit(repository: Repository): void {
  remove(noteFile(repository));
}
