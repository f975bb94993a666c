import { ALLOW_MARK } from "../../../lib/base/allow-mark.ts";
import type { Breach, FileChange, GuardKind, GuardTools } from "../guard-kind.ts";
import {
  backtrackingProblem,
  type FileMatch,
  hasMatch,
  locateMatches,
  searchEarlier,
  searchVersion,
  surplus,
  WHOLE_FILE,
} from "../matches.ts";
import { compilePattern, patternsSchema } from "../patterns/pattern.ts";

function risingMatches(pattern: string, files: readonly FileChange[], tools: GuardTools): Breach[] {
  const expression = compilePattern(pattern, WHOLE_FILE);
  const excused = (matches: FileMatch[], wanted: boolean): FileMatch[] =>
    matches.filter(({ first }) => tools.isExcused(first) === wanted);
  return files.flatMap((file) => {
    const { path, text } = file;
    const searched = searchVersion(expression, text, path, tools);
    if (searched.found.length === 0) return [];
    const most = searchEarlier(expression, file, tools).reduce((a, b) => (b.found.length > a.found.length ? b : a));
    if (searched.found.length <= most.found.length && !searched.text.includes(ALLOW_MARK)) return [];
    const [now, before] = [locateMatches(searched), locateMatches(most)];
    const gained = (wanted: boolean, limit: number): FileMatch[] => {
      const [is, was] = [excused(now, wanted), excused(before, wanted)];
      return surplus(is, was, Math.min(limit, is.length - was.length));
    };
    // Report a match that gains an exception, so the exception is recorded. One that loses it is still an old match.
    return [...gained(false, now.length - before.length), ...gained(true, now.length)].map(
      ({ first, text: quoted }): Breach => ({ how: "match", path, ...first, quoted }),
    );
  });
}

export const forbidMatch: GuardKind<"forbid-match", string> = {
  key: "forbid-match",
  schema: patternsSchema("forbid-match", WHOLE_FILE),
  pattern: "file",
  flag: { argument: "pattern", help: "have git refuse a file that gains a match, which may span lines" },
  reads: "files",
  goesWithFiles: true,
  findProblem: backtrackingProblem,
  refuses: hasMatch,
  judge: risingMatches,
  atom: (pattern, where) => ({
    kind: "must-not",
    text: `Must not add text that matches \`${pattern}\`${where}; git refuses it.`,
  }),
  words: ({ quoted, isCommitted }) => ({
    says: `forbids this: ${quoted}`,
    advice: `Take it out, and ${isCommitted ? "commit" : "stage"} the file again.`,
    fix: "edit",
  }),
};
