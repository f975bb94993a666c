import type { Breach, BreachContext, BreachWords, FileChange, GuardKind, GuardTools } from "../guard-kind.ts";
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

/** The matching lines that are new in one file. Up to `count` of them may have moved here from another file. */
interface GainedLines {
  texts: string[];
  count: number;
}

/** The matching lines gained by each file that the guard applies to, before or after this change. */
function gainedLines(expression: RegExp, files: readonly FileChange[], tools: GuardTools): GainedLines[] {
  const changes = [...files, ...tools.newlyReached()].map((file) => {
    const now = locateMatches(searchVersion(expression, file.text, file.path, tools));
    return searchEarlier(expression, file, tools)
      .map(locateMatches)
      .map((before) => ({ come: surplus(now, before, now.length), gone: surplus(before, now, before.length) }));
  });
  const arrivals = new Set(changes.flat().flatMap(({ come }) => come.map(({ text }) => text)));
  // A line that replaces another is not a gain, unless the replaced one moved to another file.
  return changes.map((versions) =>
    versions
      .map(({ come, gone }) => ({
        texts: come.map(({ text }) => text),
        count: come.length - gone.filter(({ text }) => !arrivals.has(text)).length,
      }))
      // A branch that is behind has not replaced the target's newer lines.
      .reduce((a, b) => (b.count >= a.count ? b : a)),
  );
}

function fallingMatches(pattern: string, files: readonly FileChange[], tools: GuardTools): Breach[] {
  const expression = compilePattern(pattern, WHOLE_FILE);
  let gained: GainedLines[] | undefined;
  // Each line that another file gains accounts for one lost line with the same text.
  const isLost = ({ text }: FileMatch): boolean => {
    gained ??= gainedLines(expression, files, tools);
    const taker = gained.find(({ texts, count }) => count > 0 && texts.includes(text));
    if (!taker) return true;
    taker.texts.splice(taker.texts.indexOf(text), 1);
    taker.count--;
    return false;
  };
  return files.flatMap((file): Breach[] => {
    // Compare with the earlier version that has the fewest matches: a branch that is behind has not removed newer ones.
    const [before] = file.earlier
      .toReversed()
      .map((version) => searchVersion(expression, version, file.path, tools))
      .sort((a, b) => a.found.length - b.found.length);
    if (!before?.found.length) return [];
    const { path, act, text } = file.renamedTo ?? file;
    const now = searchVersion(expression, text, path, tools);
    const fall = before.found.length - now.found.length;
    const lost = fall > 0 ? surplus(locateMatches(before), locateMatches(now), fall).find(isLost) : undefined;
    const how = act === "delete" ? "file-removed" : "match-removed";
    const isLast = now.found.length === 0;
    if (lost) return [{ how, path, quoted: lost.text, movedFrom: file.renamedTo && file.path, isLast }];
    if (!file.renamedTo || tools.reaches(path, "now") || tools.reaches(path, "afterwards")) return [];
    const away = locateMatches(now).find(isLost);
    return away ? [{ how: "moved-away", path: file.path, movedTo: path, quoted: away.text, isLast: true }] : [];
  });
}

function words({ how, quoted, movedTo, isCommitted }: BreachContext): BreachWords {
  if (how === "no-match")
    return {
      says: `requires text that none of its files has: ${quoted}`,
      advice: "The guard keeps nothing. Put the text back, or correct its pattern or its paths.",
      fix: "edit",
    };
  if (how === "last-match")
    return {
      says: `now keeps nothing in this file, since the exception lets its last match go: ${quoted}`,
      advice:
        "Unless another of its files has a match, the guard keeps nothing. Point it at what replaces the text, or remove it.",
    };
  if (how === "file-removed") return { says: `requires this file, which holds: ${quoted}`, fix: "restore" };
  if (how === "moved-away")
    return {
      says: `requires text in this file, and would not reach it at ${movedTo}.`,
      advice: `Add the new path to the guard's "in", or else to the rule's "paths", in this same change.`,
      fix: "edit",
    };
  return {
    says: `requires text that this file loses: ${quoted}`,
    advice: `Put it back, and ${isCommitted ? "commit" : "stage"} the file again.`,
    fix: "edit",
  };
}

export const requireText: GuardKind<"require-text", string> = {
  key: "require-text",
  schema: patternsSchema("require-text", WHOLE_FILE),
  pattern: "file",
  flag: { argument: "pattern", help: "have git refuse a file that loses a match" },
  reads: "files",
  keepsText: true,
  findProblem: backtrackingProblem,
  refuses: (pattern, sample) => !hasMatch(pattern, sample),
  judge: fallingMatches,
  atom: (pattern, where) => ({
    kind: "must-not",
    text: `Must not remove text that matches \`${pattern}\`${where}; git refuses it.`,
  }),
  words,
};
