import { unique } from "../../base/text.ts";

function refPatternsOfBranch(glob: string): string[] {
  const [, start = "", rest = ""] = /^([\w./-]*)(.*)$/s.exec(glob) ?? [];
  if (rest === "") return [start];
  // A glob may make its last plain character optional, as "release/**" does with the slash.
  const sure = rest.startsWith("*") && !start.endsWith("/") ? start : start.slice(0, -1);
  return [`${sure}*`, `${sure}*/**`];
}

/** `for-each-ref` patterns that match at least these branches, local and remote, plus each remote's HEAD. */
export function refPatternsOf(branchGlobs: readonly string[]): string[] {
  const names = unique(branchGlobs.flatMap(refPatternsOfBranch));
  return ["refs/remotes/**/HEAD", ...names.flatMap((name) => [`refs/heads/${name}`, `refs/remotes/*/${name}`])];
}

/** As in `for-each-ref`, a pattern with no star also matches the refs below it. */
function sourceOf(refPattern: string): string {
  const wildcards: Record<string, string> = { "**/": "(?:[^:]*/)?", "**": "[^:]*", "*": "[^:/]*", ".": "\\." };
  const source = refPattern.replace(/\*\*\/|\*\*?|\./g, (sign) => wildcards[sign] ?? sign);
  return refPattern.includes("*") ? source : `${source}(?:/[^:]*)?`;
}

/** The lines of `Branches.listing` that `for-each-ref` would print for these patterns from `refPatternsOf`. */
export function tipsAmong(listing: readonly string[], refPatterns: readonly string[]): string[] {
  const wanted = new RegExp(`^\\*?(?:${refPatterns.map(sourceOf).join("|")}):`);
  return listing.filter((line) => wanted.test(line));
}
