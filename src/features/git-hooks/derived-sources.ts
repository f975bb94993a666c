import { isProtected } from "../../core/model/config/loosenings.ts";
import { CONFIG_PATH } from "../../core/model/config/policy.ts";
import { PACKS_DIR } from "../../core/model/packs/names.ts";
import { AGENTS_DIR, PROJECT_FILE } from "../../core/model/rules/locations.ts";
import { RepoReader } from "../../core/store/repo-reader.ts";
import { valueOr } from "../../lib/base/result.ts";
import { matchesPath } from "../../lib/formats/globs/glob.ts";
import { shellPatternsOf } from "../../lib/formats/globs/shell-pattern.ts";
import { currentBranch } from "../../lib/git/history/branches.ts";
import { findCommit } from "../../lib/git/history/commits.ts";
import type { Repository } from "../../lib/git/repository.ts";
import type { TreeId } from "../../lib/git/trees.ts";
import { writeHookNote } from "./hook-note.ts";

const RULE_SOURCES = [
  CONFIG_PATH,
  PACKS_DIR,
  `**/${AGENTS_DIR}/rules`,
  `**/${AGENTS_DIR}/rules.md`,
  `*/**/${PROJECT_FILE}`,
  `${AGENTS_DIR}/knowledge`,
];

/**
 * Which derived files the staged `tree` may have made stale. Also writes the note of their sources that lets
 * `pre_commit` in hooks/launch.sh skip Node next time. `agentFiles` are the derived files that agents read.
 */
export async function findDerivedToRefresh(
  repository: Repository,
  tree: TreeId,
  agentFiles: readonly string[],
  build: string,
): Promise<"all" | "ledger" | "none"> {
  const { trees } = repository;
  const head = await findCommit(repository, "HEAD");
  const [config, parsed, differences] = await Promise.all([
    trees.file(tree, CONFIG_PATH),
    new RepoReader(repository).configIn(tree),
    trees.differences(head?.tree, tree),
  ]);
  const policy = valueOr(parsed);
  const branch = policy?.ledger.index === "protected" ? ((await currentBranch(repository)) ?? "") : undefined;
  // With `index: protected`, topic branches don't update the indexes, so here they may be stale whatever is staged.
  if (branch !== undefined && isProtected(policy?.branches ?? [], branch)) return "all";

  const sources = [...RULE_SOURCES, ...agentFiles];
  // A branch with no config uses another branch's, which may put the ledger anywhere.
  const ledger = policy?.ledger.dir;
  writeHookNote(repository, "derived", build, [
    [CONFIG_PATH],
    config ? [config.objectId] : [],
    branch === undefined ? [] : [`refs/heads/${branch}`],
    shellPatternsOf(sources),
    shellPatternsOf([ledger ?? "*.md"]),
  ]);
  const paths = differences.map(({ path }) => path);
  if (paths.some((path) => matchesPath(sources, path))) return "all";
  return paths.some((path) => (ledger ? `${path}/`.startsWith(`${ledger}/`) : path.endsWith(".md")))
    ? "ledger"
    : "none";
}
