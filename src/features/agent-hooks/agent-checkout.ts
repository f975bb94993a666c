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

/** A governed checkout, as an agent in some folder sees it. */
export interface Checkout {
  repository: Repository;
  reader: RepoReader;
  policy: Policy;
  /** What is wrong with the config, in which case the defaults stand in. */
  warning: string | undefined;
  /** A path of the checkout as one shell word, from the agent's folder. */
  word: (path: string) => string;
  /** The launcher, as such a word. */
  tool: string;
}

/** The checkout that holds `place`. It starts no git process, since this runs before every edit. */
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

/** Where these changes of folder lead. One that only the shell can work out is taken to lead nowhere. */
export function placeAfter(start: string, folders: readonly string[]): string {
  return realPath(resolve(start, ...folders.filter((one) => !/[$`~]/.test(one))));
}
