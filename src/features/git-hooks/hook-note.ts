import { join } from "node:path";
import type { Repository } from "../../lib/git/repository.ts";
import { remove, writeFile } from "../../lib/system/write.ts";

type NoteName = "derived" | "judged";

function pathOfNote(repository: Repository, name: NoteName): string {
  return join(repository.stateDir, "cache", `working-${name}`);
}

export function removeHookNote(repository: Repository, name: NoteName): void {
  remove(pathOfNote(repository, name));
}

/**
 * Writes what `read_note` in hooks/launch.sh reads. Spaces separate fields, and tabs a field's words. sh has no
 * checksum, so the line is written twice, and copies that differ mean damage. `build` identifies the release.
 */
export function writeHookNote(
  repository: Repository,
  name: NoteName,
  build: string,
  fields: readonly (readonly string[])[],
): void {
  // An empty field is written as one tab, so that word splitting doesn't drop it.
  const line = [build, ...fields.map((words) => words.join("\t") || "\t")].join(" ");
  try {
    // Replacing a file is slower than making a new one, as in `writeCacheFile`.
    removeHookNote(repository, name);
    writeFile(pathOfNote(repository, name), `${line}\n${line}\n`);
  } catch {
    // A note only saves time, so a read-only or full disk must not fail the hook.
  }
}
