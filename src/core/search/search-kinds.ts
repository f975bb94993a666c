/** What `search` looks through. The argument parser needs this without loading the rest. */
export const SEARCH_KINDS = ["entry", "rule", "knowledge", "rfc", "proposal", "role", "skill", "invariant"] as const;
