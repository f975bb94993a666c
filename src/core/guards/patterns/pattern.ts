import * as z from "zod/mini";
import { LIMITS } from "../../../lib/base/limits.ts";
import { finishesWithin } from "../../../lib/base/runaway.ts";
import { textsSchema } from "../guard-kind.ts";
import { translatePattern } from "./pattern-dialects.ts";
import { patternFault, syntaxAdvice } from "./pattern-faults.ts";

export interface PatternOptions {
  /** The pattern is tried on a whole file and not line by line, so it gets the flags g and m. */
  wholeFile?: boolean;
}

function compileTranslated(pattern: string, wholeFile: boolean): RegExp {
  if (pattern.length > LIMITS.patternLength)
    throw new SyntaxError(`It has over ${LIMITS.patternLength} characters, so make a list of shorter ones`);
  const { source, flags } = translatePattern(pattern, wholeFile);
  return new RegExp(source, flags);
}

/** JavaScript's regular expressions, and the spellings in docs/reference/patterns.md. Throws a SyntaxError. */
export function compilePattern(pattern: string, { wholeFile = false }: PatternOptions = {}): RegExp {
  try {
    return compileTranslated(pattern, wholeFile);
  } catch (error) {
    if (wholeFile) throw error;
    // 0.1.0 read a misspelt \p{…} as letters and had no limit on length, and a rule that landed so must still open.
    return pattern.startsWith("(?i)") ? new RegExp(pattern.slice(4), "i") : new RegExp(pattern);
  }
}

/** Why a pattern is unlikely to do what was meant, with the fix. */
export function patternDoubt(pattern: string, { wholeFile = false }: PatternOptions = {}): string | undefined {
  const name = `its pattern ${pattern.trim().replaceAll("\n", "\\n")}`;
  try {
    compileTranslated(pattern, wholeFile);
  } catch (error) {
    return `${name} can't be read. ${(error as Error).message}`;
  }
  const fault = patternFault(pattern, wholeFile);
  return fault && `${name} ${fault}`;
}

function patternProblem(key: string, pattern: string, options: PatternOptions): string | undefined {
  // In double quotes, YAML turns \b into a backspace, and the pattern would silently match nothing.
  if (/[\b\f\0]/.test(pattern)) return "put the pattern in single quotes: double ones change its backslashes.";
  if (/^\/.+\/(?:i|g|gi|ig|gm|im|gim)$/.test(pattern))
    return "write the pattern without slashes and flags. To ignore case, start it with (?i).";
  try {
    const expression = compilePattern(pattern, options);
    // The engine finds that a pattern is too large for it only when that is first used.
    if (pattern.length > LIMITS.patternLength) finishesWithin(1000, () => expression.test(""));
  } catch (error) {
    if (pattern.length > LIMITS.patternLength)
      return `"${key}" has a pattern of over ${LIMITS.patternLength} characters. Make a list of shorter ones.`;
    return `"${key}" is no pattern. ${(error as Error).message}. ${syntaxAdvice(pattern)}`;
  }
  // A doubtful line pattern may be stored by 0.1.0 and must still load, so `guardProblems` reports it instead.
  return options.wholeFile ? patternDoubt(pattern, options) : undefined;
}

/** Reads one pattern, or a list of them, each as it was typed. */
export function patternsSchema(key: string, options: PatternOptions = {}): z.ZodMiniType<string[]> {
  const problem = (pattern: unknown): string | undefined => patternProblem(key, String(pattern), options);
  const usable = z.string().check(z.refine((pattern) => !problem(pattern), { error: ({ input }) => problem(input) }));
  return z.pipe(textsSchema(key), z.array(usable));
}

/** Whether a pattern such as `(a+)+$` backtracks exponentially, tested on short runs of its own characters. */
export function backtracksBadly(pattern: string): boolean {
  const expression = compilePattern(pattern);
  const start = /^\^?([\w ]*)/.exec(pattern)?.[1] ?? "";
  const runs = [...new Set(`a1 ${pattern}`)].map((character) => `${start}${character.repeat(48)}\0`);
  return !finishesWithin(1000, () => {
    for (const run of runs) expression.test(run);
  });
}
