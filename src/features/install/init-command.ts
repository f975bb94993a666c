import { join, resolve } from "node:path";
import { RELEASES_PATH } from "../../core/model/config/paths.ts";
import { EXIT, type ExitCode, usageError } from "../../lib/base/errors.ts";
import { requireRecentGit } from "../../lib/git/git-config.ts";
import { Repository } from "../../lib/git/repository.ts";
import { realPath } from "../../lib/system/read.ts";
import { print, printStderr } from "../../terminal/print.ts";
import { adapt } from "./adapt-command.ts";
import { type AdaptOptions, choiceFlags } from "./adapt-options.ts";
import { cdToRootPrefix } from "./adapt-text.ts";
import { listStagedVersions } from "./package/release.ts";
import { stageOwnRelease, unstageRelease } from "./package/stage.ts";

export interface InitOptions extends AdaptOptions {
  stageOnly?: boolean;
}

export async function run(folder: string | undefined, options: InitOptions): Promise<ExitCode> {
  await requireRecentGit(process.cwd());
  const named = realPath(resolve(folder ?? "."));
  const repository = await Repository.openWorkingTree(named);
  const { root } = repository;
  if (folder !== undefined && named !== root)
    throw usageError(
      `${folder} is not the top of a git repository. It lies inside ${root}; name that, or run "git init" there first.`,
    );
  const { release, isNew } = await stageOwnRelease(repository, { willApply: !options.stageOnly, notify: printStderr });
  const { version } = release;
  if (options.stageOnly) {
    const to = listStagedVersions(root).at(-1) === version ? "" : ` --to ${version}`;
    print(
      `${isNew ? "Staged" : "Already staged:"} ${join(root, RELEASES_PATH, version)}\nNothing else was touched. To see what applying it would do:\n`,
    );
    print(
      `\n    ${cdToRootPrefix(repository, process.cwd())}${RELEASES_PATH}/${version}/bin/ledgerline adapt${to}${choiceFlags(options)}`,
    );
    return EXIT.clean;
  }
  try {
    return await adapt(repository, release, { ...options, apply: true });
  } catch (error) {
    if (isNew) unstageRelease(version, root);
    throw error;
  }
}
