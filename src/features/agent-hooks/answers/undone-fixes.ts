import { join } from "node:path";
import { undoneFixText } from "../../../core/checks/wording/violation.ts";
import { keepsFix } from "../../../core/guards/registry.ts";
import { foldersAbove } from "../../../core/model/rules/locations.ts";
import { type Rulebook, reaches, rulesIn } from "../../../core/model/rules/rulebook.ts";
import { isTestSide } from "../../../core/model/rules/test-paths.ts";
import { type EditedText, findFixWarnings, type UndoneFix } from "../../../core/store/rules/undone-fixes.ts";
import type { Work } from "../../../core/verify/choose-commands.ts";
import { readVersionText } from "../../../core/verify/test-checkout.ts";
import { unique } from "../../../lib/base/text.ts";
import { findCommit } from "../../../lib/git/history/commits.ts";
import { readWorkingText } from "../../../lib/system/file-version.ts";
import type { EventOf, ToolEdit } from "../../../tools/clients/event.ts";
import type { Checkout } from "../agent-checkout.ts";
import { readAttempt } from "../edit-objection.ts";

/** The fixes that an agent's edits undo, compared with HEAD. Git is asked only if a rule keeps a fix in those files. */
export async function findFixesUndoneByEdits(
  { repository, reader, policy }: Checkout,
  book: Rulebook,
  { edits, can }: EventOf<"edit">,
): Promise<UndoneFix[]> {
  const rules = rulesIn(book).filter(
    (rule) => rule.guards.some(keepsFix) && edits.some(({ path }) => reaches(rule, path)),
  );
  // A client that can only refuse would have to hold up the edit to say it.
  const head = rules.length > 0 && can !== "refuse" && (await findCommit(repository, "HEAD"));
  if (!head) return [];
  const readEdit = async (edit: ToolEdit): Promise<EditedText> => {
    const { root, trees } = repository;
    // A client that can only tell calls us once the edit is made.
    const after = can === "tell" ? readWorkingText(join(root, edit.path)) : readAttempt(root, edit).after;
    return { path: edit.path, before: (await trees.text(head.tree, edit.path)) ?? "", after: after ?? "" };
  };
  const code = edits.filter(({ path }) => !isTestSide(policy, path));
  return findFixWarnings(reader, head.id, { rules }, () => Promise.all(code.map(readEdit)));
}

/** The fixes that the checkout's unlanded work undoes, committed or not. */
export async function findFixesUndoneByWork({ reader, policy }: Checkout, work: Work): Promise<UndoneFix[]> {
  const [base] = work.bases;
  const paths = unique(work.paths).filter((path) => !isTestSide(policy, path));
  if (base === undefined || paths.length === 0) return [];
  const rules = await reader.enforcedRulesIn(await reader.treeOf(base), unique(paths.flatMap(foldersAbove)));
  return findFixWarnings(reader, base, { rules, allowances: work.allowances }, () =>
    Promise.all(
      paths.map(async (path) => ({
        path,
        before: (await readVersionText(reader, { commit: base }, path)) ?? "",
        after: (await readVersionText(reader, work.code, path)) ?? "",
      })),
    ),
  );
}

export function undoneFixesForAgent({ tool }: Checkout, fixes: readonly UndoneFix[]): string[] {
  return fixes.map((fix) => `Warning: ${undoneFixText(fix, tool)}\nUnless that is meant, put the fix back.`);
}
