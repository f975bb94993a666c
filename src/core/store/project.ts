import { type Failure, usageError } from "../../lib/base/errors.ts";
import { findCommit } from "../../lib/git/history/commits.ts";
import { Repository } from "../../lib/git/repository.ts";
import type { Edits } from "../../lib/system/write.ts";
import { CONFIG_PATH } from "../model/config/policy.ts";
import type { Policy } from "../model/config/schema.ts";
import type { Rulebook } from "../model/rules/rulebook.ts";
import { findGoverningConfig, invalidConfig, loadConfig } from "./load-config.ts";
import { RepoReader } from "./repo-reader.ts";
import type { Snapshot } from "./snapshot.ts";

/** What core needs to know about coding agents. Passed in, because core may not import their descriptors. */
export interface AgentSupport {
  /** The environment variable that shows that a coding agent is running this command, if any. */
  findSign: () => string | undefined;
  /** The edits that bring the files that agents read up to date with these rules. */
  planFiles: (snapshot: Snapshot, book: Rulebook) => Promise<Edits>;
}

export interface Project {
  agents: AgentSupport;
  repository: Repository;
  reader: RepoReader;
  policy: Policy;
}

export function notGoverned(): Failure {
  return usageError(
    `This repository has no ${CONFIG_PATH}. Install Ledgerline with "./install.sh --apply DIR" or "ledgerline init".`,
  );
}

/** The working tree's policy. On a branch from before Ledgerline was adopted, the default branch's. */
export async function checkoutPolicy(reader: RepoReader): Promise<Policy | undefined> {
  const own = await loadConfig(reader.workingTree);
  if (own?.ok === false) throw invalidConfig(own.problem);
  if (own) return own.value;
  const [head, { defaults }] = await Promise.all([findCommit(reader.repository, "HEAD"), reader.branches()]);
  for (const commit of [head?.id, ...defaults.map((branch) => branch.commit)]) {
    const { policy } = await findGoverningConfig(reader, commit);
    if (policy) return policy;
  }
  return undefined;
}

export async function projectOf(repository: Repository, agents: AgentSupport): Promise<Project> {
  const reader = new RepoReader(repository.withWorkingTree());
  const policy = await checkoutPolicy(reader);
  if (!policy) throw notGoverned();
  return { repository, reader, policy, agents };
}

export async function loadProject(folder: string, agents: AgentSupport): Promise<Project> {
  return projectOf(await Repository.openWorkingTree(folder), agents);
}
