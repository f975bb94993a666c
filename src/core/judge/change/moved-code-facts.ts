import { unique } from "../../../lib/base/text.ts";
import type { Change } from "../../checks/change.ts";
import { ownFoldersOf } from "../../model/config/policy.ts";
import type { DeadPath } from "../../model/rules/dead-paths.ts";
import { isMadeOf, lostLines, namedFilesOf } from "../../model/rules/moved-code.ts";
import { reaches } from "../../model/rules/rulebook.ts";
import { keepsGuardOn } from "../../model/rules/violations.ts";
import type { ChangeContext } from "../change-context.ts";

/** Only added files with the same extension are read, so that a change which adds many files stays cheap. */
function extensionOf(path: string): string {
  return path.slice(path.lastIndexOf("."));
}

/** Finds code that this change moves out of a file that a guard names, into files that the guard doesn't cover. */
export async function readMovedCode(
  { reader, scope, policy, trees: sides }: ChangeContext,
  { files, enforcement: { rules, rulesAfter = rules } }: Pick<Change, "files" | "enforcement">,
): Promise<DeadPath[]> {
  const written = files.filter(({ act }) => act !== "delete").map(({ path }) => path);
  if (scope.gate === "history" || written.length < 2) return [];
  const { trees } = reader.repository;
  const ownFolders = ownFoldersOf(policy);
  const edited = files.filter(({ act }) => act === "edit").map(({ path }) => path);
  const readTexts = (path: string): Promise<[before: string | undefined, after: string | undefined]> =>
    Promise.all([trees.text(sides.bases[0] ?? sides.target, path), trees.text(sides.result, path)]);
  const found = new Map<string, DeadPath>();
  for (const { rule, guard, glob } of namedFilesOf(rules)) {
    const from = edited.find((path) => path.endsWith(extensionOf(glob)) && reaches(rule, path, [glob]));
    if (from === undefined || !keepsGuardOn(rulesAfter, guard, from, ownFolders)) continue;
    const lost = lostLines(...(await readTexts(from)));
    if (lost.size === 0) continue;
    const key = `${rule.path}\0${glob}`;
    for (const path of written.filter((one) => one.endsWith(extensionOf(from)))) {
      if (keepsGuardOn(rulesAfter, guard, path, ownFolders)) continue;
      const [before, after] = await readTexts(path);
      const gained = [...lostLines(after, before)].join("\n");
      if (!isMadeOf(gained, lost)) continue;
      const movedTo = unique([...(found.get(key)?.movedTo ?? []), path]);
      found.set(key, { path: rule.path, glob, cause: "moved-out", movedTo });
    }
  }
  return [...found.values()];
}
