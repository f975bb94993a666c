import { splitList } from "../values.ts";

const IN_QUOTES = /^(!?)[“”„‘’`"']([^“”„‘’`"']+)[“”‘’`"']$/;
const QUOTES_APART = /(?<=[”’])[\s,]+(?=!?[“„‘])/;
/** Matches an ending that shows a glob is complete, so that a space after it starts another glob. */
const PLAIN_END = /(?:\*\*|\/\*?|\*\.\w+|\})$/;

/** Splits at spaces, commas and semicolons outside braces. The parts may be several globs, or one name. */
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

/** Cleans up typed globs: strips leftover quotes, and splits an item that clearly holds several globs. */
export function tidyGlobs(typed: readonly string[]): string[] {
  return typed.flatMap(globsIn);
}

export function leavesFolder(glob: string): boolean {
  return /(?:^|\/)\.\.(?:\/|$)/.test(glob);
}
