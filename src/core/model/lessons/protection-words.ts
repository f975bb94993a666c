// The site's script bundles this file for a browser, so it imports only types.
import type { EntryState } from "../public-types.ts";

export type { EntryState };

/** What keeps a lesson's incident from coming back: a guard, words alone, or nothing yet. */
export const PROTECTION_WORDS = { guarded: "guarded", written: "only written down", pending: "pending" } as const;
export type ProtectionState = keyof typeof PROTECTION_WORDS;

/** Each entry is in exactly one of these. The last three are no lessons. */
export const STATE_WORDS = {
  ...PROTECTION_WORDS,
  superseded: "superseded",
  withdrawn: "withdrawn",
  correction: "correction",
} as const;
export const STATES = Object.keys(STATE_WORDS) as EntryState[];

export function isProtection(state: EntryState): state is ProtectionState {
  return Object.hasOwn(PROTECTION_WORDS, state);
}
