import type { MessageField } from "../../lib/formats/commit-message.ts";
import type { Author, Commit } from "../../lib/git/history/commits.ts";
import type { TreeId } from "../../lib/git/trees.ts";
import type { MissingBranch } from "../checks/change.ts";
import type { HistoryStep, Timeline } from "../store/ledger/timeline.ts";

/** A message that is not in a commit yet. */
export interface Unwritten {
  subject: string;
  fields: readonly MessageField[];
}

/** The commit that is about to be made. */
interface Pending {
  kind: "pending";
  tree: TreeId;
  parents: string[];
  isSquash: boolean;
  isByAgent: boolean;
  /** Undefined for `check`, which runs before there is a message. */
  message: Unwritten | undefined;
}

export interface Description extends Unwritten {
  author: Author | undefined;
}

/** The history that a change adds to what has landed. */
export interface CommitRange {
  /** In topological order, children first. */
  commits: Commit[];
  /** The newest landed ancestors of the result. */
  bases: string[];
  /** A shallow clone's history ends inside the range. */
  hitsShallowBoundary: boolean;
  /** The tips of other repositories that a subtree merge put into a folder. See subtrees.ts. */
  subtreeTips?: ReadonlySet<string>;
}

interface LandedElsewhere {
  tips: string[];
  /** The commits of the range that those tips hold. */
  commits: ReadonlySet<string>;
}

interface Revisions {
  target: string | undefined;
  range: CommitRange;
  /** The tips whose content has already been judged. For a change that lands, only those of its target branch. */
  landed: string[];
  /** The other protected branches. They matter only for excusing a sync merge from its `Ledger:` line. */
  elsewhere?: LandedElsewhere;
  /** The result becomes the tip of a protected branch. */
  lands: boolean;
  /** Set where no branch has the protected name. */
  missingBranch?: MissingBranch;
  /** Set if `range` holds only the unpushed part of a branch that is older than the adoption. See `readTopicRange`. */
  readWholeRange?: () => Promise<CommitRange>;
}

export interface Committed extends Revisions {
  result: { kind: "commit"; id: string };
  /** Set if the target has not landed, as for a stacked pull request: the same result, against what has landed. */
  stack?: Committed;
}

/** The revisions that a gate chose, and what only that gate knows. */
export type Scope =
  // A preliminary verdict only says whether the change is clean, so its findings are not traced through history.
  | (Revisions & { gate: "staged"; result: Pending; isPreliminary?: boolean })
  | (Committed & { gate: "range"; description?: Description })
  // A merge queue makes its own commits and has no description, so no `Ledger:` or `RFC:` line is required.
  | (Committed & { gate: "queue" })
  // After a force push, the result lacks commits that the target holds. A server or a job judges a received push.
  | (Committed & { gate: "push"; isForced: boolean; isReceived?: boolean })
  // One first-parent step in the history of `branchTip`.
  | (Committed & { gate: "history"; branchTip: string });

export function descriptionOf(scope: Scope): Description | undefined {
  return scope.gate === "range" ? scope.description : undefined;
}

/** Whether a job or a server judges the change. Its author may have only a browser, and no way to run a fix. */
export function isAwayFromTerminal(scope: Scope): boolean {
  return scope.gate === "push"
    ? scope.isReceived === true
    : scope.gate === "queue" || descriptionOf(scope) !== undefined;
}

/** The tip of the branch whose history is being judged. Undefined for a new change. */
export function auditedTip(scope: Scope): string | undefined {
  return scope.gate === "history" ? scope.branchTip : undefined;
}

/** The revisions of one past step: a commit and all that it merged, landing on its first parent. */
export function stepRevisions({ commit, commits }: HistoryStep): Committed {
  const landed = commit.parents.slice(0, 1);
  const range = { commits, bases: landed, hitsShallowBoundary: false };
  return { target: landed[0], result: { kind: "commit", id: commit.id }, range, landed, lands: true };
}

export function stepScope(timeline: Timeline, step: HistoryStep): Scope {
  return { ...stepRevisions(step), gate: "history", branchTip: timeline.tip };
}
