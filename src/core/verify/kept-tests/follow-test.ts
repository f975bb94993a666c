import { diffLines } from "diff";
import { unique } from "../../../lib/base/text.ts";
import { mentionsTest, titleOfTest } from "../../guards/test-names.ts";
import { findRenames, type RenameEnd } from "../../model/rules/renames.ts";
import type { RepoReader } from "../../store/repo-reader.ts";
import type { TestResult } from "../runners/runner.ts";
import { type CodeVersion, readVersionText } from "../test-checkout.ts";

export interface NamedTest {
  name: string;
  file: string;
}

/** Where a test is in a later version. `rewritten` is the text that took the place of its title, if that is gone. */
export interface FollowedTest extends NamedTest {
  rewritten?: string;
}

function textInPlaceOf(name: string, before: string, after: string): string | undefined {
  const parts = diffLines(before, after, { ignoreWhitespace: true, maxEditLength: 5000 }) ?? [];
  const at = parts.findIndex(({ removed, value }) => removed && mentionsTest(value, name));
  return at >= 0 && parts[at + 1]?.added ? parts[at + 1]?.value : undefined;
}

function extensionOf(path: string): string {
  return path.slice(path.lastIndexOf(".")).replace(/^\.[cm]?[jt]sx?$/, ".js");
}

/** Follows a test through a move to another file, a renamed file and a new title. Undefined where its file is gone. */
export async function followTest(
  reader: RepoReader,
  test: NamedTest,
  from: CodeVersion,
  to: CodeVersion,
): Promise<FollowedTest | undefined> {
  const { name, file } = test;
  const [old = "", same] = await Promise.all([from, to].map((version) => readVersionText(reader, version, file)));
  if (same !== undefined && (mentionsTest(same, name) || !mentionsTest(old, name))) return test;
  const differences = await reader.repository.trees.differences(
    await reader.treeOf(from.commit),
    await reader.treeOf(to.commit),
  );
  const paths = unique([...differences.map(({ path }) => path), ...(to.uncommitted ?? [])]);
  const others = await Promise.all(
    paths
      .filter((path) => extensionOf(path) === extensionOf(file))
      .map(async (path) => ({
        path,
        before: await readVersionText(reader, from, path),
        text: await readVersionText(reader, to, path),
      })),
  );
  const added = others.filter(({ before, text }) => before === undefined && text !== undefined);
  const [renamed] = same === undefined ? findRenames<RenameEnd>([{ path: file, text: old }], added).values() : [];
  if (renamed && (mentionsTest(renamed.text, name) || !mentionsTest(old, name))) return { name, file: renamed.path };
  const moved = others.find(({ before, text }) => mentionsTest(text, name) && !mentionsTest(before, name));
  if (moved) return { name, file: moved.path };
  const text = same ?? renamed?.text;
  return text === undefined
    ? undefined
    : { name, file: renamed?.path ?? file, rewritten: textInPlaceOf(name, old, text) };
}

/** The results that stand for a followed test: under its name, under its title in another group, or under its new title. */
export function resultsOfTest(
  { name, file, rewritten }: FollowedTest,
  results: readonly TestResult[],
  isLater: boolean,
): TestResult[] {
  const own = results.filter((result) => result.file === file);
  const choices = [
    own.filter((result) => result.name === name),
    own.filter((result) => titleOfTest(result.name) === titleOfTest(name)),
    own.filter((result) => mentionsTest(rewritten, result.name)),
    // A title that only grew still spells the old one, so no text was seen to take its place.
    own.filter((result) => isLater && mentionsTest(titleOfTest(result.name), name)),
  ];
  return choices.find((some) => some.length > 0) ?? [];
}
