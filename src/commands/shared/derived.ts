import { isProtected } from "../../config/guard.ts";
import { readProjectText } from "../../files/read.ts";
import { applyEdits, type Edits } from "../../files/write.ts";
import { catalogOfFiles } from "../../gates/catalog.ts";
import { relativeTo } from "../../gates/working-ledger.ts";
import { currentBranch } from "../../git/branches.ts";
import { stagedFiles, stageTexts } from "../../git/staging.ts";
import { INDEX_NAME, staleRows, writeIndex } from "../../ledger/rule-index.ts";
import type { PlacedEntry } from "../../ledger/status.ts";
import { isDerived } from "../../text/derived-table.ts";
import type { Project } from "./project.ts";

/** What to write in the working tree, and what to stage. They differ, since unstaged work stays unstaged. */
export interface StagingPlan {
  write: Edits;
  stage: Edits;
}

export const NOTHING: StagingPlan = { write: new Map(), stage: new Map() };

export function together(...plans: StagingPlan[]): StagingPlan {
  return {
    write: new Map(plans.flatMap(({ write }) => [...write])),
    stage: new Map(plans.flatMap(({ stage }) => [...stage])),
  };
}

export function writtenAndStaged(edits: Edits): StagingPlan {
  return { write: edits, stage: edits };
}

export async function carryOut({ repository }: Project, { write, stage }: StagingPlan): Promise<void> {
  await applyEdits(repository.root, write, async () => {
    if (stage.size > 0) await stageTexts(repository, stage);
  });
}

/** Under `index: protected`, topic branches leave the indexes alone. */
export async function keepsIndexes({ repository, policy }: Project): Promise<boolean> {
  return policy.ledger.index === "always" || isProtected(policy.branches, (await currentBranch(repository)) ?? "");
}

/** Brings the index in line with the staged entries and those about to be staged. */
export async function planStagedIndex(
  { repository, policy }: Project,
  added: readonly PlacedEntry[] = [],
): Promise<StagingPlan> {
  const { dir } = policy.ledger;
  const path = `${dir}/${INDEX_NAME}`;
  const files = await stagedFiles(repository, [dir]);
  const file = files.find((staged) => staged.path === path);
  const [staged, { entries }] = await Promise.all([
    repository.trees.textOf(file),
    catalogOfFiles(repository, relativeTo(dir, files)),
  ]);
  const expected = writeIndex([...entries, ...added]);
  if (!file?.inConflict && staleRows(staged, expected).length === 0) return NOTHING;
  const working = readProjectText(repository.root, path);
  if ([staged, working].some((text) => text !== undefined && !isDerived(text))) return NOTHING;
  return writtenAndStaged(new Map([[path, expected]]));
}
