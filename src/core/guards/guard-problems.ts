import { finishesWithin } from "../../lib/base/runaway.ts";
import { clip } from "../../lib/base/text.ts";
import { patternDoubt } from "./patterns/pattern.ts";
import { tokensOf } from "./patterns/pattern-dialects.ts";
import { type Guard, kindOfGuard } from "./registry.ts";

/** A problem with one guard. Its rule still loads, and the rule's other guards still apply. */
export interface GuardProblem {
  cause: string;
  /** A rule that 0.1.0 stored may have this fault, so it is an error only for the change that adds it. */
  wasAllowed?: true;
}

const PATIENCE_MS = 2000;

/** Tries guards on their samples. The patterns of one item share its samples, so any one of them may catch each. */
function failedSamples(guards: readonly Guard[]): string[] {
  const refuses = (sample: string): boolean =>
    guards.some((guard) => kindOfGuard(guard).refuses?.(guard.value, sample, guard));
  const { catches = [], spares = [] } = guards[0] ?? {};
  const name = guards.map(({ kind, value }) => `${kind} ${String(value).trim()}`).join(", ");
  const quoted = (sample: string): string => JSON.stringify(clip(sample, 200));
  let failed = [`${name} takes too long on its samples. Avoid a repeat inside a repeat.`];
  finishesWithin(PATIENCE_MS, () => {
    failed = [
      ...catches
        .filter((one) => !refuses(one))
        .map((one) => `${name} accepts ${quoted(one)}, which is under "catches".`),
      ...spares.filter(refuses).map((one) => `${name} refuses ${quoted(one)}, which is under "spares".`),
    ];
  });
  return failed;
}

/** Finds a no-break space in a pattern. Text copied from a web page has them, but code doesn't. */
function noBreakSpaceDoubt(pattern: string): string | undefined {
  const { tokens } = tokensOf(pattern);
  return tokens.includes("\u00a0") && tokens.some((token) => /^\w$/.test(token))
    ? `its pattern ${pattern} has a no-break space. Type a plain one. If you mean it, write \\xa0.`
    : undefined;
}

function problemsOf(guard: Guard): GuardProblem[] {
  const { findProblem, pattern, keepsText } = kindOfGuard(guard);
  const slow = findProblem?.(guard.value);
  if (slow) return [{ cause: slow }];
  if (!pattern || keepsText) return [];
  const source = String(guard.value);
  // Only line patterns are checked here. For the others, the schema or `findProblem` already reports a doubt.
  const doubt = (pattern === "line" && patternDoubt(source)) || noBreakSpaceDoubt(source);
  return doubt ? [{ cause: doubt, wasAllowed: true }] : [];
}

/** The faults that are too costly to look for whenever a rule is read, or that must not stop it from being read. */
export function guardProblems(guards: readonly Guard[]): GuardProblem[] {
  const bySamples = new Map<string, Guard[]>();
  for (const guard of guards.filter((one) => (one.catches || one.spares) && kindOfGuard(one).refuses)) {
    const key = JSON.stringify([guard.catches, guard.spares]);
    bySamples.set(key, [...(bySamples.get(key) ?? []), guard]);
  }
  return [...guards.flatMap(problemsOf), ...[...bySamples.values()].flatMap(failedSamples).map((cause) => ({ cause }))];
}
