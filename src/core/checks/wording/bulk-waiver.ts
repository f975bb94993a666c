import { type Finding, isError } from "../finding.ts";
import { traitsOf } from "../registry.ts";
import { SAMPLE_REASON, type Worded } from "./word-findings.ts";
import type { FixContext } from "./wording.ts";

/** What one `Ledger-Waive:` line covers: every finding of one code in one commit. */
export function waiverKey({ commit, code }: Finding): string {
  return `${commit} ${code}`;
}

/**
 * The audit errors that `settle --all` waives. Repairable damage and lost entries are included only if the user names
 * their `code`. Errors about a `Ledger:` line, a fault that the tip still has, or a stored secret never are.
 */
export function waivedInBulk(worded: readonly Worded[], code?: string): Worded[] {
  const isTaken = ({ finding, repair }: Worded): boolean =>
    finding.commit !== undefined &&
    finding.tipHolds === undefined &&
    traitsOf(finding).about !== "line" &&
    (code === undefined ? !repair && finding.code !== "entry-removed" : finding.code === code);
  const errors = worded.filter(({ finding }) => isError(finding));
  const leftOut = new Set(errors.filter((one) => !isTaken(one)).map(({ finding }) => waiverKey(finding)));
  return errors.filter(({ finding }) => !leftOut.has(waiverKey(finding)));
}

/**
 * Rewrites an audit's fixes: one `settle --all` at the end replaces the single waivers, and no waiver is offered that
 * would also cover a stored secret.
 */
export function withOneWaiverCommand(errors: readonly Worded[], { tool }: FixContext): Worded[] {
  const keysOf = (some: readonly Worded[]): Set<string> => new Set(some.map(({ finding }) => waiverKey(finding)));
  const ofSecrets = keysOf(errors.filter(({ finding }) => finding.tipHolds === "secret"));
  const waived = waivedInBulk(errors);
  const inBulk = new Set(keysOf(waived).size > 1 ? waived : []);
  const others = errors
    .filter((one) => !inBulk.has(one))
    .map((one) => (ofSecrets.has(waiverKey(one.finding)) ? { ...one, command: undefined } : one));
  return [...others, ...[...inBulk].map((one) => ({ ...one, command: `${tool} settle --all ${SAMPLE_REASON}` }))];
}
