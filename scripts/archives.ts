import { gzipSync } from "fflate";
import { ARCHIVE_PREFIX } from "../src/core/store/release/own-release.ts";
import { byText } from "../src/lib/base/text.ts";
import { packTar } from "../src/lib/system/tar.ts";

/** pre-commit's check-added-large-files refuses a file over 500 KiB. */
const MAX_ARCHIVE_BYTES = 490 * 1024;

type Entry = readonly [path: string, bytes: Buffer];

/** Uses fflate, pinned by the lock file, because Node's zlib output varies by version and processor. */
function compress(entries: readonly Entry[]): Buffer[] {
  const archive = Buffer.from(gzipSync(packTar(entries), { level: 9, mtime: 0 }));
  if (archive.length <= MAX_ARCHIVE_BYTES) return [archive];
  if (entries.length === 1) throw new Error(`${entries[0]?.[0]} is too large for one archive. Split it.`);
  const half = Math.ceil(entries.length / 2);
  return [...compress(entries.slice(0, half)), ...compress(entries.slice(half))];
}

/**
 * Packs the files as gzipped tars, which text tools skip. The names have no extension, since projects send "*.gz" to
 * Git LFS. What few runs need goes into later archives, so that most runs open only the first.
 */
export function packArchives(files: ReadonlyMap<string, Buffer>): Map<string, Buffer> {
  const entries = [...files].sort(([a], [b]) => byText(a, b));
  const isRare = ([path]: Entry): boolean => /^(lib\/|site\/|LICENSE)/.test(path) && path !== "lib/main";
  const archives = [entries.filter((entry) => !isRare(entry)), entries.filter(isRare)].flatMap(compress);
  return new Map(archives.map((bytes, at) => [`${ARCHIVE_PREFIX}${at + 1}`, bytes]));
}
