import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { readSetting } from "../../../lib/git/git-config.ts";
import { installLfsHooks, readLfsVersion } from "../../../lib/git/hook-commands.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { readStat, readText } from "../../../lib/system/read.ts";
import { failing, fine } from "../doctor/doctor-check.ts";
import type { HookManager } from "./descriptor.ts";

/*
 * Git LFS uploads from a pre-push hook, but doesn't install that if one exists. A push would then send pointers to
 * files that the server never gets. So each pre-push hook of ours starts the upload after the gate has passed. The
 * lines are in the hook itself, since the checkout may hold any release.
 */

const LFS_HOOK_LINE = 'git lfs pre-push "$@"';

/**
 * `feed` is an sh command that prints the hook's input. `isDoneElsewhere` is an sh test for an upload by another
 * script. A false negative is harmless: a second upload asks the server what it has, and sends nothing.
 */
export function lfsUploadLines(feed: string, isDoneElsewhere?: string): string[] {
  return [
    "# Git LFS installs no hook where another stands, so its upload starts here.",
    "ledgerline_git=$(git rev-parse --path-format=absolute --git-common-dir)",
    `if (cd "$ledgerline_git" && ls -d "$(git config lfs.storage || echo lfs)"/objects/??) >/dev/null 2>&1; then`,
    "  if ! git lfs version >/dev/null 2>&1; then",
    '    echo "ledgerline: this clone has Git LFS files, and git-lfs is not on the PATH to upload them. Install it." >&2',
    "    exit 3",
    "  fi",
    `  ${isDoneElsewhere === undefined ? "" : `${isDoneElsewhere} || `}${feed} | ${LFS_HOOK_LINE} || exit`,
    "fi",
  ];
}

/** An sh test of whether a script starts the upload itself. `word` is the script's path, quoted for sh. */
export function lfsUploadsIn(word: string): string {
  return `grep -qs '^git lfs pre-push' ${word}`;
}

/** Whether this clone has LFS files that a push may have to upload. `lfsUploadLines` has the same test in sh. */
async function holdsLfsObjects(repository: Repository): Promise<boolean> {
  const objects = resolve(repository.commonDir, (await readSetting(repository, "lfs.storage")) ?? "lfs", "objects");
  return readStat(objects) !== undefined && readdirSync(objects).some((name) => name.length === 2);
}

export const lfs: HookManager = {
  name: "Git LFS",
  async doctorCheck({ repository }, earlier) {
    const hooks = earlier.find(({ name }) => name === "hooks");
    // Where our hooks are left out, pre-push is Git LFS's own.
    if (hooks?.caveat || !(await holdsLfsObjects(repository))) return undefined;
    const version = await readLfsVersion(repository);
    if (version === undefined)
      return failing("This clone has Git LFS files and no git-lfs to upload them, so a push stops.", {
        advice: "Install git-lfs.",
      });
    return hooks?.ok
      ? fine(`pre-push uploads with ${version}`)
      : failing("Until the hooks are fixed, a push may upload no Git LFS file.", hooks?.fix);
  },
  // Our pre-push hook did the upload, so another hook must take over before the next push.
  async afterUninstall(repository, { root, folder, kind, scripts, findOwner }) {
    if (!(await holdsLfsObjects(repository))) return [];
    const script = join(scripts[0] === undefined ? folder : join(root, scripts[0]), "pre-push");
    if (kind === "own" && !readStat(script)) await installLfsHooks(repository);
    return findOwner(script)?.uploadsLfs || readText(script)?.includes("lfs pre-push")
      ? []
      : [`Nothing uploads Git LFS files now. Before you push, add this line to ${script}:\n\n    ${LFS_HOOK_LINE}`];
  },
};
