import { listFirstParentSteps, listTouches, type StepLinks } from "../../../lib/git/history/walk.ts";
import type { RepoReader } from "../repo-reader.ts";

/** Steps whose changed paths are read together, and kept, so that an audit reads each step once. */
const BLOCK = 250;

/**
 * Among the `most` first-parent steps up to `tip`, those that changed all of `paths`, newest first. An audit passes its
 * `branchTip`, so that its many questions share one list of steps.
 */
export async function findStepsChanging(
  reader: RepoReader,
  paths: readonly string[],
  { tip, most, branchTip }: { tip: string; most: number; branchTip?: string },
): Promise<StepLinks[]> {
  const { repository } = reader;
  const key = `steps ${branchTip ?? `${tip} ${most}`}`;
  const line = await reader.once(key, () =>
    listFirstParentSteps(repository, branchTip ?? tip, [], branchTip === undefined ? most : -1),
  );
  const first = line.findIndex(({ id }) => id === tip);
  if (first < 0) return [];
  const changing = new Set<string>();
  for (let at = first - (first % BLOCK); at < Math.min(first + most, line.length); at += BLOCK) {
    const steps = line.slice(at, at + BLOCK).filter(({ parents }) => parents.length > 0);
    for (const touch of await reader.once(`${key} ${at}`, () => listTouches(repository, steps, []))) {
      const touched = touch.paths.length < paths.length ? undefined : new Set(touch.paths);
      if (touched && paths.every((path) => touched.has(path))) changing.add(touch.commit);
    }
  }
  return line.slice(first, first + most).filter(({ id }) => changing.has(id));
}
