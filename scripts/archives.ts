import { gzipSync } from "fflate";
import { ARCHIVE_PREFIX } from "../src/core/store/release/own-release.ts";
import { byText } from "../src/lib/base/text.ts";
import { packTar } from "../src/lib/system/tar.ts";

/** pre-commit's check-added-large-files refuses a file over 500 KiB. */
const MAX_ARCHIVE_BYTES = 400 * 1024;

type Entry = readonly [path: string, bytes: Buffer];

/** Node's zlib gives other bytes from one version or processor to the next. This library is pinned by the lock file. */
function compress(entries: readonly Entry[]): Buffer[] {
  const archive = Buffer.from(gzipSync(packTar(entries), { level: 9, mtime: 0 }));
  if (archive.length <= MAX_ARCHIVE_BYTES) return [archive];
  if (entries.length === 1) throw new Error(`${entries[0]?.[0]} is too large for one archive. Split it.`);
  const half = Math.ceil(entries.length / 2);
  return [...compress(entries.slice(0, half)), ...compress(entries.slice(half))];
}

/**
 * Gzipped tar files, which text tools skip. They have no extension, since projects send "*.gz" to Git LFS.
 * The libraries come last and apart, so that most runs open only the first archive.
 */
export function packArchives(files: ReadonlyMap<string, Buffer>): Map<string, Buffer> {
  const entries = [...files].sort(([a], [b]) => byText(a, b));
  const isLibrary = ([path]: Entry): boolean => path.startsWith("lib/") && path !== "lib/main";
  const archives = [entries.filter((entry) => !isLibrary(entry)), entries.filter(isLibrary)].flatMap(compress);
  return new Map(archives.map((bytes, at) => [`${ARCHIVE_PREFIX}${at + 1}`, bytes]));
}
