import { join } from "node:path";
import type { Repository } from "../../lib/git/repository.ts";
import { writeFile } from "../../lib/system/write.ts";

/**
 * Writes what `read_note` in hooks/launch.sh reads: fields between spaces, and a field's words between tabs. sh has no
 * checksum, so the line stands twice, and a note whose lines differ counts as damaged. `build` names the release.
 */
export function writeHookNote(
  repository: Repository,
  name: "derived" | "judged",
  build: string,
  fields: readonly (readonly string[])[],
): void {
  // A field of one tab has no words, and keeps its place.
  const line = [build, ...fields.map((words) => words.join("\t") || "\t")].join(" ");
  try {
    writeFile(join(repository.stateDir, "cache", `working-${name}`), `${line}\n${line}\n`);
  } catch {
    // A note only saves time, so a read-only or full disk costs no verdict.
  }
}
