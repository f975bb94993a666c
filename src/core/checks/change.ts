import type { ParseResult, Problem } from "../../lib/base/result.ts";
import type { MessageField } from "../../lib/formats/commit-message.ts";
import type { FileAct } from "../guards/guard-kind.ts";
import type { Policy } from "../model/config/schema.ts";
import type { Rfc } from "../model/kernel/rfc.ts";
import type { LedgerLine } from "../model/ledger/line.ts";
import type { PlacedEntry, Standing } from "../model/ledger/status.ts";
import type { BindingKind } from "../model/rules/binding.ts";
import type { DeadPath } from "../model/rules/dead-paths.ts";
import type { AgentDocument } from "../model/rules/document.ts";
import type { Rulebook } from "../model/rules/rulebook.ts";
import type { StoredSecret } from "../model/stored-secrets.ts";
import type { ReleaseFacts } from "./release-modified.ts";
import type { EnforcedChange } from "./rules/enforced-change.ts";
import type { Sides } from "./sides.ts";

/** Everything that the checks need to know, read from git beforehand. */
export interface Change {
  policy: Policy;
  /** It is one step of a branch's history, as an audit judges it. */
  isHistory: boolean;
  /** The changed files. A check is given only those that it watches. */
  files: WatchedFile[];
  /** The messages that it adds, newest first. A commit that lands nothing answers only for its own. */
  commits: ChangeMessage[];
  missingBranch: MissingBranch | undefined;
  /** The messages that owe or have a `Ledger:` line. */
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
  /** The RFCs that such a commit accepts. */
  agentAcceptances?: Pick<Rfc, "number" | "path">[];
  /** What else such a commit decides, unless `agents.mayDecide` is set. */
  agentDecisions?: AgentDecision[];
  /** The secrets that such a commit is the first to excuse. */
  agentSecrets?: StoredSecret[];
  /** Read only when the change touches an RFC: the secrets of those that it touches. */
  rfcSecrets?: { result: FileSecrets[]; before: StoredSecret[] };
  buriedSecrets?: BuriedSecret[];
  config: ConfigChange | undefined;
  /** Read only when the change touches a launcher or a release. */
  release?: ReleaseFacts;
  kernel: KernelFileChange[];
  /** The RFCs that the change's messages cite; read only when it touches the kernel or the config. */
  citations: Citation[];
  /** The result's RFCs that are not spent. */
  openRfcs: Rfc[];
  nextRfcNumber: number;
  /** The message that would hold the marker can't be seen, so a usable RFC stands in for it. */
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
  kind: BindingKind | "redaction" | "waiver";
  /** A waiver is a line of a message, and has none. */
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
  /** Undefined for a description, and for the commit that is being made. */
  commit: string | undefined;
  subject: string;
  fields: readonly MessageField[];
}

/** The config protects a branch that does not exist, as after a rename. */
export interface MissingBranch {
  configured: string[];
  /** The default branch, which is guarded in its place. Undefined where that is not known either. */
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
  /** It brings in only what has landed. */
  isSync: boolean;
  /** What it brings has landed only on another branch, which an audit of this one can't see. */
  isFromOtherBranch: boolean;
  isExempt: boolean;
  /** An earlier commit, seen from a commit hook that does not land it. */
  onlyWarns: boolean;
  unknownIds: string[];
  lands: string[];
  /** Of those that it lands, the entries that a commit which it brings in cites. */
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

/** A version that can be checked out again. */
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
  /** The IDs in its relations that exist nowhere. */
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
  /** The line of its first conflict marker. */
  conflictLine?: number;
  /** Rows that were already stale before this change. */
  staleBefore: string[];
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
  /** The earlier kernel change that cited it. */
  spentBy: string | undefined;
}

/** The rules of one commit, with the standing of each entry that they cite. */
export interface RuleState {
  book: Rulebook;
  cited: ReadonlyMap<string, Standing | undefined>;
}

/** An audited branch's tip, whole. The paths of entries are relative to `dir`. */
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
  /** The texts of the project's hook scripts. */
  hookTexts: string[];
}

/** What an audit learns of one step of history without building its `Change`. */
export interface StepSummary {
  policy: Policy;
  rules: readonly AgentDocument[];
  /** At least every changed path that a check watches. */
  paths: string[];
  /** The step's own commit first, then those that it brings in. */
  commits: readonly { subject: string; fields: readonly MessageField[]; parents: readonly string[] }[];
  owesLine: boolean;
  /** A later commit gives one of them its line. */
  isSettled: boolean;
  /** Undefined unless the ledger only gains readable entries, with IDs that it never had. Its index aside. */
  newEntries: PlacedEntry[] | undefined;
  /** The ledger has every file that the merge's sides have. */
  keepsSides: boolean;
  /** Whether the ledger has the ID after the step. */
  holds: (id: string) => boolean;
}
