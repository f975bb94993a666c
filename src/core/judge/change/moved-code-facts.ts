import { unique } from "../../../lib/base/text.ts";
import type { Change } from "../../checks/change.ts";
import { ownFoldersOf } from "../../model/config/policy.ts";
import type { DeadPath } from "../../model/rules/dead-paths.ts";
import { isMadeOf, lostLines, namedFilesOf } from "../../model/rules/moved-code.ts";
import { reaches } from "../../model/rules/rulebook.ts";
import { keepsGuardOn } from "../../model/rules/violations.ts";
import type { ChangeContext } from "../change-context.ts";

/** Only a file with the same extension is read, so that a change which adds many others stays cheap. */
function extensionOf(path: string): string {
  return path.slice(path.lastIndexOf("."));
}

/** The files that guards name and that stay, while this change moves their code to new files that those guards don't reach. */
export async function readMovedCode(
  { reader, scope, policy, trees: sides }: ChangeContext,
  { files, enforcement: { rules, rulesAfter = rules } }: Pick<Change, "files" | "enforcement">,
): Promise<DeadPath[]> {
  const added = files.filter(({ act }) => act === "add").map(({ path }) => path);
  if (scope.gate === "history" || added.length === 0) return [];
  const { trees } = reader.repository;
  const ownFolders = ownFoldersOf(policy);
  const edited = files.filter(({ act }) => act === "edit").map(({ path }) => path);
  const found = new Map<string, DeadPath>();
  for (const { rule, guard, glob } of namedFilesOf(rules)) {
    const from = edited.find((path) => path.endsWith(extensionOf(glob)) && reaches(rule, path, [glob]));
    if (from === undefined || !keepsGuardOn(rulesAfter, guard, from, ownFolders)) continue;
    const lost = lostLines(
      await trees.text(sides.bases[0] ?? sides.target, from),
      await trees.text(sides.result, from),
    );
    if (lost.size === 0) continue;
    const key = `${rule.path}\0${glob}`;
    for (const path of added.filter((one) => one.endsWith(extensionOf(from)))) {
      if (!isMadeOf(await trees.text(sides.result, path), lost) || keepsGuardOn(rulesAfter, guard, path, ownFolders))
        continue;
      const movedTo = unique([...(found.get(key)?.movedTo ?? []), path]);
      found.set(key, { path: rule.path, glob, cause: "moved-out", movedTo });
    }
  }
  return [...found.values()];
}
