import { dirname, join } from "node:path";
import { cannotVerify } from "../../lib/base/errors.ts";
import { matchesPath } from "../../lib/formats/globs/glob.ts";
import type { Repository } from "../../lib/git/repository.ts";
import type { TreeFile } from "../../lib/git/trees.ts";
import { checkOutIntoFolder, listIgnored, listUntracked } from "../../lib/git/worktree/scratch.ts";
import { canCopy, copyInstalled, type Relocation, relocated } from "../../lib/system/copy-installed.ts";
import { ranOutOfSpace } from "../../lib/system/disk-space.ts";
import { withInterruption } from "../../lib/system/interruption.ts";
import { readStat, realPath } from "../../lib/system/read.ts";
import { withScratchFolder } from "../../lib/system/scratch-folder.ts";
import { type CommandOptions, type CommandResult, runProjectCommand } from "../../lib/system/shell.ts";
import { writeFile } from "../../lib/system/write.ts";

/** The paths that package managers install. A proof gets only these, since build output contains today's code. */
const INSTALLED =
  /(?:^|\/)(?:node_modules|bower_components|\.yarn|\.pnp\.[\w.]+|vendor|\.bundle|deps|Pods|__pypackages__|\.pixi|[^/]+\.egg-info|\.env(?:\.[\w.]+)?)(?:\/|$)/;

/** The most that is copied of one ignored file or folder, other than installed dependencies. */
const MOST_IGNORED = { bytes: 512 * 1024 * 1024, files: 50_000 };

export interface ScratchContent {
  commit: string;
  /** Stored files in place of the commit's. Undefined removes one. */
  files?: ReadonlyMap<string, TreeFile | undefined>;
  texts?: ReadonlyMap<string, string>;
  /** Globs of untracked files to bring along, beside the installed dependencies. */
  alsoCopy?: readonly string[];
  /** Also copy everything that git ignores, such as build output. */
  withIgnored?: boolean;
  /** Links each installed package instead of copying it. */
  linksPackages?: boolean;
}

/** Runs a command in a folder of the scratch checkout. Paths in its output are rewritten to the working tree's. */
export type ScratchRunner = (command: string, folder: string, options: CommandOptions) => Promise<CommandResult>;

export interface ScratchCheckout {
  folder: string;
  run: ScratchRunner;
  /** The ignored paths of the working tree that it lacks. */
  leftOut: string[];
}

/** The untracked paths to copy into a checkout, and the ignored ones that are left out. */
async function listCopies(
  repository: Repository,
  scratch: string,
  { alsoCopy = [], withIgnored }: ScratchContent,
): Promise<{ copies: string[]; leftOut: string[] }> {
  const [{ untracked, submodules }, ignored] = await Promise.all([listUntracked(repository), listIgnored(repository)]);
  const isVirtualEnvironment = (path: string): boolean =>
    ["pyvenv.cfg", "conda-meta"].some((mark) => readStat(join(repository.root, path, mark)));
  const isAsked = (path: string): boolean =>
    matchesPath(alsoCopy, path) || alsoCopy.some((glob) => glob.startsWith(`${path}/`));
  const isNeeded = (path: string): boolean => INSTALLED.test(path) || isAsked(path) || isVirtualEnvironment(path);
  const isLacking = (path: string): boolean => !readStat(join(scratch, path));
  const needed = untracked.filter((path) => isNeeded(path) && isLacking(path));
  const others = ignored.filter((path) => isLacking(path) && !needed.some((one) => `${path}/`.startsWith(`${one}/`)));
  const copied = new Set(
    others.filter((path) => isNeeded(path) || (withIgnored && canCopy(join(repository.root, path), MOST_IGNORED))),
  );
  return { copies: [...needed, ...copied, ...submodules], leftOut: others.filter((path) => !copied.has(path)) };
}

function runnerIn(relocation: Relocation, interruption: AbortSignal): ScratchRunner {
  // Point paths in the environment, such as a virtualenv in PATH, at the checkout. Cargo must not share its build
  // folder.
  const env = Object.fromEntries(
    Object.entries(process.env)
      .filter(([name]) => name !== "CARGO_TARGET_DIR")
      .map(([name, value = ""]) => [name, name === "HOME" ? value : relocated(value, relocation)]),
  );
  return async (command, folder, options) => {
    interruption.throwIfAborted();
    const result = await runProjectCommand(relocated(command, relocation), join(relocation.to, folder), {
      ...options,
      env: { ...env, ...options.env },
    });
    // A full disk could be mistaken for the bug, and "prove" a guard that guards nothing.
    if (!result.ok && ranOutOfSpace(dirname(relocation.to), result.output))
      throw cannotVerify(
        `The disk is full under ${dirname(relocation.to)}, so it shows nothing that this failed: ${command}\nFree some space, or set TMPDIR to a folder that has it, and run the command again.`,
      );
    return { ...result, output: result.output.replaceAll(relocation.to, () => relocation.from) };
  };
}

/** Makes a checkout outside the working tree, with a copy of its installed dependencies, and always removes it. */
export function withScratchCheckout<T>(
  repository: Repository,
  content: ScratchContent,
  work: (checkout: ScratchCheckout) => Promise<T>,
): Promise<T> {
  return withInterruption((interruption) =>
    withScratchFolder("ledgerline-checkout", async (folder) => {
      const relocation = { from: realPath(repository.root), to: folder };
      await checkOutIntoFolder(repository, folder, content.commit, content.files ?? new Map());
      for (const [path, text] of content.texts ?? []) writeFile(join(folder, path), text);
      const { copies, leftOut } = await listCopies(repository, folder, content);
      for (const path of copies) await copyInstalled(path, relocation, interruption, content.linksPackages);
      return work({ folder, run: runnerIn(relocation, interruption), leftOut });
    }),
  );
}
