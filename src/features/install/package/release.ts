import { readdirSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { gunzipSync } from "node:zlib";
import { compareBuild, parse, type SemVer } from "semver";
import { RELEASES_PATH } from "../../../core/model/config/paths.ts";
import { ARCHIVE_PREFIX, ownRelease } from "../../../core/store/release/own-release.ts";
import { isOsMetadataFile, releaseDamageIn } from "../../../core/store/release/release-manifest.ts";
import { usageError } from "../../../lib/base/errors.ts";
import { someOf, unixText } from "../../../lib/base/text.ts";
import { shellWord } from "../../../lib/formats/shell-word.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { listFiles, pathWithin, readBytes, readStat } from "../../../lib/system/read.ts";
import { unpackTar } from "../../../lib/system/tar.ts";

export interface Release {
  version: string;
  folder: string;
  /** The files in the folder, including the manifest. */
  stored: Map<string, Buffer>;
  /** `stored`, with each archive replaced by the files in it. A staged 0.1.0 release has no archives. */
  files: Map<string, Buffer>;
}

/** A fork's release that 0.1.0 staged may have underscores and leading zeros in its version, which SemVer forbids. */
function parseVersion(text: string): SemVer | null {
  return /^\d\S*$/.test(text) ? parse(text.replaceAll("_", "-").replace(/\b0+(?=\d)/g, "")) : null;
}

export function isVersion(text: string): boolean {
  return parseVersion(text) !== null;
}

/** Sorts versions oldest first, including the build numbers that a fork may put after "+". */
export function byVersion(a: string, b: string): number {
  return compareBuild(parseVersion(a) ?? "0.0.0", parseVersion(b) ?? "0.0.0");
}

export function isExecutable(path: string): boolean {
  return /^(?:bin|hooks)\/[^.]+$/.test(path);
}

export function textIn({ files }: Release, path: string): string | undefined {
  const bytes = files.get(path);
  return bytes && unixText(bytes.toString());
}

/** Returns no files for a damaged archive, which `releaseDamageIn` reports. */
export function filesInArchive(archive: Buffer): Map<string, Buffer> {
  try {
    return unpackTar(gunzipSync(archive));
  } catch {
    return new Map();
  }
}

export function readRelease(folder: string): Release {
  const paths = listFiles(folder).filter((path) => !isOsMetadataFile(path));
  const bytesOf = (path: string): Buffer =>
    (readStat(join(folder, path))?.isFile() && readBytes(join(folder, path))) || Buffer.alloc(0);
  const stored = new Map(paths.map((path) => [path, bytesOf(path)]));
  const files = new Map(
    [...stored].flatMap(([path, bytes]) =>
      path.startsWith(ARCHIVE_PREFIX) ? [...filesInArchive(bytes)] : [[path, bytes]],
    ),
  );
  return { version: stored.get("VERSION")?.toString().trim() ?? "", folder, stored, files };
}

/**
 * The command that repairs staged releases. It names the running release, since the launcher may lead to a damaged one.
 */
export function repairCommand(userFolder?: string): string {
  const cli = join(ownRelease(), "bin", "ledgerline");
  return `node ${shellWord((userFolder && pathWithin(userFolder, cli)) ?? cli)} init --stage-only`;
}

export function readVerifiedRelease(folder: string, userFolder?: string): Release {
  const release = readRelease(folder);
  const damage = releaseDamageIn(release);
  if (damage.length === 0) return release;
  const cause = `The release in ${folder} is damaged: ${someOf(damage)} doesn't match its checksums.`;
  throw dirname(folder).endsWith(normalize(RELEASES_PATH))
    ? usageError(`${cause} To restore its true bytes:`, repairCommand(userFolder))
    : usageError(`${cause} Remove that folder, and build or install Ledgerline again.`);
}

/** The versions staged in the project, oldest first. */
export function listStagedVersions(root: string): string[] {
  const folder = join(root, RELEASES_PATH);
  return readStat(folder) ? readdirSync(folder).filter(isVersion).sort(byVersion) : [];
}

/** The sections of the release notes, by version. */
export function notesIn(release: Release): Map<string, string> {
  const sections = (textIn(release, "RELEASE-NOTES.md") ?? "").split(/^(?=#{1,3} +\[?v?\d+\.\d+\.\d+)/m);
  return new Map(
    sections.flatMap((section): [string, string][] => {
      const version = /^#+ +\[?v?(\d[\w.+-]*)/.exec(section)?.[1];
      return version && isVersion(version) ? [[version, section.trim()]] : [];
    }),
  );
}

/** A staged release's folder or, if that is missing, its copy in the git directory. */
export function findReleaseFolder({ root, sharedDir }: Repository, version: string): string {
  const folder = [join(root, RELEASES_PATH, version), join(sharedDir, "releases", version)].find((path) =>
    readStat(path),
  );
  if (folder !== undefined) return folder;
  throw usageError(
    `${RELEASES_PATH}/${version} is missing. Restore it from git, or stage it again with "ledgerline init" or ./install.sh.`,
  );
}

export function loadRelease(repository: Repository, version: string): Release {
  const release = readVerifiedRelease(findReleaseFolder(repository, version), repository.userFolder);
  if (release.version === version) return release;
  throw usageError(`${release.folder} holds the release ${release.version}. Give the folder that name.`);
}
