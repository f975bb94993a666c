import { checkConsistency } from "../checks/consistency.ts";
import type { Finding } from "../checks/finding.ts";
import { inMode } from "../checks/run-checks.ts";
import { indexStateOf } from "./builder/rule-index.ts";
import type { Setting } from "./builder/setting.ts";
import { catalogOfFiles } from "./catalog.ts";

/** What is wrong with the result as it stands, whoever did it. */
export async function consistencyFindings({ sources, policy, trees, ledgers }: Setting): Promise<Finding[]> {
  const { repository } = sources;
  const files = await repository.trees.files(ledgers.result.tree);
  const [catalog, index, config] = await Promise.all([
    catalogOfFiles(repository, files),
    indexStateOf(sources, ledgers.result),
    sources.policies.inTree(trees.result),
  ]);
  const state = { policy, dir: ledgers.result.dir, names: files.map(({ path }) => path), ...catalog, index, config };
  return inMode(policy, checkConsistency(state));
}
