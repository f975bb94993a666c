import { splitList } from "../values.ts";

const IN_QUOTES = /^(!?)[“”„‘’`"']([^“”„‘’`"']+)[“”‘’`"']$/;
const QUOTES_APART = /(?<=[”’])[\s,]+(?=!?[“„‘])/;
/** The end of a glob, which no name with a space in it goes on from. */
const PLAIN_END = /(?:\*\*|\/\*?|\*\.\w+|\})$/;

/** The parts between spaces, commas and semicolons, which may be several globs or one name. Braces stay whole. */
export function partsOfGlob(glob: string): string[] {
  return splitList(glob).flatMap((part) => part.match(/(?:\{[^{}]*\}|[^\s;])+/g) ?? []);
}

function globsIn(typed: string): string[] {
  if (!/[\s,;“”„‘’`"'\\]/.test(typed)) return [typed];
  const quoted = typed.split(QUOTES_APART);
  if (quoted.length > 1) return quoted.flatMap(globsIn);
  if (IN_QUOTES.test(typed)) return globsIn(typed.replace(IN_QUOTES, "$1$2"));
  const parts = partsOfGlob(typed);
  const startsAnother = (part: string, at: number): boolean =>
    at === 0 || /^(?:!.|\*\*\/)/.test(part) || PLAIN_END.test(parts[at - 1] ?? "");
  if (parts.length > 1 && parts.every(startsAnother)) return parts.flatMap(globsIn);
  // A path from Windows has backslashes, and no slash.
  return [/\\[\w*]/.test(typed) && !typed.includes("/") ? typed.replaceAll("\\", "/") : typed];
}

/** Globs as they were meant: without quotes that YAML did not take off, and one an item where they plainly are several. */
export function tidyGlobs(typed: readonly string[]): string[] {
  return typed.flatMap(globsIn);
}

export function leavesFolder(glob: string): boolean {
  return /(?:^|\/)\.\.(?:\/|$)/.test(glob);
}
