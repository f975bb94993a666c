import { closestWord } from "../../../lib/base/spelling.ts";
import { unique } from "../../../lib/base/text.ts";
import { isExclusion } from "../../../lib/formats/globs/glob.ts";
import { partsOfGlob } from "../../../lib/formats/globs/glob-list.ts";
import { ignoresPaths, isReadFromHistory, kindOfGuard } from "../../guards/registry.ts";
import type { AgentDocument } from "./document.ts";
import { globsOfGuard } from "./reach.ts";
import { isInside, reaches } from "./rulebook.ts";

/** One glob of a rule's `paths`, or of a guard's `in`. */
export interface RulePath {
  rule: AgentDocument;
  glob: string;
  /** The glob, together with the "!" exclusions of its list. */
  globs: string[];
  /** A guard forbids adding files here, so the glob is expected to match none. */
  staysEmpty: boolean;
}

/** A rule's glob that matches no file, or names a file whose code has moved elsewhere. */
export interface DeadPath {
  /** The rule's file. */
  path: string;
  glob: string;
  cause: "no-file" | "emptied" | "moved-out" | "excluded" | "not-a-glob" | "several";
  /** The glob that the author probably meant. */
  meant?: string;
  /** The new files that hold the code. */
  movedTo?: string[];
}

const NOT_A_GLOB = /^\^|\$$|\\\.|(?:^|\/)\.[*+](?:\\?\.\w+)$|^~\/|^:\(|^[A-Z]:\/|\{[^}]*$|[“”‘]/;

/**
 * The globs of these rules. Exclusions are left out: one that matches nothing weakens no guard. So are a pack's, which
 * were written for many repositories.
 */
export function pathsInUse(rules: readonly AgentDocument[]): RulePath[] {
  return rules.flatMap((rule) => {
    if (rule.pack) return [];
    const placed = rule.guards.filter((guard) => !isReadFromHistory(guard));
    // A kept test or fix is followed through renames, so the paths that only they use may be out of date.
    const isFollowed = placed.length < rule.guards.length && placed.every((guard) => guard.in || ignoresPaths(guard));
    const lists = [isFollowed ? [] : rule.paths, ...placed.flatMap((guard) => (guard.in ? [guard.in] : []))];
    const closed = rule.guards.flatMap((guard) =>
      kindOfGuard(guard).forbidsNewFiles?.(guard.value) ? globsOfGuard(rule, guard) : [],
    );
    const paths = lists.flatMap((list) =>
      list
        .filter((glob) => !isExclusion(glob))
        .map((glob) => ({ rule, glob, globs: [glob, ...list.filter(isExclusion)], staysEmpty: closed.includes(glob) })),
    );
    return [...new Map(paths.map((path) => [path.globs.join("\0"), path])).values()];
  });
}

export function matchesAnyFile({ rule, globs }: Pick<RulePath, "rule" | "globs">, files: readonly string[]): boolean {
  return files.some((file) => reaches(rule, file, globs));
}

/** Corrects typos in a glob: each segment that doesn't exist is replaced by the closest name that does. */
function correctTypos({ rule, glob }: RulePath, files: readonly string[]): string {
  const start = rule.project === "" ? 0 : rule.project.length + 1;
  let below = files.filter((file) => isInside(rule.project, file)).map((file) => file.slice(start));
  let isAnyDepth = false;
  const names = glob.split("/").map((typed) => {
    isAnyDepth ||= /[*?{]/.test(typed);
    if (/^\.?$|[*?{]/.test(typed)) return typed;
    const known = new Set(below.flatMap((file) => file.split("/", isAnyDepth ? undefined : 1)));
    const name = known.has(typed) ? typed : (closestWord(typed, known) ?? swappedFrom(typed, known) ?? typed);
    if (!isAnyDepth) below = below.flatMap((file) => (file.startsWith(`${name}/`) ? file.slice(name.length + 1) : []));
    return name;
  });
  return names.join("/");
}

function lettersOf(text: string): string {
  return [...text.toLowerCase()].sort().join("");
}

/** Two swapped letters are two edits, which `closestWord` does not allow in a name as short as "src". */
function swappedFrom(typed: string, known: Iterable<string>): string | undefined {
  return [...known].find((name) => name.length === typed.length && lettersOf(name) === lettersOf(typed));
}

/** Each suggestion scans the whole list of files, so only this many globs get one. */
const MOST_GUESSES = 20;

function diagnose(path: RulePath, files: readonly string[]): Pick<DeadPath, "cause" | "meant"> | undefined {
  const { rule, glob, staysEmpty } = path;
  const isAlive = (other: string): boolean => matchesAnyFile({ rule, globs: [other] }, files);
  if (isAlive(glob)) return staysEmpty ? undefined : { cause: "excluded" };
  const spelling = correctTypos(path, files);
  // A folder meant to be empty may have a similarly named neighbour, so only reordered letters count as a typo.
  if (staysEmpty)
    return spelling !== glob && lettersOf(spelling) === lettersOf(glob)
      ? { cause: "no-file", meant: spelling }
      : undefined;
  // YAML joins a list's item that is indented too far to the one above it, with its dash.
  const parts = partsOfGlob(glob).filter((part) => part !== "-");
  if (parts.length > 1 && parts.some(isAlive)) return { cause: "several", meant: parts.join(", ") };
  const bare = glob.replace(/^\.?\//, "");
  const inProject = bare.startsWith(`${rule.project}/`) ? [bare.slice(rule.project.length + 1)] : [];
  const guesses = unique([...inProject, `**/${bare}`, spelling, `*${bare}`]);
  return { cause: "no-file", meant: guesses.find(isAlive) };
}

/** The globs that match none of `files`, which must be all of the repository's files. */
export function deadPathsAmong(paths: readonly RulePath[], files: readonly string[]): DeadPath[] {
  return paths
    .filter((path) => !matchesAnyFile(path, files))
    .flatMap((path, at): DeadPath[] => {
      const found = { path: path.rule.path, glob: path.glob };
      if (NOT_A_GLOB.test(path.glob)) return [{ ...found, cause: "not-a-glob" }];
      if (at >= MOST_GUESSES) return path.staysEmpty ? [] : [{ ...found, cause: "no-file" }];
      const diagnosis = diagnose(path, files);
      return diagnosis ? [{ ...found, ...diagnosis }] : [];
    });
}
