// The site's script bundles this file for a browser, so it imports nothing.

/** What keeps a lesson's incident from coming back: a guard, words alone, or nothing yet. */
export const PROTECTION_WORDS = { guarded: "guarded", written: "only written down", pending: "pending" } as const;
export type ProtectionState = keyof typeof PROTECTION_WORDS;
