import type { ParseResult, Problem } from "../../lib/base/result.ts";
import type { MessageField } from "../../lib/formats/commit-message.ts";
import type { Allowance } from "../guards/exceptions.ts";
import type { FileAct, FileChange } from "../guards/guard-kind.ts";
import type { Policy } from "../model/config/schema.ts";
import type { Rfc } from "../model/kernel/rfc.ts";
import type { LedgerLine } from "../model/ledger/line.ts";
import type { PlacedEntry, Standing } from "../model/ledger/status.ts";
import type { BindingKind } from "../model/rules/binding.ts";
import type { DeadPath } from "../model/rules/dead-paths.ts";
import type { AgentDocument } from "../model/rules/document.ts";
import type { Rulebook, Unreadable } from "../model/rules/rulebook.ts";
import type { RuleGuard } from "../model/rules/violations.ts";
import type { StoredSecret } from "../model/stored-secrets.ts";
import type { ModifiedPackFile } from "./pack-modified.ts";
import type { ReleaseFacts } from "./release-modified.ts";
import type { Sides } from "./sides.ts";

/** Everything that the checks need to know, read from git beforehand. */
export interface Change {
  policy: Policy;
  /** True if the change is a past step of a branch's history, being judged by an audit. */
  isHistory: boolean;
  /** The changed files. Each check sees only those that it watches. */
  files: WatchedFile[];
  /** The messages that the change adds, newest first. For a commit that lands nothing, only its own. */
  commits: ChangeMessage[];
  missingBranch: MissingBranch | undefined;
  /** The messages that need or have a `Ledger:` line. */
  messages: JudgedMessage[];
  entries: EntryChange[];
  /** New files that sit where entries live, but have no ID in their name. */
  strays: EntryFile[];
  drops: DroppedEntry[];
  index: IndexChange | undefined;
  enforcement: EnforcedChange;
  /** Read only when the change touches a rule, a project's flag or a trigger index. */
  rulebook: { result: RuleState; before: RuleState[]; keepsIndexes: boolean } | undefined;
  /** Read only when the change touches a rule, or deletes or adds a file. */
  deadPaths?: DeadPath[];
  /** What the commit changes, when a coding agent is making it. */
  agentPaths: string[];
  /** The RFCs that a coding agent's commit accepts. */
  agentAcceptances?: Pick<Rfc, "number" | "path">[];
  /** The other decisions that a coding agent's commit makes. Not read if `agents.mayDecide` is set. */
  agentDecisions?: AgentDecision[];
  /** The secrets that a coding agent's commit newly marks as false alarms. */
  agentSecrets?: StoredSecret[];
  /** The secrets in the RFCs that the change touches. Read only if it touches one. */
  rfcSecrets?: { result: FileSecrets[]; before: StoredSecret[] };
  buriedSecrets?: BuriedSecret[];
  config: ConfigChange | undefined;
  /** Read only when the change touches a launcher or a release. */
  release?: ReleaseFacts;
  /** Read only when the change touches a pack. */
  packDamage?: ModifiedPackFile[];
  kernel: KernelFileChange[];
  /** The RFCs that the change's messages cite; read only when it touches the kernel or the config. */
  citations: Citation[];
  /** The result's RFCs that no kernel change has used yet. */
  openRfcs: Rfc[];
  nextRfcNumber: number;
  /** The message that would hold the `RFC:` line isn't available, so a usable RFC is assumed to be cited. */
  isMarkerAssumed: boolean;
}

export interface FileSecrets {
  path: string;
  secrets: StoredSecret[];
}

/** A secret that one commit of a range adds, and a later one takes out. */
export interface BuriedSecret extends StoredSecret {
  path: string;
  commit: string;
}

export interface AgentDecision {
  kind: BindingKind | "hooks" | "redaction" | "waiver";
  /** Undefined for a waiver, which is a line in a message. */
  path?: string;
  /** The commit concludes a merge or a squash. */
  isMerge: boolean;
}

export interface WatchedFile {
  path: string;
  act: FileAct;
  /** Read only for a check that watches `texts`. Undefined where there is no file, or it is a link. */
  before?: string;
  after?: string;
}

export interface ChangeMessage {
  source: MessageSource;
  /** Undefined for a pull request's description, and for the commit being made. */
  commit: string | undefined;
  subject: string;
  fields: readonly MessageField[];
}

/** The config protects a branch that does not exist, as after a rename. */
export interface MissingBranch {
  configured: string[];
  /** The default branch, which is protected instead. Undefined if that is not known either. */
  guarded: string | undefined;
}

export type MessageSource = "commit" | "pending" | "description";

export interface JudgedMessage {
  source: MessageSource;
  commit: string | undefined;
  subject: string;
  isMerge: boolean;
  line: LedgerLine | undefined;
  owesLine: boolean;
  /** The merge brings in only commits that have already landed. */
  isSync: boolean;
  /** The merged commits have landed only on another protected branch, which an audit of this one can't see. */
  isFromOtherBranch: boolean;
  isExempt: boolean;
  /** Where a bot had a hand in it: the authors whom `merges.exemptAuthors` lacks. */
  unlistedAuthors?: string[];
  /** True for an earlier commit on the branch, when the commit being made doesn't land it. */
  onlyWarns: boolean;
  unknownIds: string[];
  lands: string[];
  /** The entries in `lands` that one of the merged commits already cites. */
  citedEarlier: string[];
}

export interface EntryFile {
  path: string;
  /** Relative to the ledger folder. */
  name: string;
  objectId: string;
  /** Undefined for a symbolic link or a submodule. */
  text: string | undefined;
}

/** A landed version of something, with the commit to restore it from. */
export interface Landed<T> {
  commit: string;
  value: T;
}

export interface EntryChange {
  id: string;
  /** Every file that claims the ID. */
  files: Sides<EntryFile[]>;
  /** The newest version that landed with no finding. Read only where it could change the verdict. */
  lastValidVersion: Landed<EntryFile[]> | undefined;
  /** The IDs in the entry's relations that no entry has. */
  danglingIds: string[];
}

/** An entry that one side of a merge added, and that the merge did not keep. */
export interface DroppedEntry {
  id: string;
  merge: string | undefined;
  side: Landed<EntryFile[]>;
}

export interface IndexChange {
  path: string;
  isOurs: boolean;
  staleRows: string[];
  /** The line of the index's first conflict marker. */
  conflictLine?: number;
  /** Rows that were already stale before this change. */
  staleBefore: string[];
  /** The index only lacks the rows of new entries, which may have been written in a browser. */
  mayWait?: boolean;
}

export interface ConfigChange {
  /** Undefined where there is no config. */
  sides: Sides<ParseResult<Policy> | undefined>;
  isAdoption: boolean;
  /** The commit that holds the policy in force. */
  policyCommit: string | undefined;
}

export interface KernelFileChange {
  path: string;
  /** Differs from `path` when the config moves the file. */
  resultPath: string;
  text: Sides<string | undefined>;
  version: { path: string; target: string | undefined; result: string | undefined };
  lastValidVersion: Landed<string> | undefined;
}

export interface Citation {
  number: number;
  inResult: Rfc[];
  implementedInTarget: boolean;
  /** The earlier kernel change that already used this RFC. */
  spentBy: string | undefined;
}

/** The rules of one commit, with the standing of each entry that they cite. */
export interface RuleState {
  book: Rulebook;
  cited: ReadonlyMap<string, Standing | undefined>;
}

/** The full state of an audited branch's tip. Entry paths are relative to `dir`. */
export interface TipState {
  policy: Policy;
  config: ParseResult<Policy> | undefined;
  dir: string;
  /** Every file in the ledger folder. */
  names: string[];
  entries: PlacedEntry[];
  unreadable: (Problem & { path: string })[];
  index: Omit<IndexChange, "staleBefore">;
  rules: RuleState;
  rfcSecrets?: FileSecrets[];
  deadPaths?: DeadPath[];
  packDamage?: ModifiedPackFile[];
  /** The texts of the project's hook scripts. */
  hookTexts: string[];
}

/** What an audit learns of one step of history without building its `Change`. */
export interface StepSummary {
  policy: Policy;
  rules: readonly AgentDocument[];
  /** The changed paths. May omit those that no check watches. */
  paths: string[];
  /** The step's own commit first, then the commits that it merges. */
  commits: readonly { subject: string; fields: readonly MessageField[]; parents: readonly string[] }[];
  owesLine: boolean;
  /** A later `Ledger-For:` line supplies the line of one of these commits. */
  isSettled: boolean;
  /**
   * The added entries. Undefined if the step does anything to the ledger but add valid new IDs and update the index.
   */
  newEntries: PlacedEntry[] | undefined;
  /** The ledger still has every file that any parent of the merge has. */
  keepsSides: boolean;
  /** Whether the ledger has the ID after the step. */
  holds: (id: string) => boolean;
}

/** A kept test whose name the change takes out of the test files. */
export interface LostTest extends RuleGuard {
  /** The test file that had it. */
  path: string;
  /** The file in which the change also undoes lines of the rule's fix. */
  undoneIn?: string;
}

/** The part of a change that guards judge. */
export interface EnforcedChange {
  /** The target's rules, so that a change can't switch off its own check. */
  rules: AgentDocument[];
  /** The target's rules whose guards can't be read. Set only if the change lands and repairs none of them. */
  unreadable?: Unreadable[];
  /** The rules once the change has landed. Read only where the change touches a rule. */
  rulesAfter?: AgentDocument[];
  files: FileChange[];
  lostTests?: LostTest[];
  /** What a coding agent's own commit changes. Read only where a file holds a `ledgerline-allow`. */
  agentFiles?: FileChange[];
  /** The `Ledger-Allow:` lines of the change's messages. */
  allowances: Allowance[];
  /** The message that would hold `Ledger-Allow:` lines isn't available, as in a merge queue. */
  areAllowancesAssumed?: boolean;
  /** Files that the change restores to their state before a violation landed. */
  restored: string[];
  restoreFrom: string | undefined;
}
