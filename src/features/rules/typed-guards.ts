import { camelCaseKey, GUARD_KINDS, type Guard, ignoresPaths, kindOfGuard } from "../../core/guards/registry.ts";
import type { GuardSettings } from "../../core/guards/settings.ts";
import { usageError } from "../../lib/base/errors.ts";
import { unique } from "../../lib/base/text.ts";
import type { WritableValue } from "../../lib/formats/yaml/write-yaml.ts";

/** What `withGuardOptions` parses. Each kind of guard with a flag adds a list under its flag's name, such as `forbidText`. */
export type GuardOptions = GuardSettings;

/** One item of `enforce`, ready to write. */
export type GuardItem = Record<string, WritableValue>;

/** A guard as its flag gives it. */
export interface TypedGuard {
  kind: Guard["kind"];
  value: string | string[];
}

/** The guards that the flags name, except those in `present`. All values of a kind with choices form one guard. */
export function typedGuardsOf(options: GuardOptions, present: readonly Guard[] = []): TypedGuard[] {
  return GUARD_KINDS.flatMap(({ key, flag, choices }): TypedGuard[] => {
    const typed = (flag && (options as Record<string, string[]>)[camelCaseKey(key)]) ?? [];
    const known = present.flatMap(({ kind, value }): unknown => (kind === key ? value : []));
    const values = unique(typed).filter((one) => !known.includes(one));
    return choices && values.length > 0
      ? [{ kind: key, value: values }]
      : values.map((value) => ({ kind: key, value }));
  });
}

/** An exception excuses a file or a line, so it needs a guard that judges files. */
export function takesExceptions(guard: Pick<Guard, "kind">): boolean {
  return kindOfGuard(guard).judge !== undefined;
}

/** If none of a rule's guards allows exceptions, new ones don't either, unless `--exceptions` is given. */
export function allowsNoExceptions(guards: readonly Pick<Guard, "kind" | "exceptions">[]): boolean {
  const excusable = guards.filter(takesExceptions);
  return excusable.length > 0 && !excusable.some(({ exceptions }) => exceptions);
}

export function takesSamples(guard: Pick<Guard, "kind">): boolean {
  return kindOfGuard(guard).refuses !== undefined;
}

/** The guard settings, such as `--level`, that were given. */
export function typedSettingsOf({ in: globs, level, exceptions, catches, spares }: GuardOptions): GuardSettings {
  const all = { in: globs, level, exceptions, catches, spares };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}

/** Refuses a setting that would apply to none of the guards, or a sample that could be meant for several. */
export function requireGuardsFor(settings: GuardSettings, guards: readonly Pick<Guard, "kind">[]): void {
  const [first] = Object.keys(settings).filter((key) => key !== "exceptions" || settings.exceptions);
  if (first && guards.length === 0)
    throw usageError(`--${first} is a setting of a guard. Give the guard too, such as --forbid-text PATTERN.`);
  if (settings.exceptions && !guards.some(takesExceptions))
    throw usageError("Only a guard on files or lines can take exceptions. Leave --exceptions out.");
  if (settings.in?.some(Boolean) && guards.every(ignoresPaths))
    throw usageError("A command is refused wherever it runs. Leave --in out.");
  const sample = ["catches", "spares"].find((key) => key in settings);
  const patterns = guards.filter(takesSamples).length;
  if (sample && patterns !== 1)
    throw usageError(
      patterns === 0
        ? `--${sample} is a sample for a pattern. Give one too, such as --forbid-text PATTERN.`
        : `--${sample} is a sample for one pattern, and ${patterns} are given. Give one now, and add the next with rule edit.`,
    );
}

/**
 * The items of `enforce` that the flags ask for, less the guards in `present`. A setting goes to every guard of the
 * command that can take it, and a guard takes exceptions unless `--no-exceptions` is given.
 */
export function guardItemsOf(options: GuardOptions, present: readonly Guard[] = []): GuardItem[] {
  requireGuardsFor(typedSettingsOf(options), typedGuardsOf(options));
  const { in: globs, level, exceptions = true, catches, spares } = options;
  return typedGuardsOf(options, present).map((guard) => ({
    [guard.kind]: guard.value,
    ...(globs && !ignoresPaths(guard) && { in: globs }),
    ...(level === "warn" && { level }),
    ...(exceptions && takesExceptions(guard) && { exceptions }),
    ...(catches && takesSamples(guard) && { catches }),
    ...(spares && takesSamples(guard) && { spares }),
  }));
}
