import { existsSync } from "node:fs";
import { join } from "node:path";
import { LAUNCHER_PATH } from "../../../core/model/config/paths.ts";
import { FIND_LAUNCHER, ownRelease } from "../../../core/store/release/own-release.ts";
import { MANIFEST_NAME } from "../../../core/store/release/release-manifest.ts";
import { Failure } from "../../../lib/base/errors.ts";
import { VERSION } from "../../../lib/base/version.ts";
import { filledIn } from "../../../lib/formats/template.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { listFiles, pathWithin, readText } from "../../../lib/system/read.ts";
import type { Release } from "../package/release.ts";
import { itemOf, type PlanItem, planFile, planSetting } from "./steps.ts";

export const POWERSHELL_PATH = `${LAUNCHER_PATH}.ps1`;
export const NODE_PLACE_KEY = "ledgerline.node";
const MERGE_DRIVER_KEY = "merge.ledgerline.driver";
const MERGE_DRIVER = `${FIND_LAUNCHER}; sh "$launcher" hook merge-driver %O %A %B`;

function launcherFor(release: Release): string {
  return filledIn(release.files.get("templates/launcher.sh")?.toString() ?? "", { version: release.version });
}

/** A project's launchers, by path. A staged 0.1.0 has none for PowerShell. */
export function launcherFiles(release: Release): Map<string, string> {
  const files = new Map([[LAUNCHER_PATH, launcherFor(release)]]);
  const powerShell = release.files.get("templates/launcher.ps1")?.toString();
  return powerShell ? files.set(POWERSHELL_PATH, filledIn(powerShell, { version: release.version })) : files;
}

/** The release's copy in the git directory, run by a server or a checkout with no launcher. Undefined removes it. */
export async function planCopy({ sharedDir }: Repository, release: Release | undefined): Promise<PlanItem[]> {
  const { isExecutable } = await import("../package/release.ts");
  const folder = join(sharedDir, "releases");
  const wanted = new Map([...(release?.stored ?? [])].map(([path, bytes]) => [`${release?.version}/${path}`, bytes]));
  const steps = [
    ...[...wanted].flatMap(([path, bytes]) =>
      planFile(join(folder, path), bytes, { executable: isExecutable(path.replace(/^.*?\//, "")) }),
    ),
    ...planFile(join(sharedDir, "bin", "ledgerline"), release && launcherFor(release), { executable: true }),
    ...listFiles(folder).flatMap((path) => (wanted.has(path) ? [] : planFile(join(folder, path), undefined))),
  ];
  return itemOf("(git's folder)", steps, { why: "its own copy of the release" });
}

export async function planMergeDriver(repository: Repository, wanted: boolean): Promise<PlanItem[]> {
  const steps = await planSetting(repository, MERGE_DRIVER_KEY, wanted ? MERGE_DRIVER : undefined);
  return itemOf("(git's config)", steps, { why: "the merge driver for the indexes" });
}

/** Records Node's path, for git clients whose PATH lacks it. A recorded path that still exists is kept. */
export async function planNodePlace(repository: Repository, wanted: boolean): Promise<PlanItem[]> {
  const steps = await planSetting(repository, NODE_PLACE_KEY, wanted ? process.execPath : undefined);
  const works =
    wanted && steps.some((step) => step.kind === "setting" && step.before !== undefined && existsSync(step.before));
  return itemOf("(git's config)", works ? [] : steps, { why: "where Node is" });
}

/** Plans what a clone needs in its git directory besides the hooks. An undefined `release` removes it. */
export async function planClone(repository: Repository, release: Release | undefined): Promise<PlanItem[]> {
  const wanted = release !== undefined;
  // The copy goes last, because `finishCloneSetup` takes it as the sign that the rest is in place.
  return (
    await Promise.all([
      planMergeDriver(repository, wanted),
      planNodePlace(repository, wanted),
      planCopy(repository, release),
    ])
  ).flat();
}

/**
 * A hook manager installs a fresh clone's hooks without telling us, and a pull can bring another release. The first
 * commit after either sets up the rest of the clone. For every other commit this costs two small reads.
 */
export async function finishCloneSetup(repository: Repository): Promise<void> {
  const manifestIn = (folder: string): string | undefined => readText(join(folder, MANIFEST_NAME));
  const runsFromCheckout =
    pathWithin(repository.root, ownRelease()) !== undefined &&
    pathWithin(repository.commonDir, ownRelease()) === undefined;
  if (!runsFromCheckout || manifestIn(join(repository.sharedDir, "releases", VERSION)) === manifestIn(ownRelease()))
    return;
  const [{ applyItems, wasInterrupted }, { readVerifiedRelease }, { withLock }] = await Promise.all([
    import("./apply-items.ts"),
    import("../package/release.ts"),
    import("../../../lib/system/lock.ts"),
  ]);
  if (wasInterrupted(repository)) return;
  try {
    await withLock(repository.stateDir, async () => {
      await applyItems(repository, await planClone(repository, readVerifiedRelease(ownRelease())));
    });
  } catch (error) {
    // `doctor` reports the problem, which is no reason to refuse a commit.
    if (!(error instanceof Failure)) throw error;
  }
}
