import { gitFailure, OFFLINE } from "../process.ts";
import type { Repository } from "../repository.ts";
import { revisionInput } from "./commits.ts";

export interface LoggedCommit extends CommitWithMessage {
  tree: string;
  /** The author date in seconds; `day` is that date in the author's time zone. A rebase preserves both. */
  time: number;
  day: string;
}

export interface ChangedBlob {
  path: string;
  /** The blob ids before and after. The id is all zeros on a side that lacks the file. */
  blobs: [string, string];
}

/** Lists commits with their full messages, newest first. `recent` limits the walk by age and by count. */
export async function listMessages(
  repository: Repository,
  tips: readonly string[],
  excluded: readonly string[],
  recent?: { since: number; most: number },
): Promise<LoggedCommit[]> {
  const walk = recent ? [`--max-age=${Math.max(recent.since, 0)}`, `--max-count=${recent.most}`] : ["--date-order"];
  const format = "--format=%x00%H %T %at %as %P%n%s%n%b";
  const args = ["rev-list", ...walk, "--no-commit-header", "--encoding=UTF-8", format, "--stdin"];
  const records = (await repository.git(args, { input: revisionInput(tips, excluded) })).split("\0").slice(1);
  return records.map((record) => {
    const [head = "", subject = ""] = record.split("\n", 2);
    const [id = "", tree = "", time, day = "", ...parents] = head.trimEnd().split(" ");
    return {
      id,
      tree,
      time: Number(time),
      day,
      parents,
      subject,
      body: record.slice(head.length + subject.length + 2),
    };
  });
}

export async function isPartialClone(repository: Repository): Promise<boolean> {
  const keys = String.raw`^(remote\..*\.promisor|extensions\.partialclone)$`;
  return (await repository.lines(["config", "--get-regexp", keys])).length > 0;
}

export async function isTreelessClone(repository: Repository): Promise<boolean> {
  const key = String.raw`^remote\..*\.partialclonefilter$`;
  return (await repository.lines(["config", "--get-regexp", key, "tree:|object:type"])).length > 0;
}

/** The given tree and blob ids that exist in this clone. A partial clone fetches nothing. */
export async function listPresentObjects(repository: Repository, ids: readonly string[]): Promise<Set<string>> {
  const args = ["rev-list", "--objects", "--no-object-names", "--filter=tree:0", "--missing=allow-any"];
  const input = revisionInput(ids, []);
  return new Set(await repository.lines([...args, "--ignore-missing", "--stdin"], { input, env: OFFLINE }));
}

/** The files that each commit changed. In a partial clone, git may stop at a missing tree and omit later commits. */
export async function listChangedBlobs(
  repository: Repository,
  commits: readonly string[],
  isPartial: boolean,
): Promise<Map<string, ChangedBlob[]>> {
  const args = ["diff-tree", "--stdin", "--always", "-r", "-z", "--raw", "--no-abbrev", "--no-renames"];
  const { status, stdout, stderr } = await repository.tryGit(args, { input: revisionInput(commits, []), env: OFFLINE });
  if (status !== 0 && !isPartial) throw gitFailure(args, stderr);
  const words = stdout.toString().split("\0");
  const files = new Map<string, ChangedBlob[]>();
  let current: ChangedBlob[] = [];
  for (let at = 0; at < words.length - 1; at++) {
    const word = words[at] ?? "";
    if (word.startsWith(":")) {
      const [, , before = "", after = ""] = word.split(" ");
      current.push({ path: words[++at] ?? "", blobs: [before, after] });
    } else {
      current = [];
      files.set(word, current);
    }
  }
  return files;
}

/** The changed lines of each file, keyed by "BEFORE..AFTER" blob ids. Files over 512 KiB are skipped as binary. */
export async function readChangedLines(
  repository: Repository,
  commits: readonly string[],
): Promise<Map<string, ChangedLines>> {
  const diff = ["diff-tree", "--stdin", "-p", "-U0", "--full-index", "--no-renames", "--ignore-submodules"];
  const input = revisionInput(commits, []);
  const patch = await repository.git(["-c", "core.bigFileThreshold=512k", ...diff], { input, env: OFFLINE });
  const changes = new Map<string, ChangedLines>();
  for (const file of patch.split("\ndiff --git ").slice(1)) {
    const [, blobs] = /\nindex (\S+)/.exec(file) ?? [];
    const hunks = file.indexOf("\n@@ ");
    if (blobs === undefined || hunks < 0) continue;
    const lines = file.slice(hunks).split("\n");
    const marked = (mark: string): string[] => lines.filter((line) => line[0] === mark).map((line) => line.slice(1));
    changes.set(blobs, { added: marked("+"), removed: marked("-") });
  }
  return changes;
}

export interface CommitWithMessage {
  id: string;
  parents: string[];
  subject: string;
  body: string;
}

export interface ChangedLines {
  added: string[];
  removed: string[];
}
