import { resolve } from "node:path";
import { withLock } from "../files/lock.ts";
import { realPath } from "../files/read.ts";
import { Repository } from "../git/repository.ts";
import { requireRecentGit } from "../git/settings.ts";
import { applyItems } from "../release/apply.ts";
import { ownRelease, RELEASES_PATH } from "../release/layout.ts";
import { planInstall } from "../release/plan.ts";
import { readSoundRelease } from "../release/release.ts";
import { stageRelease } from "../release/stage.ts";
import { columns } from "../render/terminal.ts";
import { wrongCall } from "../text/failure.ts";
import { print } from "./shared/output.ts";

export async function run(folder: string | undefined, { stageOnly }: { stageOnly?: boolean }): Promise<void> {
  await requireRecentGit();
  const repository = await Repository.openWorkingTree(realPath(resolve(folder ?? ".")));
  if (folder !== undefined && realPath(resolve(folder)) !== repository.root)
    throw wrongCall(`${folder} is not the top of a git repository. That is ${repository.root}.`);
  const release = readSoundRelease(ownRelease());
  stageRelease(release, repository.root);
  print(`Staged ${RELEASES_PATH}/${release.version}.`);
  if (stageOnly) return;
  const items = await planInstall(repository, release);
  await withLock(repository.stateDir, () => applyItems(repository, items));
  print(columns(items.map(({ action, path, why = "" }) => [action, path, why])));
}
