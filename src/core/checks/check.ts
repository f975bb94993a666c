import type { FieldKey } from "../../lib/formats/commit-message.ts";
import { onlyTakesOut } from "../../lib/formats/globs/glob.ts";
import { tidyGlobs } from "../../lib/formats/globs/glob-list.ts";
import type { Policy } from "../model/config/schema.ts";
import type { AgentDocument } from "../model/rules/document.ts";
import type { Change, StepSummary, TipState } from "./change.ts";
import type { FixContext, Words } from "./wording/wording.ts";

/** What any finding may have, beside the fields of its own code. */
export interface FindingFacts {
  severity: "error" | "warning";
  /** The commit that did it. A check that knows sets it, if only to undefined. Where it is left out, the judge finds it. */
  commit?: string;
  path?: string;
  line?: number;
  id?: string;
  /** Why a finding that would be an error is only a warning. */
  excuse?: string;
  /** The change passes, and an audit will report this once it has landed: always, or if it is not merged or squashed. */
  auditReports?: "always" | "if-fast-forwarded";
  /** For a past error: the audited tip still has this fault, or a secret in this file. No bulk waiver takes it. */
  tipHolds?: "fault" | "secret";
}

export type Found<Fault> = Fault & FindingFacts;

/** What an audit must see to call a finding "since undone". */
export type UndoneWhen =
  | { kind: "tip-is-clean" | "file-is-mended" | "entry-is-back" | "entry-is-valid-again" | "guard-is-kept" }
  | { kind: "file-is-as-in"; commit: string | undefined }
  | { kind: "release-is-true"; version: string }
  | { kind: "later-step-restores"; sources: { commit: string; paths: string[] }[] };

/** One finding code: its wording, and how the judge treats it. Only `about` and `words` are needed. */
export interface CodeTraits<Fault> {
  /**
   * Decides what is followed back to find the commit to blame: the entry with the finding's ID, the kernel's files,
   * the index's folder, or the file at its path. A "line" is a `Ledger:` line, which is settled and never waived.
   */
  about: "line" | "message" | "entry" | "kernel" | "index" | "file";
  words(finding: Found<Fault>, context: FixContext): Words;
  /** Without it, the finding stays an error in every audit until it is waived. */
  undoneWhen?(finding: Found<Fault>): UndoneWhen;
  /** A coding agent's edit that would cause it is refused before it is made. */
  stopsAgentEdit?: true;
  /** The files whose edit a faulty citation leaves without an RFC. It stops an agent, unless another RFC would do. */
  leavesUncovered?: (fault: Fault) => string[];
  /** It is judged again with the entry's last valid version, which a shallow clone may lack. */
  needsEntryHistory?: true;
  /** A version of an entry that landed with it is not valid, and is never restored. */
  spoilsEntryVersion?: true;
}

/**
 * A line of a message; "subject", which every commit has; or "merge", for a merge or a commit that lands in a merge's
 * place, as under `merges.style: squash`.
 */
export type MessageKey = FieldKey | "subject" | "merge";

/**
 * A change that touches none of this may be passed without running the check. That includes what the check only
 * consults, since a later commit of a branch can spoil what made an earlier one right.
 */
export interface Watches {
  /** Globs, with no "!". A folder covers what it holds. `rules` are the target's enforced rules. */
  paths?: (policy: Policy, rules: readonly AgentDocument[]) => readonly string[];
  /** Asks for the texts of the watched files, in `change.files`. */
  texts?: true;
  messageKeys?: readonly MessageKey[];
  /** A deletion anywhere can make it object. Only for a check that `skipsHistory`. */
  deletions?: true;
}

/** `Borrowed` are the faults of other checks that this one can find too. */
export interface Check<Fault extends { code: string }, Borrowed = never> {
  codes: { [Code in Fault["code"]]: CodeTraits<Fault & { code: Code }> };
  watches: Watches;
  /** It judges new changes, and never a step of a branch's history. */
  skipsHistory?: true;
  run?(change: Change): Found<Fault | Borrowed>[];
  /** What is wrong with an audited branch's tip as it stands, whoever did it. */
  auditTip?(tip: TipState): Found<Fault | Borrowed>[];
  /** Lets an audit skip a step that touches what it watches. It must be true only where `run` would find nothing. */
  provesClean?(step: StepSummary): boolean;
}

export const EVERY_PATH = "./";

/** Globs to watch for a list in which "!" takes paths out. They may cover more than the list, and never less. */
export function withoutExclusions(patterns: readonly string[]): string[] {
  return onlyTakesOut(patterns) ? [EVERY_PATH] : tidyGlobs(patterns).filter((pattern) => !pattern.startsWith("!"));
}
