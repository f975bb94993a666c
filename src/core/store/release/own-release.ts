import { dirname } from "node:path";
import { LAUNCHER_PATH } from "../../model/config/paths.ts";

/** Provided at run time by the loader, src/faces/cli/start.ts. */
declare const readPackedFile: (path: string) => Buffer | undefined;

/** A release keeps most of its files in archives, each named with this prefix and a number. */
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

/** Shell code that sets $launcher to the checkout's launcher or, if that is missing, to the copy in git's folder. */
export const FIND_LAUNCHER = `launcher=${LAUNCHER_PATH}; [ -f "$launcher" ] || launcher=$(git rev-parse --git-common-dir)/ledgerline/bin/ledgerline`;

/** The folder of the running release. `__dirname` is its bin/, where the loader is. */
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
