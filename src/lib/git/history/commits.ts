import { shallowClone } from "../../base/errors.ts";
import { clip, unique } from "../../base/text.ts";
import { fieldsOf, type MessageField, subjectOf } from "../../formats/commit-message.ts";
import { missingObject } from "../objects.ts";
import { BUFFERED, gitFailure } from "../process.ts";
import type { Repository } from "../repository.ts";
import { describeUnknownRevision } from "./revisions.ts";

export interface Author {
  name: string;
  email: string;
}

export interface CommitShape {
  id: string;
  tree: string;
  parents: string[];
}

export interface Commit extends CommitShape {
  author: Author;
  /** The committer's time, in seconds. */
  time: number;
  subject: string;
  fields: readonly MessageField[];
}

const NO_FIELDS: readonly MessageField[] = [];

export function revisionInput(tips: readonly string[], excluded: readonly string[]): string {
  return [...unique(tips), ...unique(excluded).map((id) => `^${id}`), ""].join("\n");
}

/** The commits reachable from `tips` but not from `excluded`, in topological order, children first. */
export async function listCommits(
  repository: Repository,
  tips: readonly string[],
  excluded: readonly string[],
): Promise<Commit[]> {
  return tips.every((tip) => excluded.includes(tip))
    ? []
    : readListing(repository, "--date-order", revisionInput(tips, excluded));
}

/** The given commits without their ancestors, in no particular order. */
export async function describeCommits(repository: Repository, ids: readonly string[]): Promise<Commit[]> {
  return ids.length === 0 ? [] : readListing(repository, "--no-walk=unsorted", revisionInput(ids, []));
}

async function readListing(repository: Repository, walk: string, input: string): Promise<Commit[]> {
  const format = "--format=%x00%H %T %ct %P%n%an%n%ae%n%B";
  const args = ["rev-list", walk, "--no-commit-header", "--encoding=UTF-8", format, "--stdin"];
  const authors = new Map<string, Author>();
  const commits: Commit[] = [];
  // Records are parsed as they arrive, so a long history is never in memory as text.
  let unread: Buffer[] = [];
  const onOutput = (chunk: Buffer): void => {
    const last = chunk.lastIndexOf(0);
    if (last >= 0) readRecords(Buffer.concat([...unread, chunk.subarray(0, last)]), authors, commits);
    if (last >= 0) unread = [];
    unread.push(chunk.subarray(Math.max(last, 0)));
  };
  const { status, stderr } = await repository.tryGit(args, { input, onOutput, env: BUFFERED });
  if (status !== 0) throw gitFailure(args, stderr);
  readRecords(Buffer.concat(unread), authors, commits);
  return commits;
}

/** Each record starts with a NUL. */
function readRecords(listing: Buffer, authors: Map<string, Author>, commits: Commit[]): void {
  for (let at = 1; at < listing.length; ) {
    const next = listing.indexOf(0, at);
    const end = next < 0 ? listing.length : next;
    // Each part is decoded on its own: a slice of one long string would keep every message in memory.
    const idsEnd = listing.indexOf(10, at);
    const nameEnd = listing.indexOf(10, idsEnd + 1);
    const authorEnd = listing.indexOf(10, nameEnd + 1);
    const [id = "", tree = "", time, ...parents] = listing.toString("latin1", at, idsEnd).trimEnd().split(" ");
    const authorText = listing.toString("utf8", idsEnd + 1, authorEnd);
    let author = authors.get(authorText);
    if (!author) {
      const [name = "", email = ""] = authorText.split("\n");
      author = { name, email };
      authors.set(authorText, author);
    }
    const fields = fieldsOf(listing.toString("utf8", authorEnd + 1, end));
    const subjectEnd = Math.min(end, authorEnd + 400, Math.max(listing.indexOf(10, authorEnd + 2), authorEnd + 1));
    const subject = clip(subjectOf(listing.toString("utf8", authorEnd + 1, subjectEnd)), 100);
    commits.push({
      id,
      tree,
      parents,
      author,
      time: Number(time),
      subject,
      fields: fields.length > 0 ? fields : NO_FIELDS,
    });
    at = end + 1;
  }
}

/** The commit that a revision names, or undefined. */
export async function findCommit(repository: Repository, revision: string): Promise<CommitShape | undefined> {
  if (/[\n\r\0]/.test(revision)) return undefined;
  const object = await repository.objects.find(`${revision}^{commit}`);
  if (!object) return undefined;
  const header = object.content.toString("latin1", 0, object.content.indexOf("\nauthor "));
  const [tree = "", ...parents] = header.split("\n").map((line) => line.slice(line.indexOf(" ") + 1));
  return { id: object.id, tree, parents };
}

export async function readCommit(repository: Repository, id: string): Promise<CommitShape> {
  const commit = await findCommit(repository, id);
  if (!commit) throw repository.isShallow ? shallowClone(`lacks the commit ${id.slice(0, 12)}`) : missingObject(id);
  return commit;
}

/** The id of the commit that a user named. Throws an error with a fix if the clone lacks it. */
export async function resolveRevision(repository: Repository, revision: string): Promise<string> {
  const commit = await findCommit(repository, revision);
  if (commit) return commit.id;
  throw await describeUnknownRevision(repository, revision);
}

/** Leaves out each commit that is an ancestor of another. */
export async function findNewestCommits(repository: Repository, commits: readonly string[]): Promise<string[]> {
  const distinct = unique(commits);
  return distinct.length < 2 ? distinct : repository.lines(["merge-base", "--independent", ...distinct]);
}

export async function mergeBase(repository: Repository, commits: readonly string[]): Promise<string | undefined> {
  return (await repository.lines(["merge-base", "--octopus", ...commits]))[0];
}

export async function isAncestor(repository: Repository, older: string, newer: string): Promise<boolean> {
  return older === newer || (await repository.lines(["merge-base", "--all", older, newer])).includes(older);
}

export async function countMissing(
  repository: Repository,
  tips: readonly string[],
  excluded: readonly string[],
): Promise<number> {
  return Number(await repository.git(["rev-list", "--count", "--stdin"], { input: revisionInput(tips, excluded) }));
}

export async function pendingAuthor(repository: Repository): Promise<Author> {
  const { stdout } = await repository.tryGit(["var", "GIT_AUTHOR_IDENT"]);
  const [, name = "", email = ""] = /^(.*?) <(.*)>/.exec(stdout.toString()) ?? [];
  return { name, email };
}
