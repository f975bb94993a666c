import { unique } from "../../base/text.ts";
import { EXTENDED_GLOB, fixedStartOf, inAnyCase, pathInAnyCase } from "./glob.ts";
import { partsOfGlob, tidyGlobs } from "./glob-list.ts";
import { plainGlobs } from "./glob-syntax.ts";

/*
 * A shell pattern here has plain ASCII, stars and pairs such as [Aa], which every sh reads alike in every locale. A star
 * matches slashes too, and whoever matches a pattern also tries it with "/*" after it.
 */

/** With more patterns than this, sh would be slow to match them, so they are made coarser. */
const MOST_PATTERNS = 64;

function withStars(text: string): string {
  return text.replace(/[^\w./-]+/g, "*");
}

function patternsOfPlain(plain: string): string[] {
  // The brackets may also be part of a name.
  if (pathInAnyCase(plain)) return [plain, withStars(plain)];
  if (/[[\\]/.test(plain) || EXTENDED_GLOB.test(plain)) return [withStars(`${fixedStartOf(plain)}*`)];
  const glob = plain.replace(/\/\*\*$/, "");
  const forms = glob.startsWith("**/") ? [glob.slice(3), `*/${glob.slice(3)}`] : [glob];
  return forms.map((form) => withStars(form.replaceAll("**/", "*")));
}

function patternsOfGlob(glob: string): string[] {
  const asName = glob.includes("{") ? [withStars(glob)] : [];
  // Whether "src lib" is one path or two depends on which files exist, so both readings are covered.
  return [...asName, ...[glob, ...partsOfGlob(glob)].flatMap(plainGlobs).flatMap(patternsOfPlain)];
}

function cutToDepth(pattern: string, depth: number): string {
  const names = pattern.split("/").slice(0, depth);
  return names.some((name) => name.includes("*")) ? pattern : names.join("/");
}

/** Shell patterns that cover at least every path that the globs cover. The globs must have no "!". */
export function shellPatternsOf(globs: readonly string[]): string[] {
  const patterns = unique(unique(tidyGlobs(globs)).flatMap(patternsOfGlob));
  const choices = [patterns, ...[3, 2, 1].map((depth) => unique(patterns.map((one) => cutToDepth(one, depth))))];
  return choices.find(({ length }) => length <= MOST_PATTERNS) ?? ["*"];
}

/** A pattern for any text that holds this ASCII word, in any case. */
export function shellPatternOfWord(word: string): string {
  return `*${inAnyCase(word)}*`;
}
