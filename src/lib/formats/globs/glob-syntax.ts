import { unique } from "../../base/text.ts";
import { literalSource } from "../escape-pattern.ts";
import { expandWithinLimits, LONGEST_PATH, widened } from "./glob-limits.ts";
import { POSIX_CLASSES } from "./posix-classes.ts";

/*
 * Path globs are compiled here, and picomatch gets only those with groups such as `@(a|b)`. Given them all, 4.0.7 missed
 * route names such as `[user-id].tsx` and `[[...slug]]`, and ran for over five seconds on a glob of nine stars that takes
 * 2 ms here. A thousand globs that start at any depth, as the hook of an agent's edit tries them, cost it three times the CPU.
 */

/** Each wildcard multiplies the ways to match, so with more than this many, backtracking is switched off. */
const MOST_FREE_WILDCARDS = 3;
/** Most globs are such a path, and are plain already. */
const PLAIN_PATH = /^\.?\w[\w.-]*(?:\/\.?\w[\w.-]*)*$/;
const TOKEN = /\\.|\*+|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|./gsu;

/**
 * Expands a glob's braces, and makes each result relative to the root. A glob that names a folder covers its contents.
 */
export function plainGlobs(glob: string): string[] {
  if (PLAIN_PATH.test(glob) && glob.length <= LONGEST_PATH) return [glob];
  const expanded = expandWithinLimits(glob);
  const fitting = unique("globs" in expanded ? expanded.globs : [widened(glob)])
    .map((one) => one.normalize("NFC"))
    .filter((one) => one.length <= LONGEST_PATH);
  const plain = fitting.map((one) => {
    const names = one.split("/").filter((name) => name !== "" && name !== ".");
    const last = names.at(-1) ?? "**";
    const hasWildcard = /(?<!\\)[*?]/.test(last);
    // As in .gitignore, "*.sql" and "test_*.py" mean at any depth.
    if (names.length === 1 && hasWildcard && !/^\.?\//.test(one)) names.unshift("**");
    if (names.length === 0 || (hasWildcard && one.endsWith("/"))) names.push("**");
    return names
      .join("/")
      .replace(/(?<=^|\/)\*\*(?=\.)/g, "**/*")
      .replace(/(?<=^|\/)\*\*(?:\/\*\*)+(?=\/|$)/g, "**");
  });
  return unique(plain);
}

/** The regular expression for a `[...]` class. As in git, a backwards range like `r-i` is only its first character. */
function classSource(token: string): string {
  const [, not = "", inside = ""] = /^\[([!^]?)(.*)\]$/s.exec(token) ?? [];
  const point = (character: string): number => character.codePointAt(0) ?? 0;
  const escaped = (character: string): string => `\\u{${point(character).toString(16)}}`;
  const members = inside.replace(/\[:(\w+):\]|\\?(.)(?:-\\?(.))?/gsu, (_, name = "", from = "", to = "") => {
    if (name) return POSIX_CLASSES.get(name) ?? "";
    return to && point(to) > point(from) ? `${escaped(from)}-${escaped(to)}` : escaped(from);
  });
  return `(?!/)[${not && "^"}${members}]`;
}

function tokenSource(token: string): string {
  if (token === "?") return "[^/]";
  // Brackets also stand for themselves, as in the route app/[id]/page.tsx.
  if (token.startsWith("[") && token.length > 2) return `(?:${literalSource(token)}|${classSource(token)})`;
  return literalSource(token.replace(/^\\(?=.)/s, ""));
}

/** Joins literal pieces with a wildcard. Matching each at its first occurrence is safe, and needs no backtracking. */
function joinedBy(wildcard: string, pieces: readonly string[], newGroup: () => string): string {
  if (pieces.length - 1 <= MOST_FREE_WILDCARDS) return pieces.join(wildcard);
  const inner = pieces.slice(1, -1).map((piece) => {
    const group = newGroup();
    return `(?=(?<${group}>${wildcard}?${piece}))\\k<${group}>`;
  });
  return `${pieces[0]}${inner.join("")}${wildcard}${pieces.at(-1)}`;
}

function nameSource(name: string, newGroup: () => string): string {
  const pieces = [""];
  for (const token of name.match(TOKEN) ?? [])
    pieces.push(token.startsWith("*") ? "" : pieces.pop() + tokenSource(token));
  const source = joinedBy("[^/]*", pieces, newGroup);
  return name.includes("\\") ? `(?:${literalSource(name)}|${source})` : source;
}

/** Matches the paths that a plain glob covers. */
export function expressionOf(plain: string): RegExp {
  // "src/**" covers the path "src" too, which may be a submodule, or a folder that someone asks about.
  const names = plain.replace(/^([^*?[]+)\/\*\*$/, "$1").split("/");
  const start = names.length > 1 && names[0] === "**" ? names.shift() && "(?:^|/)" : "^";
  let groups = 0;
  const newGroup = (): string => `g${groups++}`;
  const pieces = [""];
  for (const [at, name] of names.entries()) {
    const isLast = at === names.length - 1;
    if (name !== "**") pieces.push(`${pieces.pop()}${nameSource(name, newGroup)}${isLast ? "(?:/|$)" : "/"}`);
    else if (!isLast) pieces.push("");
  }
  return new RegExp(`${start}${joinedBy("(?:[^/]+/)*", pieces, newGroup)}`, "u");
}
