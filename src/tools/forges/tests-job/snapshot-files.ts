import { listFolders, readFile, type Snapshot } from "../../../core/store/snapshot.ts";
import type { ProjectFiles } from "../forge.ts";

/**
 * Answers a question about a snapshot's files. The forges' readers can't wait for git, so the question is asked again
 * with the files that it reached for, until it reaches for no new one.
 */
export async function askOfFiles<Answer>(snapshot: Snapshot, ask: (project: ProjectFiles) => Answer): Promise<Answer> {
  const [texts, folders] = [new Map<string, string | undefined>(), new Map<string, string[]>()];
  for (;;) {
    const [newTexts, newFolders] = [new Set<string>(), new Set<string>()];
    const answer = ask({
      read(path) {
        if (!texts.has(path) && !path.split("/").includes("..")) newTexts.add(path);
        return texts.get(path);
      },
      filesUnder(folder) {
        if (!folders.has(folder)) newFolders.add(folder);
        return folders.get(folder) ?? [];
      },
    });
    if (newTexts.size + newFolders.size === 0) return answer;
    for (const path of newTexts) texts.set(path, await readFile(snapshot, path));
    for (const folder of newFolders) {
      const files = await listFolders(snapshot, [folder]);
      folders.set(folder, files.map(({ path }) => path.replace(/^\//, "")).sort());
    }
  }
}
