import { someOf } from "../../../lib/base/text.ts";
import { CONFIG_PATH } from "../../model/config/policy.ts";
import type { Policy } from "../../model/config/schema.ts";
import type { IndexChange } from "../change.ts";
import type { Check, Found } from "../check.ts";

/** The finding's `line`, if set, is that of a conflict marker. */
export type IndexFault = { code: "index-stale"; rows: string[]; isOurs: boolean; isLeftToProtected?: boolean };

export const CONFLICT_IN_INDEX =
  "The index holds a conflict marker. It is derived, so rebuild it and choose neither side.";

function checkIndex(index: IndexChange, policy: Policy): Found<IndexFault>[] {
  const old = new Set(index.staleBefore);
  const rows = index.staleRows.filter((row) => !old.has(row));
  if (rows.length === 0) return [];
  const stale = { ...staleIndex(policy, index.path, rows, index.isOurs), line: index.conflictLine };
  if (index.mayWait && stale.severity === "error")
    return [{ ...stale, severity: "warning", excuse: "it only lacks new entries, and the next refresh adds them" }];
  return [stale];
}

export function staleIndex(policy: Policy, path: string, rows: string[], isOurs: boolean): Found<IndexFault> {
  const isLeftToProtected = policy.ledger.index === "protected";
  const severity = isLeftToProtected ? "warning" : "error";
  return { code: "index-stale", severity, path, rows, isOurs, isLeftToProtected };
}

/** Whether the protected branch refreshes this file by itself, so that a change is not told of it. An audit still is. */
export function catchesUpLater({ isOurs, isLeftToProtected, line }: Found<IndexFault>): boolean {
  return isOurs && isLeftToProtected === true && line === undefined;
}

export const indexFresh: Check<IndexFault> = {
  watches: { paths: ({ ledger }) => [ledger.dir, CONFIG_PATH] },
  skipsHistory: true,
  run: ({ index, policy }) => (index ? checkIndex(index, policy).filter((found) => !catchesUpLater(found)) : []),
  auditTip: ({ index, policy }) => checkIndex({ ...index, staleBefore: [] }, policy),
  codes: {
    "index-stale": {
      about: "index",
      words: ({ rows, isOurs, isLeftToProtected, line, path = "" }, context) => {
        const ids = rows.filter((row) => row !== "");
        const aside = path.replace(/\.md$/, ".old.md");
        const isWorking = context.fixTarget.kind === "working";
        const move = isOurs ? [] : [`${isWorking ? "mv" : "git mv"} ${context.path(path)} ${context.path(aside)}`];
        const mismatch = `The index doesn't match what it is derived from${ids.length > 0 ? ` (${someOf(ids)})` : ""}.`;
        const cause = line === undefined ? mismatch : CONFLICT_IN_INDEX;
        return {
          message: isOurs
            ? cause
            : "This file is where the index belongs, but it lacks the index's header, so it is never overwritten.",
          advice:
            isLeftToProtected && context.fixTarget.kind === "audit"
              ? "If this branch takes only pull requests, make that commit on a new branch, and open one."
              : undefined,
          repair: {
            commands: [...move, `${context.tool} index${isWorking ? "" : " --stage"}`],
            paths: isOurs ? [path] : [path, aside],
            subject: "refresh the index",
            // On a topic branch no hook adds the agents' files, so commit everything that was staged.
            commitsIndex: isLeftToProtected,
          },
        };
      },
    },
  },
};
