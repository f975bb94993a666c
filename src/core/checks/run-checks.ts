import type { Policy } from "../model/config/schema.ts";
import type { Change, TipState, WatchedFile } from "./change.ts";
import type { Finding } from "./finding.ts";
import { type AnyCheck, checksFor, isWatched, watchedGlobs } from "./registry.ts";

/** Under `mode: warn`, every error is a warning. */
export function inMode<T extends Finding>({ mode }: Policy, findings: T[]): T[] {
  return mode === "warn" ? findings.map((finding) => ({ ...finding, severity: "warning" })) : findings;
}

export function runCheck(check: AnyCheck, change: Change): Finding[] {
  const narrowed = {
    ...change,
    // A getter, since most checks never ask, and a thousand rules make a thousand globs.
    get files(): WatchedFile[] {
      const globs = watchedGlobs(change.policy, change.enforcement.rules, [check]);
      return change.files.filter(({ path }) => isWatched(globs, path));
    },
  };
  return check.run?.(narrowed) ?? [];
}

/** Runs every check on a change. Pass `run` to wrap each one, for example to time it. */
export function runChecks(change: Change, run = runCheck): Finding[] {
  return inMode(
    change.policy,
    checksFor(change.isHistory).flatMap((check) => run(check, change)),
  );
}

export function runTipChecks(tip: TipState): Finding[] {
  return inMode(
    tip.policy,
    checksFor(false).flatMap((check) => check.auditTip?.(tip) ?? []),
  );
}
