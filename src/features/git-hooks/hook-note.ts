import { join } from "node:path";
import type { Repository } from "../../lib/git/repository.ts";
import { writeFile } from "../../lib/system/write.ts";

/**
 * Writes what `read_note` in hooks/launch.sh reads. Spaces separate fields, and tabs a field's words. sh has no
 * checksum, so the line is written twice, and copies that differ mean damage. `build` identifies the release.
 */
export function writeHookNote(
  repository: Repository,
  name: "derived" | "judged",
  build: string,
  fields: readonly (readonly string[])[],
): void {
  // An empty field is written as one tab, so that word splitting doesn't drop it.
  const line = [build, ...fields.map((words) => words.join("\t") || "\t")].join(" ");
  try {
    writeFile(join(repository.stateDir, "cache", `working-${name}`), `${line}\n${line}\n`);
  } catch {
    // A note only saves time, so a read-only or full disk must not fail the hook.
  }
}
