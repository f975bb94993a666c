import { SETTING_GLOBS } from "../../core/judge/watched.ts";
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
import { mergeState } from "../../lib/git/worktree/merge-state.ts";
import { removeHookNote, writeHookNote } from "./hook-note.ts";

const RULE_SOURCES = [
  CONFIG_PATH,
  PACKS_DIR,
  `**/${AGENTS_DIR}/rules`,
  `**/${AGENTS_DIR}/rules.md`,
  `*/**/${PROJECT_FILE}`,
  `${AGENTS_DIR}/knowledge`,
];

export interface StaleDerived {
  stale: "all" | "ledger" | "none";
  /** Set where only what has landed could have made them stale. Call it if the refresh finds nothing to do. */
  noteFresh?: () => void;
}

/** What `pre_commit` in hooks/launch.sh compares, to skip Node. */
interface DerivedNote {
  /** The index must equal this in every source. */
  base: string;
  /** A revision that must still name this object, or none. */
  revision: [name: string, id: string | undefined];
  branch: string | undefined;
  sources: readonly string[];
  ledger: string;
}

function writeNote(repository: Repository, build: string, note: DerivedNote): void {
  const [name, id] = note.revision;
  writeHookNote(repository, "derived", build, [
    [note.base],
    [name],
    id === undefined ? [] : [id],
    note.branch === undefined ? [] : [`refs/heads/${note.branch}`],
    shellPatternsOf(note.sources),
    shellPatternsOf([note.ledger]),
  ]);
}

/**
 * Which derived files the staged `tree` may have made stale. Also writes the note that lets the launcher skip Node next
 * time. `agentFiles` are the derived files that agents read.
 */
export async function findDerivedToRefresh(
  repository: Repository,
  tree: TreeId,
  agentFiles: readonly string[],
  build: string,
): Promise<StaleDerived> {
  const { trees } = repository;
  const head = await findCommit(repository, "HEAD");
  const [config, parsed, differences] = await Promise.all([
    trees.file(tree, CONFIG_PATH),
    new RepoReader(repository).configIn(tree),
    trees.differences(head?.tree, tree),
  ]);
  const policy = valueOr(parsed);
  const branch = policy?.ledger.index === "protected" ? ((await currentBranch(repository)) ?? "") : undefined;
  const paths = differences.map(({ path }) => path);
  // A branch with no config uses another branch's, which may put the ledger anywhere.
  const ledger = policy?.ledger.dir;
  const touchesLedger = paths.some((path) => (ledger ? `${path}/`.startsWith(`${ledger}/`) : path.endsWith(".md")));

  // With `index: protected`, topic branches don't update the indexes, so here they may be stale whatever is staged.
  if (ledger && branch !== undefined && isProtected(policy.branches, branch)) {
    removeHookNote(repository, "derived");
    const sources = [...SETTING_GLOBS, ...agentFiles, ledger];
    const isSourceStaged = touchesLedger || paths.some((path) => matchesPath(sources, path));
    if (!head || isSourceStaged || mergeState(repository).kind !== "plain") return { stale: "all" };
    // A pull may bring an entry and the rollback that takes it, which leaves the tree as it was. It sets ORIG_HEAD.
    const revision: DerivedNote["revision"] = ["ORIG_HEAD", (await findCommit(repository, "ORIG_HEAD"))?.id];
    const note = { base: head.tree, revision, branch, sources, ledger };
    return { stale: "all", noteFresh: () => writeNote(repository, build, note) };
  }

  const sources = [...RULE_SOURCES, ...agentFiles];
  const revision: DerivedNote["revision"] = [`HEAD:${CONFIG_PATH}`, config?.objectId];
  writeNote(repository, build, { base: "HEAD", revision, branch, sources, ledger: ledger ?? "*.md" });
  if (paths.some((path) => matchesPath(sources, path))) return { stale: "all" };
  return { stale: touchesLedger ? "ledger" : "none" };
}
