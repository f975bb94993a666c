import { CONFIG_PATH, VERSION_IN_FRONT_MATTER } from "../../../core/model/config/policy.ts";
import type { Policy } from "../../../core/model/config/schema.ts";
import { isDerived } from "../../../core/model/derived-table.ts";
import { INDEX_NAME } from "../../../core/model/ledger/ledger-index.ts";
import { triggerIndexPath } from "../../../core/model/rules/locations.ts";
import { someOf } from "../../../lib/base/text.ts";
import { listIgnoredAmong } from "../../../lib/git/git-config.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { readProjectText } from "../../../lib/system/read.ts";
import { agentsNamed } from "../../../tools/clients/registry.ts";
import { pathsInTrueCase } from "../plan/true-case.ts";

/** A file or setting of the owner's that keeps Ledgerline from working, and that we must not change. */
export interface Obstacle {
  cause: string;
  fix: string;
}

export async function findObstacles(
  repository: Repository,
  policy: Policy,
  agents: readonly string[],
): Promise<Obstacle[]> {
  const index = `${policy.ledger.dir}/${INDEX_NAME}`;
  const needed = [
    CONFIG_PATH,
    index,
    triggerIndexPath(""),
    ...policy.kernel.files,
    ...agentsNamed(agents).flatMap(({ hooks }) => hooks?.settingsPath ?? []),
  ];
  const ignored = await listIgnoredAmong(repository, needed);
  const found: Obstacle[] = [];
  if (ignored.length > 0)
    found.push({
      cause: `Git ignores ${someOf(ignored)}, so no other clone would be governed.`,
      fix: `Take out the pattern that "git check-ignore -v ${ignored[0]}" names.`,
    });
  const indexText = readProjectText(repository.root, index);
  if (indexText !== undefined && !isDerived(indexText))
    found.push({
      cause: `${index} is your own file, and the index needs that name.`,
      fix: "Rename it, or set ledger.dir.",
    });
  return [...found, ...(await findMisspeltPaths(repository, policy))];
}

async function findMisspeltPaths(repository: Repository, { ledger, kernel }: Policy): Promise<Obstacle[]> {
  const versionFile = kernel.version === VERSION_IN_FRONT_MATTER ? [] : [kernel.version];
  const paths = [...kernel.files, ...versionFile, ledger.dir, kernel.rfcs];
  const spellings = await pathsInTrueCase(repository, Object.fromEntries(paths.map((path) => [path, path])));
  const wrong = Object.entries(spellings).filter(([configured, real]) => configured !== real);
  if (wrong.length === 0) return [];
  const [configured, real] = [wrong.map(([path]) => path).join(", "), wrong.map(([, path]) => path).join(", ")];
  return [
    {
      cause: `The config says ${configured}, where the project has ${real}. Git tells the two apart, so nothing there is guarded.`,
      fix: `Write ${real} in ${CONFIG_PATH}. Once the config has landed, a new path for the kernel needs an RFC.`,
    },
  ];
}
