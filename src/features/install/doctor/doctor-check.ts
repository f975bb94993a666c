import type { Policy } from "../../../core/model/config/schema.ts";
import { loadConfig } from "../../../core/store/load-config.ts";
import type { Applied } from "../../../core/store/release/applied.ts";
import { workingSnapshot } from "../../../core/store/working-snapshot.ts";
import { valueOr } from "../../../lib/base/result.ts";
import type { Repository } from "../../../lib/git/repository.ts";

/** A command to paste, or a sentence that says what to do. */
export type DoctorFix = { command: string } | { advice: string };

/** What one of doctor's checks found. */
export interface DoctorResult {
  ok: boolean;
  message: string;
  fix?: DoctorFix;
  /** Why some changes are not judged, where that is the owner's choice and not a fault. */
  caveat?: string;
  /** Nothing was seen to be wrong, but the check could not be made. */
  unverified?: true;
}

export interface Diagnosis extends DoctorResult {
  name: string;
}

export interface DoctorContext {
  repository: Repository;
  applied: Applied | undefined;
  /** The fix that runs Ledgerline with these arguments. */
  rerun: (args: string) => DoctorFix;
}

/** A check that returns undefined gets no row in the table. */
export type DoctorCheck = (context: DoctorContext, earlier: readonly Diagnosis[]) => Promise<DoctorResult | undefined>;

export const fine = (message: string, caveat?: string): DoctorResult => ({ ok: true, message, caveat });
export const failing = (message: string, fix?: DoctorFix): DoctorResult => ({ ok: false, message, fix });
export const unverified = (message: string, fix: DoctorFix): DoctorResult => ({
  ok: false,
  unverified: true,
  message,
  fix,
});

/** Undefined for a missing or invalid config, which `checkConfig` reports. What depends on it is then not checked. */
export async function loadValidPolicy(repository: Repository): Promise<Policy | undefined> {
  return valueOr(await loadConfig(workingSnapshot(repository)));
}
