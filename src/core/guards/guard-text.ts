import type { Guard } from "./registry.ts";

interface GuardValue {
  kind: string;
  value: string | readonly string[];
}

/** A guard's pattern or command as it was typed, or its acts with commas between them. */
export function guardValueText({ value }: Pick<GuardValue, "value">): string {
  return [value].flat().join(",");
}

/** Matches a pattern written by `promote`, and captures the escaped line of code before its lookarounds. */
const KEPT_CODE = /^\^\[ \\t\]\*((?:\\s[*+]|\\u\w{4}|\\\W|\["'\]|[^\\^$.*+?()[\]{}|])+)(?:\\b)?\(\?<?[!=]/;

/** The test or line that a pattern from `promote` keeps, as in `test("a")`. Undefined for any other guard. */
export function keptCodeOf({ kind, value }: GuardValue): string | undefined {
  const code = kind === "require-text" ? KEPT_CODE.exec(String(value))?.[1] : undefined;
  const spellings: Record<string, string> = { "\\s*": "", "\\s+": " ", "[\"']": '"' };
  const text = code?.replace(
    /\\s[*+]|\["'\]|\\u(\w{4})|\\\W/g,
    (token, hex?: string) => spellings[token] ?? (hex ? String.fromCharCode(Number.parseInt(hex, 16)) : token.slice(1)),
  );
  return text && `${text}${text.split("(").length > text.split(")").length ? ")" : ""}`;
}

/** A guard's value for a reader: a kept test by its name, as in `keeps test("a")`, and anything else as it was typed. */
export function guardSummary(guard: GuardValue): string {
  const code = keptCodeOf(guard);
  return code ? `keeps ${code}` : guardValueText(guard);
}

/** What sets a guard apart from the default, as in "in test/a.ts" and "only warns". */
export function guardNotes(guard: Pick<Guard, "level" | "exceptions"> & { in?: string[] | null }): string[] {
  return [
    guard.in && `in ${guard.in.join(", ")}`,
    guard.level === "warn" && "only warns",
    guard.exceptions && "takes exceptions",
  ].filter((note) => typeof note === "string");
}

/** One guard on one line. A kept test is shown by name, unless `isExact`. */
export function guardText(guard: Guard, isExact = false): string {
  const notes = guardNotes(guard);
  return `${guard.kind}: ${isExact ? guardValueText(guard) : guardSummary(guard)}${notes.length > 0 ? `  (${notes.join("; ")})` : ""}`;
}

/** Where an exception applies: its path and line, and the commit whose message has it. */
export function exceptionPlace({ path, line, commit }: { path: string; line?: number; commit?: string }): string {
  return `${path}${line === undefined ? "" : `:${line}`}${commit ? ` in commit ${commit.slice(0, 12)}` : ""}`;
}
