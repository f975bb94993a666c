import picomatch from "picomatch";
import { clip, printable } from "../../base/text.ts";
import { expandChoices } from "./glob-choices.ts";

/*
 * A glob past a limit is refused where it is written. One that has landed must still open, so it is read in the way that
 * misses no file: it covers more than it says, and with "!" it takes nothing out.
 */

/** Braces multiply: ten pairs of two make this many globs. */
const MOST_CHOICES = 1024;
const MOST_BRACES = 32;
/** Picomatch can take minutes on a glob with more. */
const MOST_GROUPS = 16;
/** No file system takes a longer path, so a longer glob without groups matches nothing. */
export const LONGEST_PATH = 4096;

function hasMore(text: string, character: string, most: number): boolean {
  return text.split(character, most + 2).length > most + 1;
}

/** Picomatch reads a repeated group that could be slow to match, such as `+(a|aa)`, as plain text. */
function hasSlowRepeat(glob: string): boolean {
  if (!/[+*]\(/.test(glob)) return false;
  // The published types lack this option.
  const unguarded: object = { maxExtglobRecursion: false };
  return picomatch.parse(glob).output !== picomatch.parse(glob, unguarded).output;
}

/** Picomatch reads `{1..12}` as the characters 1 to 1, and 2. */
const LONG_RANGE = /\{(?:\w{2,}\.\.\w+|\w\.\.\w{2,})\}/;

function limitOfGroups(glob: string): string | undefined {
  if (LONG_RANGE.test(glob)) return "a range with an end of several characters";
  if (!glob.includes("(")) return undefined;
  if (hasMore(glob, "(", MOST_GROUPS)) return `over ${MOST_GROUPS} groups in parentheses`;
  if (glob.length > LONGEST_PATH) return "parentheses and over 4,096 characters";
  return hasSlowRepeat(glob) ? "a repeated group that holds another repeat, or choices that overlap" : undefined;
}

/** The glob's choices, each as a glob of its own, or the limit that it is past. */
export function expandWithinLimits(glob: string): { globs: string[] } | { limit: string } {
  if (!/[{(]/.test(glob)) return { globs: [glob] };
  if (hasMore(glob, "{", MOST_BRACES)) return { limit: `over ${MOST_BRACES} pairs of braces` };
  const globs = expandChoices(glob, MOST_CHOICES);
  if (!globs) return { limit: "over 1,024 ways to choose in its braces" };
  for (const one of globs) {
    const limit = limitOfGroups(one);
    if (limit) return { limit };
  }
  return { globs };
}

export function isPastLimit(glob: string): boolean {
  return "limit" in expandWithinLimits(glob);
}

/** A glob that covers at least as much: `**` stands for the names from its first wildcard to its last brace or group. */
export function widened(glob: string): string {
  const names = glob.split("/");
  const first = names.findIndex((name) => /[*?{}()]/.test(name));
  const last = names.findLastIndex((name) => /[{}()]/.test(name));
  return [...names.slice(0, first), "**", ...names.slice(last + 1)].join("/");
}

/** For each glob that is past a limit: which limit, how the glob is read meanwhile, and the fix. */
export function globLimitCauses(globs: readonly string[]): string[] {
  return globs.flatMap((glob) => {
    const bare = glob.replace(/^!/, "");
    const expanded = expandWithinLimits(bare);
    if (!("limit" in expanded)) return [];
    const quoted = (text: string): string => `\`${printable(clip(text, 80))}\``;
    const reading = bare === glob ? `covers all of ${quoted(widened(bare))}` : "takes nothing out";
    return `the glob ${quoted(glob)} has ${expanded.limit}, so it ${reading}. Write it as several simpler globs.`;
  });
}
