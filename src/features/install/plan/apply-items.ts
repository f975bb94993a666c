import { dirname, join } from "node:path";
import { errorCode, usageError } from "../../../lib/base/errors.ts";
import { readSetting, setLocalSetting } from "../../../lib/git/git-config.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { withLock } from "../../../lib/system/lock.ts";
import { readStat, readText } from "../../../lib/system/read.ts";
import { remove, removeEmptyParents, sweepScratch, writeFile, writeLink } from "../../../lib/system/write.ts";
import { recordRunBits } from "./run-bits.ts";
import {
  type FileContent,
  type InstallPlan,
  type InstallStep,
  type PlanItem,
  readContent,
  sameBytes,
  sameContent,
} from "./steps.ts";

function journalFile({ stateDir }: Repository): string {
  return join(stateDir, "journal.json");
}

function makeLink(place: string, target: string): void {
  try {
    writeLink(place, target);
  } catch (error) {
    if (!["ENOSYS", "ENOTSUP"].includes(errorCode(error) ?? "")) throw error;
    throw usageError(
      `Can't write ${place}: this file system has no symlinks. Run "git config core.symlinks false", and then the command again.`,
    );
  }
}

function writeContent(repository: Repository, place: string, content: FileContent): void {
  if (!content) {
    remove(place);
    // Git's own hooks folder stays, even when it is empty.
    if (dirname(place) === join(repository.commonDir, "hooks")) return;
    removeEmptyParents(place, place.startsWith(repository.commonDir) ? repository.commonDir : repository.root);
  } else if ("link" in content) makeLink(place, content.link);
  else writeFile(place, Buffer.from(content.base64, "base64"), content.mode, repository.stateDir);
}

/** Puts back what the steps changed. A file that someone has edited since stays as it is, and is returned. */
async function undo(repository: Repository, steps: readonly InstallStep[]): Promise<string[]> {
  const edited: string[] = [];
  for (const step of steps.toReversed()) {
    if (step.kind === "setting") {
      if ((await readSetting(repository, step.key, "local")) === step.after)
        await setLocalSetting(repository, step.key, step.before);
      continue;
    }
    sweepScratch(dirname(step.place));
    const now = readContent(step.place);
    // Some file systems keep no modes, so what we wrote may not have the mode that we gave it.
    if (sameBytes(now, step.after) || (!now && !step.before)) writeContent(repository, step.place, step.before);
    else if (!sameBytes(now, step.before)) edited.push(step.place);
  }
  remove(journalFile(repository));
  return edited;
}

export function wasInterrupted(repository: Repository): boolean {
  return readStat(journalFile(repository)) !== undefined;
}

/** Undoes an apply that was killed, so that a new plan starts from a whole state. The caller holds the lock. */
export async function undoInterrupted(repository: Repository): Promise<string[] | undefined> {
  const journal = readText(journalFile(repository));
  if (journal === undefined) return undefined;
  try {
    return await undo(repository, JSON.parse(journal));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw usageError(
      `${journalFile(repository)} is damaged, so the interrupted run can't be undone. Check "git status", then remove that file.`,
    );
  }
}

/** All or nothing. The journal is written first, so that even a killed run can be undone. The caller holds the lock. */
export async function applyItems(repository: Repository, items: readonly PlanItem[]): Promise<void> {
  const steps = items.flatMap((item) => item.steps);
  if (steps.length === 0) return;
  writeFile(journalFile(repository), JSON.stringify(steps));
  try {
    for (const step of steps) {
      if (step.kind === "setting") await setLocalSetting(repository, step.key, step.after);
      else if (sameContent(readContent(step.place), step.before)) writeContent(repository, step.place, step.after);
      else
        throw usageError(`${step.place} changed after the plan was made. Nothing was written; run the command again.`);
    }
    if (repository.hasWorkingTree) await recordRunBits(repository, steps);
  } catch (error) {
    await undo(repository, steps);
    throw error;
  }
  remove(journalFile(repository));
}

/** Takes the lock, undoes an interrupted run, and then plans and applies. */
export function planAndApply(repository: Repository, makePlan: () => Promise<InstallPlan>): Promise<InstallPlan> {
  return withLock(repository.stateDir, async () => {
    await undoInterrupted(repository);
    const plan = await makePlan();
    await applyItems(repository, plan.items);
    return plan;
  });
}
