import { EXIT, Failure, shallowClone } from "../../lib/base/errors.ts";
import { NOT_A_FILE, type ParseResult, type Problem, parseError, valueOr } from "../../lib/base/result.ts";
import { listCommitsTouching } from "../../lib/git/history/walk.ts";
import { CONFIG_PATH } from "../model/config/policy.ts";
import { readConfig } from "../model/config/read-config.ts";
import type { Policy } from "../model/config/schema.ts";
import type { RepoReader } from "./repo-reader.ts";
import type { Snapshot } from "./snapshot.ts";

export interface GoverningConfig {
  /** Undefined when no version of the config was ever valid. */
  policy: Policy | undefined;
  commit: string | undefined;
}

export function invalidConfig({ cause, line }: Problem): Failure {
  const finding = { code: "config-invalid", message: cause, fix: "Fix the file.", path: CONFIG_PATH, line };
  return new Failure(EXIT.usageError, `config-invalid: ${CONFIG_PATH}:${line}: ${cause}`, undefined, finding);
}

/** A snapshot's config, or undefined if it has none. Parsing is memoized, so equal configs in git are one object. */
export async function loadConfig(snapshot: Snapshot): Promise<ParseResult<Policy> | undefined> {
  const file = await snapshot.findFile(CONFIG_PATH);
  if (!file) return undefined;
  const parse = async (): Promise<ParseResult<Policy>> => {
    const text = await file.read();
    return text === undefined ? parseError(NOT_A_FILE) : readConfig(text);
  };
  return file.version === undefined ? parse() : snapshot.repository.once(`config ${file.version}`, parse);
}

/** The config in force at a commit: its own, or else its newest valid one, so that a typo can be repaired. */
export async function findGoverningConfig(reader: RepoReader, commit: string | undefined): Promise<GoverningConfig> {
  if (commit === undefined) return { policy: undefined, commit };
  const own = await reader.configIn(await reader.treeOf(commit));
  if (own?.ok) return { policy: own.value, commit };
  if (!(await reader.isGoverned(commit))) return { policy: undefined, commit: undefined };
  const { start } = await reader.governedLine(commit);
  for (const earlier of await listCommitsTouching(reader.repository, commit, start ? [start] : [], CONFIG_PATH)) {
    const policy = valueOr(await reader.configIn(await reader.treeOf(earlier)));
    if (policy) return { policy, commit: earlier };
  }
  if (own && reader.repository.isShallow) throw shallowClone("the last valid config lies in the history that it lacks");
  return { policy: undefined, commit: undefined };
}
