import { join, relative, resolve, sep } from "node:path";
import { LAUNCHER_PATH } from "../../core/model/config/paths.ts";
import { CONFIG_PATH, DEFAULT_POLICY } from "../../core/model/config/policy.ts";
import type { Policy } from "../../core/model/config/schema.ts";
import { loadConfig } from "../../core/store/load-config.ts";
import { RepoReader } from "../../core/store/repo-reader.ts";
import { valueOr } from "../../lib/base/result.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";
import { Repository } from "../../lib/git/repository.ts";
import { realPath } from "../../lib/system/read.ts";

/** A checkout that uses Ledgerline, with paths relative to an agent's working directory. */
export interface Checkout {
  repository: Repository;
  reader: RepoReader;
  policy: Policy;
  /** Set if the config is invalid, in which case `policy` is the default one. */
  warning: string | undefined;
  /** Turns a path in the checkout into a shell word, relative to the agent's working directory. */
  word: (path: string) => string;
  /** The launcher's path, as a shell word. */
  tool: string;
}

/** Finds the checkout that holds `place`. No git process is started, since this runs before every edit. */
export async function findCheckout(place: string, agentFolder: string): Promise<Checkout | undefined> {
  const repository = Repository.locate(place);
  const reader = repository && new RepoReader(repository);
  const config = reader && (await loadConfig(reader.workingTree));
  if (!repository || !reader || !config) return undefined;
  const word = (path: string): string =>
    shellWord(relative(agentFolder, join(repository.root, path)).split(sep).join("/") || ".");
  const warning = config.ok
    ? undefined
    : `Warning: ${CONFIG_PATH}:${config.problem.line} can't be read: ${config.problem.cause}`;
  return { repository, reader, policy: valueOr(config) ?? DEFAULT_POLICY, warning, word, tool: word(LAUNCHER_PATH) };
}

/**
 * The directory after a series of `cd`s. One with `$`, `~` or a backtick is ignored, since only the shell can expand
 * it.
 */
export function folderAfterCds(start: string, folders: readonly string[]): string {
  return realPath(resolve(start, ...folders.filter((one) => !/[$`~]/.test(one))));
}
