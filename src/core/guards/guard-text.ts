import { type Guard, kindNamed } from "./registry.ts";

interface GuardValue {
  kind: string;
  value: string | readonly string[];
}

/** A guard's pattern or command as it was typed, or its acts with commas between them. */
export function guardValueText({ value }: Pick<GuardValue, "value">): string {
  return [value].flat().join(",");
}

/** A guard's value for a reader, as in "the fix 1a2b3c4d". A pattern or a command is as it was typed. */
export function guardSummary(guard: GuardValue): string {
  return kindNamed(guard.kind)?.summary?.(String(guard.value)) ?? guardValueText(guard);
}

/** What sets a guard apart from the default, as in "in test/a.ts" and "only warns". */
export function guardNotes(
  guard: Pick<Guard, "level" | "exceptions"> & { kind: string; in?: string[] | null },
): string[] {
  return [
    guard.in && `in ${guard.in.join(", ")}`,
    (guard.level === "warn" || kindNamed(guard.kind)?.keepsFix) && "only warns",
    guard.exceptions && "takes exceptions",
  ].filter((note) => typeof note === "string");
}

/** One guard on one line. With `isExact`, its value is as `--remove-guard` takes it. */
export function guardText(guard: Guard, isExact = false): string {
  const notes = guardNotes(guard);
  return `${guard.kind}: ${isExact ? guardValueText(guard) : guardSummary(guard)}${notes.length > 0 ? `  (${notes.join("; ")})` : ""}`;
}

/** Where an exception applies: its path and line, and the commit whose message has it. */
export function exceptionPlace({ path, line, commit }: { path: string; line?: number; commit?: string }): string {
  return `${path}${line === undefined ? "" : `:${line}`}${commit ? ` in commit ${commit.slice(0, 12)}` : ""}`;
}
