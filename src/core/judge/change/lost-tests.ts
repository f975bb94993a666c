import { extname } from "node:path";
import type { TreeId } from "../../../lib/git/trees.ts";
import type { LostTest } from "../../checks/change.ts";
import { guardedTextOf } from "../../guards/lines.ts";
import { mentionsTest } from "../../guards/test-names.ts";
import type { AgentDocument } from "../../model/rules/document.ts";
import { type KeptTest, keptTestsOf, placesOfMovedTest } from "../../model/rules/kept-guards.ts";
import { reaches } from "../../model/rules/rulebook.ts";
import { isTestSide } from "../../model/rules/test-paths.ts";
import { type EditedText, findUndoneFixes } from "../../store/rules/undone-fixes.ts";
import type { ChangeContext } from "../change-context.ts";
import type { ChangedFile } from "./files.ts";

type Reading = Pick<ChangeContext, "reader" | "policy">;

/** The texts of changed files. A branch that is behind its target is compared with where it began. */
export function readEditedTexts({ reader }: Reading, files: readonly ChangedFile[]): Promise<EditedText[]> {
  return Promise.all(
    files.map(async ({ path, sides: { result, target, bases } }) => {
      const [before = "", after = ""] = await Promise.all(
        [bases.length === 1 ? bases[0] : target, result].map(async (file) =>
          guardedTextOf(await reader.repository.trees.textOf(file)),
        ),
      );
      return { path, before, after };
    }),
  );
}

/** Whether a tree has a kept test in the file that its guard names. */
export async function isInNamedFile(
  { reader }: Pick<Reading, "reader">,
  tree: TreeId,
  test: KeptTest,
): Promise<boolean> {
  const text = reader.once(`text ${tree} ${test.file}`, () => reader.repository.trees.text(tree, test.file));
  return mentionsTest(await text, test.name);
}

/** The kept tests whose names a change from `start` takes out of the test files. `tip` is the branch with the fixes. */
export async function findLostTests(
  context: Reading,
  { start, tip }: { start: TreeId; tip: string },
  rules: readonly AgentDocument[],
  changed: readonly ChangedFile[],
): Promise<LostTest[]> {
  const { reader, policy } = context;
  const kept = keptTestsOf(rules);
  if (kept.length === 0) return [];
  const code = changed.filter(({ path }) => !isTestSide(policy, path));
  const testFiles = changed.filter(({ path }) => isTestSide(policy, path));
  const known = new Map<ChangedFile, Promise<EditedText[]>>();
  const read = async (files: readonly ChangedFile[]): Promise<EditedText[]> => {
    for (const file of files) if (!known.has(file)) known.set(file, readEditedTexts(context, [file]));
    return (await Promise.all(files.map((file) => known.get(file) ?? []))).flat();
  };
  const findLoss = async (test: KeptTest): Promise<LostTest[]> => {
    const { rule, guard, name, file } = test;
    // A test that lives among the code, as in Rust, may move to any file of its language.
    const inline = isTestSide(policy, file) ? [] : code.filter(({ path }) => extname(path) === extname(file));
    const homes = await read([...testFiles, ...inline]);
    const losers = homes.filter(({ before, after }) => mentionsTest(before, name) && !mentionsTest(after, name));
    if (losers.length === 0) return [];
    if (homes.some(({ before, after }) => !mentionsTest(before, name) && mentionsTest(after, name))) return [];
    // While the test is in its own file, another file's test of the same title is not the kept one.
    const places = (await isInNamedFile(context, start, test)) ? undefined : placesOfMovedTest(test, policy);
    const loser = losers.find(({ path }) => path === file || (places && reaches(rule, path, places)));
    if (!loser) return [];
    const [undone] = code.length > 0 ? await findUndoneFixes(reader, tip, [rule], () => read(code)) : [];
    return [{ rule, guard, path: loser.path, undoneIn: undone?.path }];
  };
  return (await Promise.all(kept.map(findLoss))).flat();
}

export async function readLostTests(
  context: ChangeContext,
  rules: readonly AgentDocument[],
  changed: readonly ChangedFile[],
): Promise<LostTest[]> {
  const { trees, scope } = context;
  const start = trees.bases.length === 1 ? trees.bases[0] : trees.target;
  const tip = scope.gate === "history" ? scope.branchTip : scope.target;
  return tip === undefined ? [] : findLostTests(context, { start, tip }, rules, changed);
}
