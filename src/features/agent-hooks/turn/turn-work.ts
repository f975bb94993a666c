import { join } from "node:path";
import type { Finding } from "../../../core/checks/finding.ts";
import { judgeCommitted, judgeUncommitted } from "../../../core/gates/agent-work.ts";
import type { RepoReader } from "../../../core/store/repo-reader.ts";
import { Failure } from "../../../lib/base/errors.ts";
import { unique, unixText } from "../../../lib/base/text.ts";
import { findCommit, listCommits } from "../../../lib/git/history/commits.ts";
import { listCommitsMadeSince } from "../../../lib/git/history/reflog.ts";
import { listPathsChangedBy } from "../../../lib/git/listing.ts";
import { mergeTexts } from "../../../lib/git/merge-text.ts";
import { mergeState } from "../../../lib/git/worktree/merge-state.ts";
import { readWorkingText } from "../../../lib/system/file-version.ts";
import { readStat } from "../../../lib/system/read.ts";
import type { Checkout } from "../agent-checkout.ts";
import { filesWrittenBetween, type Moment } from "./moment.ts";
import { isAboutLine, readContentHash, readLocalHooks, standingKeyOf, type Turn } from "./turn.ts";

/** What an agent did between two moments of its turn. */
export interface TurnWork {
  /** The paths that it changed, committed or not. */
  paths: string[];
  commits: string[];
  /** The commit that its work on this branch starts from. */
  base: string | undefined;
  /** What the gates would refuse. */
  findings: Record<"uncommitted" | "committed", Finding[]>;
  /** The files outside git's view from which it took our hooks out. */
  unhooked: string[];
  /** Why a gate could give no answer, as in a shallow clone. */
  unjudged: string[];
}

const MOST_COMPARED_FILES = 2000;

/** Whether git, and not the agent, wrote a file: it staged it, or left it in conflict, in an operation that has stopped. */
function isFromStoppedMerge({ repository }: RepoReader, status: string): boolean {
  if (status.includes("U") || status === "AA" || status === "DD") return true;
  const isStopped = (): boolean =>
    mergeState(repository).kind !== "plain" ||
    ["CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply"].some((name) => readStat(join(repository.gitDir, name)));
  return status.endsWith(" ") && isStopped();
}

/** Whether a file holds what was there before the turn: in the working tree, in HEAD, or in a stash. */
async function holdsEarlierWork(reader: RepoReader, turn: Turn, path: string, hash?: string): Promise<boolean> {
  const { repository } = reader;
  if (hash !== undefined && hash === readContentHash(repository, path)) return true;
  const asUnix = (text: string | undefined): string | undefined => text && unixText(text);
  const textIn = async (revision: string): Promise<string | undefined> => {
    const commit = await repository.once(`turn ${revision}`, () => findCommit(repository, revision));
    return asUnix(await repository.trees.text(commit?.tree, path));
  };
  const now = asUnix(readWorkingText(join(repository.root, path)));
  // "git reset" uncommits a file without writing to it.
  if (hash === undefined && turn.head && now === (await textIn(turn.head))) return true;
  for (const stash of turn.stashes) {
    const [base, stashed, untracked, ours] = await Promise.all([`${stash}^`, stash, `${stash}^3`, "HEAD"].map(textIn));
    if (now !== undefined && now === untracked) return true;
    if (base === stashed) continue;
    if (now === stashed || (base && stashed && ours && now === (await mergeTexts(base, ours, stashed)))) return true;
  }
  return false;
}

async function listOwnUncommitted(reader: RepoReader, turn: Turn, since: Moment, now: Moment): Promise<string[]> {
  const hashes = new Map(turn.contents);
  const written = filesWrittenBetween(turn.start, { ...now, files: filesWrittenBetween(since, now) });
  const paths = written.filter(([, status]) => !isFromStoppedMerge(reader, status)).map(([path]) => path);
  const isEarlier = await Promise.all(
    paths.slice(0, MOST_COMPARED_FILES).map((path) => holdsEarlierWork(reader, turn, path, hashes.get(path))),
  );
  return paths.filter((_, at) => !isEarlier[at]);
}

/** Leaves out findings on files that the agent did not change, and forbidden lines that were there at the start. */
function ownFindings(findings: Finding[], turn: Turn, uncommitted: string[], changed: string[]): Finding[] {
  const standing = [...turn.standing];
  const wasStanding = (finding: Finding): boolean => {
    const at = standing.indexOf(standingKeyOf(finding));
    return at >= 0 && standing.splice(at, 1).length > 0;
  };
  const isOwnFile = ({ path = "" }: Finding): boolean => changed.includes(path);
  // A line that still stands in an untouched file has not moved, so it excuses no copy.
  const untouched = new Set(findings.filter((one) => !isOwnFile(one) && uncommitted.includes(one.path ?? "")));
  for (const finding of untouched) wasStanding(finding);
  return findings.filter((finding) => {
    if (untouched.has(finding)) return false;
    return (isOwnFile(finding) && !isAboutLine(finding)) || (finding.commit === undefined && !wasStanding(finding));
  });
}

/** The commits that the agent made, but for those that it has since amended or reset away. */
async function readOwnCommits(
  { repository }: RepoReader,
  since: Moment,
  now: Moment,
): Promise<Pick<TurnWork, "commits" | "base">> {
  const head = (await findCommit(repository, "HEAD"))?.id;
  const made = since.headStamp === now.headStamp ? [] : await listCommitsMadeSince(repository, since.reflogMark);
  if (made.length === 0 || head === undefined) return { commits: [], base: head };
  const [before = [], after = []] = [since, now].map(({ tips }) => tips.map(([, commit]) => commit));
  const [anywhere = [], here = []] = await Promise.all(
    [[head, ...after], [head]].map(async (tips) =>
      (await listCommits(repository, tips, before)).filter(({ id }) => made.includes(id)),
    ),
  );
  return { commits: anywhere.map(({ id }) => id), base: here.at(-1)?.parents[0] ?? head };
}

/** Undefined if the agent changed nothing, which is told without asking git again. */
export async function readTurnWork(
  { repository, reader, policy }: Checkout,
  turn: Turn,
  since: Moment,
  now: Moment,
): Promise<TurnWork | undefined> {
  const kept = new Map(readLocalHooks(repository));
  const unhooked = turn.localHooks
    .filter(([path, hooks]) => hooks.some((hook) => !kept.get(path)?.includes(hook)))
    .map(([path]) => path);
  const changed = await listOwnUncommitted(reader, turn, since, now);
  if (changed.length + unhooked.length === 0 && since.headStamp === now.headStamp) return undefined;
  const { commits, base } = await readOwnCommits(reader, since, now);
  const committedPaths = await listPathsChangedBy(repository, commits);
  const uncommitted = now.files.map(([path]) => path);
  const unjudged: string[] = [];
  const noteFailure = (error: unknown): Finding[] => {
    if (!(error instanceof Failure)) throw error;
    unjudged.push(error.message);
    return [];
  };
  const found = await judgeUncommitted(reader, policy, { uncommitted, changed }).catch(noteFailure);
  const findings = {
    uncommitted: ownFindings(found, turn, uncommitted, changed),
    committed: await judgeCommitted(reader, new Map(since.tips), { commits, paths: committedPaths }).catch(noteFailure),
  };
  return {
    paths: unique([...changed, ...committedPaths]),
    commits,
    base,
    findings,
    unhooked,
    unjudged: unique(unjudged),
  };
}
