import { dirname, join, resolve } from "node:path";
import { errorCode, usageError } from "../../../lib/base/errors.ts";
import { readSetting, setLocalSetting } from "../../../lib/git/git-config.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import {
  beginJournal,
  canPutBack,
  endJournal,
  endKilledJournal,
  fingerprintOf,
  type Journal,
  type JournalSite,
  journalFile,
  putBack,
  readFingerprint,
  readJournal,
} from "../../../lib/system/journal.ts";
import { withLock } from "../../../lib/system/lock.ts";
import { readStat, readText } from "../../../lib/system/read.ts";
import { remove, writeFile, writeLink } from "../../../lib/system/write.ts";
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

type InstallDetails = { settings: Extract<InstallStep, { kind: "setting" }>[] };

/** An install's journal has a folder of its own, so that it outlasts the other commands that run before the next install. */
function siteOf({ root, commonDir, stateDir }: Repository): Required<JournalSite> {
  const hooks = join(commonDir, "hooks");
  const keptFolder = (place: string): string =>
    dirname(place) === hooks ? hooks : place.startsWith(commonDir) ? commonDir : root;
  return { root, folder: join(stateDir, "undo-install"), keptFolder };
}

/** A killed install of 0.1.0 or 0.2.0 left its steps here, each with the whole content before and after. */
const storedStepsFile = ({ stateDir }: Repository): string => join(stateDir, "journal.json");

function contentFingerprint(content: FileContent): string | undefined {
  return fingerprintOf(content && "base64" in content ? Buffer.from(content.base64, "base64") : content);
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

async function applyStep(repository: Repository, step: InstallStep, scratchFolder: string): Promise<void> {
  if (step.kind === "setting") return setLocalSetting(repository, step.key, step.after);
  const { place, before, after } = step;
  if (!sameContent(readContent(place), before))
    throw usageError(`${place} changed after the plan was made. Nothing was written; run the command again.`);
  if (!after) remove(place);
  else if ("link" in after) makeLink(place, after.link);
  else writeFile(place, Buffer.from(after.base64, "base64"), after.mode, scratchFolder);
}

/** Puts back what a run changed, and returns the files that stay since someone has edited them. Undefined if it can't. */
async function undo(
  repository: Repository,
  { files, settings = [] }: Journal<InstallDetails>,
): Promise<string[] | undefined> {
  const site = siteOf(repository);
  const written = files.filter((file) => readFingerprint(site, file) === file.after);
  const edited = files.filter((file) => ![file.before, file.after].includes(readFingerprint(site, file)));
  if (!canPutBack(site, written)) return undefined;
  putBack(site, written);
  for (const { key, before, after } of settings.toReversed())
    if ((await readSetting(repository, key, "local")) === after) await setLocalSetting(repository, key, before);
  return edited.map(({ path }) => resolve(site.root, path));
}

/** All or nothing: `finish` runs after the steps, and a failure of either undoes them. */
async function applySteps(
  repository: Repository,
  steps: readonly InstallStep[],
  finish?: () => Promise<void>,
): Promise<void> {
  const site = siteOf(repository);
  const changes = steps
    .filter((step) => step.kind === "file")
    .map(({ place, before, after }) => ({
      path: place,
      before: contentFingerprint(before),
      after: contentFingerprint(after),
    }));
  const journal = beginJournal(site, changes, { settings: steps.filter((step) => step.kind === "setting") });
  try {
    for (const step of steps) await applyStep(repository, step, site.folder);
    await finish?.();
  } catch (error) {
    await undo(repository, journal);
    endJournal(site, journal);
    throw error;
  }
  endJournal(site, journal);
}

function damagedJournal(file: string): Error {
  return usageError(
    `${file} is damaged, so the interrupted run can't be undone. Check "git status", then remove that file.`,
  );
}

/** Undoes the steps in `storedStepsFile` by applying their opposites. Returns the files that were edited since. */
async function undoStoredSteps(repository: Repository): Promise<string[] | undefined> {
  const file = storedStepsFile(repository);
  const text = readText(file);
  if (text === undefined) return undefined;
  let steps: InstallStep[];
  try {
    steps = JSON.parse(text).toReversed();
  } catch {
    throw damagedJournal(file);
  }
  const opposites: InstallStep[] = [];
  const edited: string[] = [];
  for (const step of steps) {
    if (step.kind === "file") {
      const now = readContent(step.place);
      if (sameBytes(now, step.after)) opposites.push({ ...step, before: now, after: step.before });
      else if (!sameBytes(now, step.before)) edited.push(step.place);
    } else if ((await readSetting(repository, step.key, "local")) === step.after)
      opposites.push({ ...step, before: step.after, after: step.before });
  }
  await applySteps(repository, opposites);
  remove(file);
  return edited;
}

export function wasInterrupted(repository: Repository): boolean {
  return [journalFile(siteOf(repository).folder), storedStepsFile(repository)].some((file) => readStat(file));
}

/**
 * Undoes an apply that was killed, so that a new plan starts from a whole state. Returns the files that stay since
 * someone has edited them, or undefined where nothing was undone. The caller holds the lock.
 */
export async function undoInterrupted(repository: Repository): Promise<string[] | undefined> {
  const site = siteOf(repository);
  const journal = readJournal<InstallDetails>(site.folder);
  if (journal === "damaged") throw damagedJournal(journalFile(site.folder));
  const edited = journal.settings && (await undo(repository, journal));
  endKilledJournal(site, journal);
  return (await undoStoredSteps(repository)) ?? edited;
}

/** All or nothing, and even a killed run can be undone. The caller holds the lock. */
export async function applyItems(repository: Repository, items: readonly PlanItem[]): Promise<void> {
  const steps = items.flatMap((item) => item.steps);
  if (steps.length === 0) return;
  await applySteps(repository, steps, repository.hasWorkingTree ? () => recordRunBits(repository, steps) : undefined);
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
