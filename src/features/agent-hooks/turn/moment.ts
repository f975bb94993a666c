import { join } from "node:path";
import type { RepoReader } from "../../../core/store/repo-reader.ts";
import { readReflogMark } from "../../../lib/git/history/reflog.ts";
import { listUncommittedFiles } from "../../../lib/git/listing.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { savedVersion } from "../../../lib/system/file-version.ts";
import { readStat } from "../../../lib/system/read.ts";

/** The state of a checkout, as plain data. Two moments show what changed between them. */
export interface Moment {
  /** Each uncommitted path, with git's two status letters, and a stamp that is null if it can't be trusted. */
  files: [path: string, status: string, stamp: number | null][];
  /** Changes whenever HEAD moves. */
  headStamp: string;
  reflogMark: string | undefined;
  tips: [ref: string, commit: string][];
}

function readHeadStamp({ gitDir }: Repository): string {
  const logs = ["logs/HEAD", "reftable/tables.list"].map((name) => readStat(join(gitDir, name)));
  return logs.map((log) => `${log?.size} ${log?.mtimeMs}`).join();
}

/** Starts one `git status`, and other git processes only if HEAD has moved since `earlier`. */
export async function readMoment(reader: RepoReader, earlier?: Moment): Promise<Moment> {
  const { repository } = reader;
  const headStamp = readHeadStamp(repository);
  const known = earlier?.headStamp === headStamp ? earlier : undefined;
  const [uncommitted, reflogMark, tips] = await Promise.all([
    listUncommittedFiles(repository, ["--ignore-submodules=all"]),
    known ? known.reflogMark : readReflogMark(repository),
    known?.tips ?? reader.branches().then(({ all }) => all.map(({ ref, commit }): [string, string] => [ref, commit])),
  ]);
  const now = Date.now();
  const files = uncommitted.map(({ path, status }): Moment["files"][number] => {
    const stat = readStat(join(repository.root, path));
    const stamp = stat?.isFile() ? savedVersion(stat, now) : stat?.isSymbolicLink() ? stat.mtimeMs : 0;
    return [path, status, Number.isNaN(stamp) ? null : stamp];
  });
  return { files, headStamp, reflogMark, tips };
}

/** The uncommitted files that may have been written between two moments. */
export function filesWrittenBetween(earlier: Moment, later: Moment): Moment["files"] {
  const stamps = new Map(earlier.files.map(([path, , stamp]) => [path, stamp]));
  return later.files.filter(([path, , stamp]) => stamp === null || stamps.get(path) !== stamp);
}
