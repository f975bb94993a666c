import picomatch from "picomatch";
import { isPastLimit } from "./glob-limits.ts";
import { tidyGlobs } from "./glob-list.ts";
import { expressionOf, plainGlobs } from "./glob-syntax.ts";

const SPECIAL = /[*?[\]{}()!+@\\]/;
const compiled = new Map<string, (text: string) => boolean>();

/** Whether a pattern matches the whole of a name, such as a branch's. */
export function matchesGlob(pattern: string, text: string): boolean {
  if (pattern === text) return true;
  const firstSpecial = pattern.search(SPECIAL);
  if (firstSpecial < 0) return false;
  // Most patterns fail on their literal prefix, which saves compiling them.
  if (!text.startsWith(pattern.slice(0, Math.max(0, firstSpecial - 1)))) return false;
  let matcher = compiled.get(pattern);
  if (!matcher) {
    matcher = picomatch(pattern, { dot: true, windows: false, flags: "s" });
    compiled.set(pattern, matcher);
  }
  return matcher(text);
}

type PathTest = (path: string) => boolean;

/** What git's globs lack and picomatch has: `@(a|b)`, `!(a)`, `(a|b)` and `{1..3}`. */
export const EXTENDED_GLOB = /[?*+@!]\(.*\)|\(.*\|.*\)|\{\w+\.\.\w+\}/;
const NOT_ASCII = /[^ -~]/;
const testsByGlob = new Map<string, PathTest>();
const testsByList = new WeakMap<readonly string[], PathTest>();

/** The leading path segments of a glob, up to the first that may have a wildcard. */
export function fixedStartOf(plain: string): string {
  return /^(?:[^*?[{(\\/]+(?:\/|$))*/.exec(plain)?.[0].replace(/\/$/, "") ?? "";
}

/** An ASCII word as a pattern or a glob that matches it in any case. */
export function inAnyCase(word: string): string {
  return word.replace(/[a-z]/gi, (letter) => `[${letter.toUpperCase()}${letter.toLowerCase()}]`);
}

/** The lower-case path that `inAnyCase` made this glob from, if it did. */
export function pathInAnyCase(plain: string): string | undefined {
  if (!plain.includes("[")) return undefined;
  const path = plain.replace(/\[[A-Z]([a-z])\]/g, "$1");
  return /^[\w./-]+$/.test(path) && plain === inAnyCase(path) ? path : undefined;
}

function testOfPlain(plain: string): PathTest {
  const start = fixedStartOf(plain);
  const isExtended = EXTENDED_GLOB.test(plain);
  const middle = isExtended ? "" : (/^[^[\\]*\*\/?([^*?[\\/]+)/.exec(plain)?.[1] ?? "");
  const folded = pathInAnyCase(plain);
  let expression: RegExp | undefined;
  return (path) => {
    // Most globs fail on their fixed start, or on the text after their last star, which spares compiling them.
    if (!path.startsWith(start) || !path.includes(middle)) return false;
    if (folded && !path.includes("[") && !path.toLowerCase().startsWith(folded)) return false;
    expression ??= expressionOf(plain);
    return expression.test(path) || (isExtended && (matchesGlob(plain, path) || matchesGlob(`${plain}/**`, path)));
  };
}

function anyOf(tests: readonly PathTest[]): PathTest {
  return tests.length === 1 && tests[0] ? tests[0] : (path) => tests.some((test) => test(path));
}

function testOfGlob(glob: string): PathTest {
  let test = testsByGlob.get(glob);
  if (!test) {
    // A name may have braces of its own, as a template's "{a,b}" has.
    const asName: PathTest[] = glob.includes("{") ? [(path) => `${path}/`.startsWith(`${glob}/`)] : [];
    test = anyOf([...plainGlobs(glob).map(testOfPlain), ...asName]);
    testsByGlob.set(glob, test);
  }
  return test;
}

export function isExclusion(glob: string): boolean {
  return glob.startsWith("!");
}

/** Whether every pattern starts with "!". Such a list covers every path that it does not exclude. */
export function onlyTakesOut(patterns: readonly string[]): boolean {
  return patterns.length > 0 && tidyGlobs(patterns).every(isExclusion);
}

function testOfList(patterns: readonly string[]): PathTest {
  const globs = tidyGlobs(patterns);
  const covers = onlyTakesOut(globs) ? () => true : anyOf(globs.filter((glob) => !isExclusion(glob)).map(testOfGlob));
  const exclusions = globs
    .filter(isExclusion)
    .map((glob) => glob.slice(1))
    .filter((glob) => !isPastLimit(glob))
    .map(testOfGlob);
  const excludes = anyOf(exclusions);
  const test: PathTest = exclusions.length === 0 ? covers : (path) => covers(path) && !excludes(path);
  // Match both Unicode forms of a name. Normalizing costs more than matching, so it is skipped for plain ASCII globs.
  const needsNormal = globs.some((glob) => NOT_ASCII.test(glob) || /[?[]/.test(glob));
  return needsNormal ? (path) => test(path.normalize("NFC")) : test;
}

/** Whether a list of path patterns covers a path. A folder covers what it holds, and "!" takes paths out. */
export function matchesPath(patterns: readonly string[], path: string): boolean {
  let test = testsByList.get(patterns);
  if (!test) {
    test = testOfList(patterns);
    testsByList.set(patterns, test);
  }
  return test(path);
}

/** Matches a simple glob, and captures its leading literal folders. */
const PLAIN_GLOB = /^((?:\w[\w-]*\/)+)(?:[\w*/-]|\.(?=\w))*$/;

/** A fast pre-check for testing thousands of lists against one path. True only if none of the globs can match it. */
export function liesElsewhere(patterns: readonly string[], path: string): boolean {
  const folder = `${path.replace(/\/$/, "")}/`;
  const isElsewhere = (glob: string): boolean => {
    const start = PLAIN_GLOB.exec(glob)?.[1];
    return start !== undefined && !folder.startsWith(start) && !start.startsWith(folder);
  };
  return path !== "" && patterns.length > 0 && patterns.every(isElsewhere);
}

/** Like `matchesPath`, and also true for a folder that holds what the patterns cover. */
export function reachesInto(patterns: readonly string[], path: string): boolean {
  if (patterns.length === 0 || liesElsewhere(patterns, path)) return false;
  if (path === "" || matchesPath(patterns, path)) return true;
  const depth = path.split("/").length;
  return tidyGlobs(patterns)
    .filter((glob) => !isExclusion(glob))
    .flatMap(plainGlobs)
    .map((plain) => plain.split("/"))
    .some((names) => {
      const start = names.slice(0, depth);
      return names.length > depth && !start.includes("**") && testOfGlob(`/${start.join("/")}`)(path.normalize("NFC"));
    });
}
