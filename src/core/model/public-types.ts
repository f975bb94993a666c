/*
 * The library's types, which are also the shapes that `--format json` prints. The build ships this file as the package's
 * declarations, so it holds only types and imports nothing.
 */

export type EntryStatus = "pending" | "active" | "promoted" | "superseded" | "withdrawn";
/** Where an entry's lesson stands. `status` follows from the entries alone, and this also from the rules. */
export type EntryState = "guarded" | "written" | "pending" | "superseded" | "withdrawn" | "correction";
export type SearchKind = "entry" | "rule" | "knowledge" | "rfc" | "proposal" | "role" | "skill" | "invariant";
export type EntryRelations = {
  [Key in "promotes" | "supersedes" | "withdraws" | "recurs" | "redacts" | "corrects"]?: string[];
};

/** An option that the command takes several times. */
export type OneOrMany<T> = T | readonly T[];

export interface EntryJson extends EntryRelations {
  id: string;
  date: string;
  title: string;
  rule: string | null;
  status: EntryStatus;
  /** Relative to the repository root, like every path in a result. */
  path: string;
  successor?: string;
  paths: string[];
  tags: string[];
  /** The entry's fields, such as a severity or an owner. */
  extra: Record<string, unknown>;
}

/** The commit that brought something to the protected branch. */
export type LandingCommit = { commit: string; date: string; subject: string; isMerge: boolean };

/** A later entry that names this one. */
export type LaterEntry = { id: string; relation: string };

export interface FindingJson {
  code: string;
  severity: "error" | "warning";
  message: string;
  fix: string;
  commit?: string;
  path?: string;
  line?: number;
  id?: string;
}

export type CheckInput = { range?: string; message?: string };
export type CheckResult = { ok: boolean; findings: FindingJson[] };

export interface AuditResult extends CheckResult {
  summary: { commits: number; merges: number; saidNone: number; entries: Record<EntryStatus, number> };
}

/** The entry files that could not be read, and so are missing from a result. Absent if there are none. */
export type UnreadableJson = { unreadable?: { path: string; line: number; cause: string }[] };

export interface ListInput {
  status?: OneOrMany<EntryStatus | EntryState>;
  tag?: OneOrMany<string>;
  path?: OneOrMany<string>;
  /** Each is KEY=VALUE. */
  field?: OneOrMany<string>;
  /** A day or a month. */
  since?: string;
}

export type ListResult = { entries: (EntryJson & StateJson)[] } & UnreadableJson;

export type ShowResult = { entry: EntryJson & StateJson & { body: string; later: LaterEntry[] } };

export type SearchInput = { kind?: OneOrMany<SearchKind>; limit?: number };

export interface SearchResult extends UnreadableJson {
  query: string;
  total: number;
  results: {
    kind: string;
    id: string;
    title: string;
    path: string;
    status?: string;
    state?: EntryState;
    score: number;
    snippet: string;
  }[];
}

/** One guard of a rule. `in` is null if the guard uses the rule's paths. */
export interface GuardJson {
  number: number;
  kind: string;
  value: string | string[];
  in: string[] | null;
  level: "error" | "warn";
  exceptions: boolean;
  catches: string[];
  spares: string[];
}

/** `protection` is null for an entry that is no lesson. `guardedBy` holds the rules' paths. */
export type StateJson = {
  state: EntryState;
  protection: "guarded" | "written" | "pending" | null;
  guardedBy: string[];
};

/** An exception to a guard. `commit` is set if it comes from a commit message. */
export type ExceptionJson = { reason: string; path: string; line?: number; commit?: string };

export interface WhyResult extends UnreadableJson {
  subject: {
    kind: "entry" | "rule" | "path" | "line" | "invariant";
    name: string;
    path?: string;
    text?: string;
    /** `writtenIn` is null for a line that is not committed. `fixOf` holds the IDs of the incidents whose fix wrote it. */
    line?: { path: string; number: number; writtenIn: LandingCommit | null; fixOf: string[] };
  };
  rules: {
    kind: string;
    name: string;
    title: string;
    trigger: string;
    path: string;
    from: string[];
    guards: (GuardJson & { excused: ExceptionJson[] })[];
  }[];
  entries: (EntryJson & StateJson & { landed: LandingCommit | null; later: LaterEntry[] })[];
  rfcs: { number: string; title: string; status: string | null; path: string; landed: LandingCommit | null }[];
}

export interface ContextInput {
  path?: OneOrMany<string>;
  action?: OneOrMany<string>;
  query?: string;
  role?: string;
  project?: string;
  /** The size limit in bytes. Requirements are never left out. */
  budget?: number;
}

export interface ContextResult extends UnreadableJson {
  atoms: { kind: string; tier: string; text: string; source: string; over?: string; note?: string; personal?: true }[];
  withheld: { source: string; reason: string }[];
  /** With `query`: its words that no rule or lesson has. */
  unknownWords?: string[];
}

export interface AddInput extends Partial<Record<keyof EntryRelations, OneOrMany<string>>> {
  /** Required, except for a redaction or a correction. */
  title?: string;
  /** With `redacts`: the text to take out of those entries, and of every copy. */
  remove?: OneOrMany<string>;
  rule?: string;
  body?: string;
  date?: string;
  path?: OneOrMany<string>;
  tag?: OneOrMany<string>;
  /** Each is KEY=VALUE. */
  field?: OneOrMany<string>;
}

export type AddResult = { ok: true; id: string; path: string };

export type Versioned<Result> = { format: 1 } & Result;

/** Each method takes its command's argument and flags, and returns what `--format json` prints. */
export interface LedgerlineProject {
  /** Judges what is staged, or the range `A..B`. `message` is the text that will land the change. */
  check(input?: CheckInput): Promise<Versioned<CheckResult>>;
  audit(ref?: string): Promise<Versioned<AuditResult>>;
  list(input?: ListInput): Promise<Versioned<ListResult>>;
  show(id: string): Promise<Versioned<ShowResult>>;
  search(text: string, input?: SearchInput): Promise<Versioned<SearchResult>>;
  why(subject: string): Promise<Versioned<WhyResult>>;
  context(input?: ContextInput): Promise<Versioned<ContextResult>>;
  /** Writes an entry, and stages it with the index. */
  add(input: AddInput): Promise<Versioned<AddResult>>;
  /** Waits for the calls that are running and for their git processes. Later calls fail. */
  close(): Promise<void>;
}
