import type { FieldKey } from "../../lib/formats/commit-message.ts";
import { onlyTakesOut } from "../../lib/formats/globs/glob.ts";
import { tidyGlobs } from "../../lib/formats/globs/glob-list.ts";
import type { Policy } from "../model/config/schema.ts";
import type { Rfc } from "../model/kernel/rfc.ts";
import type { AgentDocument } from "../model/rules/document.ts";
import type { Change, StepSummary, TipState } from "./change.ts";
import type { OnceLanded } from "./merge-buttons.ts";
import type { FixContext, Words } from "./wording/wording.ts";

/** What any finding may have, beside the fields of its own code. */
interface FindingFacts {
  severity: "error" | "warning";
  /** The commit at fault. A check that knows sets it, even to undefined. If the key is absent, `blame` fills it in. */
  commit?: string;
  path?: string;
  line?: number;
  id?: string;
  /** Why a finding that would be an error is only a warning. */
  excuse?: string;
  /** The change passes, but an audit will report this once it has landed: always, or only after a fast-forward. */
  auditReports?: "always" | "if-fast-forwarded";
  /** Set by a pull request's job on a fault that only the commits which a button makes would have. */
  onceLanded?: OnceLanded;
  /** Set on a past error if the audited tip still has the fault, or a secret in this file. `settle --all` skips it. */
  tipHolds?: "fault" | "secret";
}

export type Found<Fault> = Fault & FindingFacts;

/** What an audit must see to call a finding "since undone". */
type UndoneWhen =
  | { kind: "tip-is-clean" | "file-is-mended" | "entry-is-back" | "entry-is-valid-again" | "guard-is-kept" }
  | { kind: "file-is-as-in"; commit: string | undefined }
  | { kind: "release-is-true"; version: string }
  | { kind: "later-step-restores"; sources: { commit: string; paths: string[] }[] };

/** One finding code: its wording, and how the judge treats it. Only `about` and `words` are needed. */
export interface CodeTraits<Fault> {
  /**
   * What `blame` follows back to find the commit at fault: the entry with the finding's ID, the kernel's files, the
   * index's folder, or the file at its path. "line" means a `Ledger:` line, which can be settled but never waived.
   */
  about: "line" | "message" | "entry" | "kernel" | "index" | "file";
  words(finding: Found<Fault>, context: FixContext): Words;
  /** When an audit may treat the finding as undone. If absent, it stays an error in every audit until waived. */
  undoneWhen?(finding: Found<Fault>): UndoneWhen;
  /** Refuses a coding agent's edit, before it is made, if it would cause this finding. */
  stopsAgentEdit?: true;
  /**
   * The kernel files whose change cites an RFC that can't be used. An agent may edit one only if another accepted RFC
   * allows it.
   */
  leavesUncovered?: (fault: Fault, usable: readonly Rfc[]) => string[];
  /** Judge again with the entry's last valid version, which takes a history walk that a shallow clone can't do. */
  needsEntryHistory?: true;
  /** An entry version that landed with this finding doesn't count as valid, and is never restored. */
  spoilsEntryVersion?: true;
}

/**
 * What a check watches in commit messages: one of our fields; "subject", which every commit has; or "merge", for a
 * merge or a commit that takes a merge's place, as under `merges.style: squash`.
 */
export type MessageKey = FieldKey | "subject" | "merge";

/**
 * What a check depends on. The check may be skipped for a change that touches none of it. Include what the check only
 * reads, since a later commit on a branch can invalidate an earlier one.
 */
interface Watches {
  /** Globs, with no "!". A folder covers what it holds. `rules` are the target's enforced rules. */
  paths?: (policy: Policy, rules: readonly AgentDocument[]) => readonly string[];
  /** Asks for the texts of the watched files, in `change.files`. */
  texts?: true;
  messageKeys?: readonly MessageKey[];
  /** Run the check whenever any file is deleted. Only allowed together with `skipsHistory`. */
  deletions?: true;
}

/** One check. `Borrowed` lists faults that another check defines and this one can also report. */
export interface Check<Fault extends { code: string }, Borrowed = never> {
  codes: { [Code in Fault["code"]]: CodeTraits<Fault & { code: Code }> };
  watches: Watches;
  /** Run only on new changes, never on the past steps that an audit judges. */
  skipsHistory?: true;
  run?(change: Change): Found<Fault | Borrowed>[];
  /** Finds problems in the current state of an audited branch's tip, whichever commit caused them. */
  auditTip?(tip: TipState): Found<Fault | Borrowed>[];
  /** A shortcut that lets an audit skip a step. Must return true only if `run` would find nothing. */
  provesClean?(step: StepSummary): boolean;
}

export const EVERY_PATH = "./";

/** Turns a glob list that may have "!" exclusions into globs to watch. The result may cover more, but never less. */
export function withoutExclusions(patterns: readonly string[]): string[] {
  return onlyTakesOut(patterns) ? [EVERY_PATH] : tidyGlobs(patterns).filter((pattern) => !pattern.startsWith("!"));
}
