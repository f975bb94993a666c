import type { GuardKind } from "./guard-kind.ts";
import { forbid } from "./kinds/forbid.ts";
import { forbidCommand } from "./kinds/forbid-command.ts";
import { forbidMatch } from "./kinds/forbid-match.ts";
import { forbidText } from "./kinds/forbid-text.ts";
import { keepFix } from "./kinds/keep-fix.ts";
import { keepTest } from "./kinds/keep-test.ts";
import { requireText } from "./kinds/require-text.ts";
import { verify } from "./kinds/verify.ts";
import type { GuardSettings } from "./settings.ts";

/** A rule's guards are served and judged in this order. */
export const GUARD_KINDS = [
  forbid,
  forbidText,
  forbidMatch,
  requireText,
  keepTest,
  keepFix,
  verify,
  forbidCommand,
] as const;

type GuardOf<Kind> = Kind extends GuardKind<infer Key, infer Value> ? { kind: Key; value: Value } : never;

/** One item under a rule's `enforce`. */
export type Guard = GuardOf<(typeof GUARD_KINDS)[number]> & GuardSettings;

export type AnyGuardKind = GuardKind<Guard["kind"], Guard["value"]>;

const KINDS_BY_KEY = new Map<string, AnyGuardKind>(GUARD_KINDS.map((kind) => [kind.key, kind as AnyGuardKind]));

export const GUARD_KEYS: readonly string[] = [...KINDS_BY_KEY.keys()];

export function kindNamed(key: string): AnyGuardKind | undefined {
  return KINDS_BY_KEY.get(key);
}

export function kindOfGuard({ kind }: Pick<Guard, "kind">): AnyGuardKind {
  return kindNamed(kind) as AnyGuardKind;
}

/** A guard on an agent's commands is about no file, so neither `in` nor the rule's `paths` limit it. */
export function ignoresPaths(guard: Pick<Guard, "kind">): boolean {
  return kindOfGuard(guard).judgeCommand !== undefined;
}

/** Whether the guard's value is a shell command that must pass. */
export function runsCommand(guard: Pick<Guard, "kind">): boolean {
  return kindOfGuard(guard).runsCommand === true;
}

export function runsTest(guard: Pick<Guard, "kind">): boolean {
  return kindOfGuard(guard).runsTest === true;
}

export function keepsFix(guard: Pick<Guard, "kind">): boolean {
  return kindOfGuard(guard).keepsFix === true;
}

/** A kept test or fix is read from history and followed through renames, so its rule's paths may go out of date. */
export function isReadFromHistory(guard: Pick<Guard, "kind">): boolean {
  return runsTest(guard) || keepsFix(guard);
}

export function canRefuse(guard: Pick<Guard, "kind" | "level">): boolean {
  return guard.level !== "warn" && !keepsFix(guard);
}

/** Whether the guard objects to text that files lose. */
export function keepsText(guard: Pick<Guard, "kind">): boolean {
  return kindOfGuard(guard).keepsText === true;
}

/** A kind's name in JSON and among a command's options, such as `forbidText`. */
export function camelCaseKey(key: string): string {
  return key.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
}
