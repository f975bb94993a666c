import { join } from "node:path";
import { undoneFixText } from "../../../core/checks/wording/violation.ts";
import { keepsFix } from "../../../core/guards/registry.ts";
import { type Rulebook, reaches, rulesIn } from "../../../core/model/rules/rulebook.ts";
import { isTestSide } from "../../../core/model/rules/test-paths.ts";
import { type EditedText, findFixWarnings } from "../../../core/store/rules/undone-fixes.ts";
import { findCommit } from "../../../lib/git/history/commits.ts";
import { readWorkingText } from "../../../lib/system/file-version.ts";
import type { Checkout } from "../agent-checkout.ts";

interface ComparedVersions {
  /** Default: HEAD. */
  base?: string;
  /** Default: the file as it is saved. */
  readAfter?: (path: string) => string | undefined;
}

/** A warning for each fix that a change of these paths undoes. Git is asked only if a rule keeps a fix in them. */
export async function findUndoneFixWarnings(
  { repository, reader, policy, tool }: Checkout,
  book: Rulebook,
  paths: readonly string[],
  { base = "HEAD", readAfter = (path) => readWorkingText(join(repository.root, path)) }: ComparedVersions,
): Promise<string[]> {
  const rules = rulesIn(book).filter((rule) => rule.guards.some(keepsFix) && paths.some((path) => reaches(rule, path)));
  const commit = rules.length > 0 && (await findCommit(repository, base));
  if (!commit) return [];
  const readEdit = async (path: string): Promise<EditedText> => ({
    path,
    before: (await repository.trees.text(commit.tree, path)) ?? "",
    after: readAfter(path) ?? "",
  });
  const code = paths.filter((path) => !isTestSide(policy, path));
  const fixes = await findFixWarnings(reader, commit.id, { rules }, () => Promise.all(code.map(readEdit)));
  return fixes.map((fix) => `Warning: ${undoneFixText(fix, tool)}\nUnless that is meant, put the fix back.`);
}
