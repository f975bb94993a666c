import type { Change } from "../change.ts";
import type { Found } from "../check.ts";
import { claimsInMessages, weighClaims } from "./guard-outcomes.ts";
import type { ViolationFault } from "./rules-enforced.ts";

/** A kept test that loses its name may only be renamed, so that warns. With lines of its fix undone too, it refuses. */
export function lostTestFindings({
  enforcement,
  isHistory,
}: Pick<Change, "enforcement" | "isHistory">): Found<ViolationFault>[] {
  const { lostTests = [], rulesAfter, allowances, areAllowancesAssumed, restored, restoreFrom } = enforcement;
  return lostTests.flatMap(({ rule, guard, path, undoneIn }): Found<ViolationFault>[] => {
    const takesExceptions = guard.exceptions !== false;
    const { claim, fault } = weighClaims(claimsInMessages(rule, allowances), takesExceptions);
    if (claim || (areAllowancesAssumed && takesExceptions) || restored.includes(path)) return [];
    const stays = rulesAfter?.some(({ guards }) => guards.some(({ value }) => value === guard.value)) ?? true;
    // A past rename needs nothing done, and neither does a test that leaves along with its guard.
    if (undoneIn === undefined && (isHistory || !stays)) return [];
    return [
      {
        code: "rule-violated",
        severity: undoneIn !== undefined && guard.level !== "warn" ? "error" : "warning",
        rule,
        guard,
        how: "test-lost",
        quoted: String(guard.value),
        path,
        undoneIn,
        id: rule.from[0],
        from: restoreFrom,
        exceptionFault: undoneIn === undefined ? undefined : fault,
      },
    ];
  });
}
