import type { Problem } from "../../lib/base/result.ts";
import { finishesWithin } from "../../lib/base/runaway.ts";
import { clip } from "../../lib/base/text.ts";
import { lineOfField, type ParsedDocument } from "../../lib/formats/markdown/front-matter.ts";
import { patternDoubt } from "./patterns/pattern.ts";
import { tokensOf } from "./patterns/pattern-dialects.ts";
import { GUARD_KINDS, type Guard, kindOfGuard } from "./registry.ts";

/** A fault of one guard. Its rule still opens, and its other guards still bind. */
export interface GuardProblem {
  cause: string;
  /** 0.1.0 let it land, so it is an error only for the change that adds it. */
  wasAllowed?: true;
}

const PATIENCE_MS = 2000;

/** A setting that means nothing for any kind of its item, and so would be ignored in silence. */
export function idleSetting(document: ParsedDocument): Problem | undefined {
  for (const item of [document.fields.enforce ?? []].flat()) {
    const settings = new Map(Object.entries(item).map(([key, value]) => [key.toLowerCase().replace("_", "-"), value]));
    const kinds = GUARD_KINDS.filter(({ key }) => settings.has(key));
    const problem = (key: string, why: string): Problem => ({
      cause: `"${key}" means nothing beside "${kinds[0]?.key}": ${why}. Take it out.`,
      line: lineOfField(document, ["enforce", key]),
    });
    const sample = ["catches", "spares"].find((key) => settings.has(key));
    if (sample && !kinds.some(({ refuses }) => refuses))
      return problem(sample, "only a pattern can be tried on a sample");
    if (settings.has("in") && kinds.length > 0 && kinds.every(({ ignoresPaths }) => ignoresPaths))
      return problem("in", "a command is refused wherever it runs");
    if (/^(?:true|yes|on)$/i.test(String(settings.get("exceptions"))) && !kinds.some(({ judge }) => judge))
      return problem("exceptions", "only a file or a line can be excused");
  }
  return undefined;
}

/** The patterns of one item share its samples, so it is enough that one of them catches each. */
function failedSamples(guards: readonly Guard[]): string[] {
  const refuses = (sample: string): boolean =>
    guards.some((guard) => kindOfGuard(guard).refuses?.(guard.value, sample));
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

/** Text that is copied from a web page has no-break spaces, and code has none. */
function noBreakSpaceDoubt({ kind, value }: Guard): string | undefined {
  if (!kind.startsWith("forbid-") || typeof value !== "string") return undefined;
  const { tokens } = tokensOf(value);
  return tokens.includes("\u00a0") && tokens.some((token) => /^\w$/.test(token))
    ? `its pattern ${value} has a no-break space. Type a plain one. If you mean it, write \\xa0.`
    : undefined;
}

function problemsOf(guard: Guard): GuardProblem[] {
  const slow = kindOfGuard(guard).findProblem?.(guard.value);
  if (slow) return [{ cause: slow }];
  const doubt = (guard.kind === "forbid-text" && patternDoubt(guard.value)) || noBreakSpaceDoubt(guard);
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
