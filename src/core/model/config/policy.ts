import type { Policy } from "./schema.ts";

export const CONFIG_PATH = ".ledgerline/config.yml";
export const CONFIG_FORMAT = 1;
export const VERSION_IN_FRONT_MATTER = "front-matter";

export const DEFAULT_POLICY: Policy = {
  mode: "enforce",
  branches: ["main"],
  ledger: { dir: "ledger", prefix: "INC", index: "always" },
  merges: { style: "merge", sync: "auto", exemptAuthors: [], exemptSubjects: [] },
  kernel: { files: ["kernel/invariants.md"], rfcs: "rfcs", version: VERSION_IN_FRONT_MATTER },
  humanOnly: [],
  agents: { mayDecide: false },
  tests: [],
};

/** The folders that hold Ledgerline's own records. */
export function ownFoldersOf({ ledger, kernel }: Policy): string[] {
  return [".ledgerline", ledger.dir, kernel.rfcs];
}
