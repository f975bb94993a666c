import { reasonOnLine } from "../../../lib/base/allow-mark.ts";
import { finishesWithin } from "../../../lib/base/runaway.ts";
import type { Breach, FileChange, GuardTools } from "../../guards/guard-kind.ts";
import { type Guard, keepsText, kindOfGuard } from "../../guards/registry.ts";
import { hasLongLine, searchInWindows, searchText, spansWindows } from "../../guards/search-text.ts";
import { findCarriedFiles } from "./carried-files.ts";
import type { AgentDocument } from "./document.ts";
import { guardReaches } from "./reach.ts";
import { reachAmong } from "./reached-files.ts";

export interface RuleGuard {
  rule: AgentDocument;
  guard: Guard;
}

/**
 * A breach with its rule and guard. `movedRule` is set if it lies at the location that the change moves the guard to.
 */
export type Violation = Breach & RuleGuard & { movedRule?: AgentDocument };

/** A search that was abandoned or never started. Only the limit "time" is the pattern's fault. */
export interface StoppedSearch extends RuleGuard {
  path: string;
  line?: number;
  limit: "time" | "line-length" | "file-size";
}

export interface Violations {
  /** Includes violations that an exception excuses. */
  violations: Violation[];
  stopped: StoppedSearch[];
}

interface GuardJob extends RuleGuard {
  files: FileChange[];
  carried: Map<FileChange, AgentDocument>;
  /** The texts on which the search timed out, and how to handle each on the retry. */
  slowTexts?: Map<string, "windows" | "skipped">;
}

const PATIENCE_MS = 2000;

/** The time limit grows with the size of the change, so that only a slow pattern can exceed it. */
function patienceFor(files: readonly FileChange[]): number {
  const size = files.reduce((sum, { text, earlier }) => sum + (text?.length ?? 0) + (earlier[0]?.length ?? 0), 0);
  return PATIENCE_MS + Math.ceil(size / 200);
}

/**
 * Whether a text that the guard needs was truncated. A truncated earlier text matters only to a guard that keeps text;
 * the others just see more lines as new.
 */
function isTooLarge(guard: Guard, { cutOff, renamedTo }: FileChange): boolean {
  if (!kindOfGuard(guard).reads) return false;
  return Boolean(cutOff?.text || (keepsText(guard) && (cutOff?.earlier || renamedTo?.cutOff?.text)));
}

/**
 * The later rules that may replace `rule`: itself, or any new rule, which may be a rename. Other old rules may be
 * laxer.
 */
export function successorsOf(
  rule: AgentDocument,
  earlier: readonly AgentDocument[],
  later: readonly AgentDocument[],
): AgentDocument[] {
  const old = new Set(earlier.map(({ path }) => path));
  return later.filter(({ path }) => path === rule.path || !old.has(path));
}

/** Whether one of the rules has a guard of this kind and pattern that reaches the path. */
export function keepsGuardOn(
  rules: readonly AgentDocument[],
  { kind, value }: Guard,
  path: string,
  ownFolders: readonly string[],
): boolean {
  return rules.some((rule) =>
    rule.guards.some((one) => one.kind === kind && one.value === value && guardReaches(rule, one, path, ownFolders)),
  );
}

function withMove(violation: Violation, carried: GuardJob["carried"]): Violation {
  const [file, movedRule] = [...carried].find(([{ path }]) => path === violation.path) ?? [];
  return file ? { ...violation, movedFrom: file.renamedFrom?.path, movedRule } : violation;
}

/**
 * Runs the rules' guards on the files. `rulesAfter` are the rules once the change has landed. If `files` are only part
 * of the change, `movedGuards` are the guards that the whole change moves.
 */
export function violationsOf(
  rules: readonly AgentDocument[],
  files: readonly FileChange[],
  ownFolders: readonly string[],
  rulesAfter: readonly AgentDocument[] = [],
  movedGuards: readonly Guard[] = [],
): Violations {
  const reachedBy = reachAmong(files, ownFolders);
  const jobOf = (rule: AgentDocument, guard: Guard): GuardJob => {
    const listSuccessors = (): AgentDocument[] => successorsOf(rule, rules, rulesAfter);
    const carried = findCarriedFiles({ rule, guard }, listSuccessors, reachedBy, movedGuards.includes(guard));
    return { rule, guard, files: [...reachedBy(rule, guard), ...carried.keys()], carried };
  };
  const jobs = rules
    .flatMap((rule) => rule.guards.map((guard) => jobOf(rule, guard)))
    .filter((job) => job.files.length > 0);
  const stopped: StoppedSearch[] = [];
  for (const job of files.some(({ cutOff }) => cutOff) ? jobs : []) {
    const { rule, guard } = job;
    for (const file of job.files)
      if (isTooLarge(guard, file)) stopped.push({ rule, guard, path: file.path, limit: "file-size" });
    job.files = job.files.filter((file) => !isTooLarge(guard, file));
  }
  const trying: { text: string; path: string; line?: number } = { text: "", path: "" };
  const judge = ({ rule, guard, files: reached, carried, slowTexts }: GuardJob): Violation[] => {
    let successors: AgentDocument[] | undefined;
    const tools: GuardTools = {
      search(expression, text, path, line) {
        trying.text = text;
        trying.path = path;
        trying.line = line;
        if (!slowTexts || !hasLongLine(text)) return searchText(expression, text);
        return slowTexts.get(text) === "skipped" ? [] : searchInWindows(expression, text);
      },
      isExcused: (line) => Boolean(guard.exceptions && reasonOnLine(rule, line)),
      reaches(path, when) {
        if (when === "now") return guardReaches(rule, guard, path, ownFolders);
        successors ??= successorsOf(rule, rules, rulesAfter);
        return keepsGuardOn(successors, guard, path, ownFolders);
      },
      newlyReached: () => files.filter(({ path }) => tools.reaches(path, "afterwards") && !tools.reaches(path, "now")),
    };
    return (kindOfGuard(guard).judge?.(guard.value, reached, tools) ?? []).map((one) =>
      withMove({ ...one, rule, guard }, carried),
    );
  };

  // Starting a timer costs a millisecond, so the guards share one. A guard is slow only if it used a whole timeout.
  const found: Violation[][] = [];
  const judgeRest = (): void => {
    for (const job of jobs.slice(found.length)) found.push(judge(job));
  };
  while (found.length < jobs.length) {
    const first = found.length;
    const job = finishesWithin(patienceFor(files), judgeRest) || found.length > first ? undefined : jobs[first];
    if (!job) continue;
    const { text, path, line } = trying;
    const isLong = hasLongLine(text) && job.slowTexts?.get(text) !== "skipped";
    const givesUp = !isLong || spansWindows(String(job.guard.value));
    if (givesUp || job.slowTexts)
      stopped.push({ rule: job.rule, guard: job.guard, path, line, limit: isLong ? "line-length" : "time" });
    if (givesUp) found.push([]);
    job.slowTexts = job.slowTexts?.set(text, "skipped") ?? new Map([[text, "windows"]]);
  }
  // A count of matches means nothing where one version of the file was not searched.
  const isUncounted = ({ guard, path, how }: Violation): boolean =>
    how !== "text" && stopped.some((one) => one.guard === guard && one.path === path);
  return { violations: found.flat().filter((violation) => !isUncounted(violation)), stopped };
}

/** A violation that its author excused. */
export interface GuardException {
  rule: AgentDocument;
  guard: Guard;
  /** "line" for a `ledgerline-allow` in the file, "message" for a `Ledger-Allow:` line. */
  source: "line" | "message";
  path: string;
  line?: number;
  reason: string;
  /** The commit whose message has the `Ledger-Allow:` line. */
  commit?: string;
}
