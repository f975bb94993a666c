import type { RefUpdate } from "../gates/push.ts";
import type { Description } from "../gates/scope.ts";

/** What a forge asks us to judge. */
export type ForgeEvent =
  | {
      kind: "request";
      /** Revisions that may name the target, best first. */
      bases: string[];
      head: string;
      description: Description;
    }
  | { kind: "queue"; base: string; head: string }
  | { kind: "push"; update: RefUpdate; defaultBranch: string | undefined };
