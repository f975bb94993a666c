import { dirname } from "node:path";
import { LAUNCHER_PATH } from "../../model/config/paths.ts";

/** The loader, src/faces/cli/start.ts, hands this to the program. */
declare const readPackedFile: (path: string) => Buffer | undefined;

/** A release keeps all but a few files in archives, whose paths are this and a number. */
export const ARCHIVE_PREFIX = "lib/archive-";

export const HOOK_NAMES = [
  "pre-commit",
  "pre-merge-commit",
  "prepare-commit-msg",
  "commit-msg",
  "post-commit",
  "post-rewrite",
  "post-merge",
  "pre-push",
] as const;

/** Sets $launcher to the checkout's, or where it has none (an old branch, a deleted folder) to the copy in git's folder. */
export const FIND_LAUNCHER = `launcher=${LAUNCHER_PATH}; [ -f "$launcher" ] || launcher=$(git rev-parse --git-common-dir)/ledgerline/bin/ledgerline`;

/** The release that is running: the loader is its bin/ledgerline. */
export function ownRelease(): string {
  return dirname(__dirname);
}

/** A file from the archives of the release that is running. */
export function readOwnFile(path: string): string {
  return readPackedFile(path)?.toString() ?? "";
}

export function readOwnTemplate(name: string): string {
  return readOwnFile(`templates/${name}`);
}
