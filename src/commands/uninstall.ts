import { join } from "node:path";
import { RELEASES_PATH } from "../config/paths.ts";
import { withLock } from "../files/lock.ts";
import { listFiles, placeInside, statOf } from "../files/read.ts";
import { remove } from "../files/write.ts";
import { Repository } from "../git/repository.ts";
import { hooksFolder } from "../git/settings.ts";
import { applyItems, undoInterrupted } from "../release/apply.ts";
import { planClone } from "../release/clone.ts";
import { planShimsRemoval } from "../release/hooks.ts";
import { installationOf } from "../release/installation.ts";
import { planInstallation } from "../release/plan.ts";
import { stagedVersions } from "../release/release.ts";
import { type Item, itemOf, putFile } from "../release/steps.ts";
import { planText } from "../render/plan-text.ts";
import { openServer } from "./hooks.ts";
import { print } from "./shared/output.ts";

async function planLeaving(repository: Repository): Promise<Item[]> {
  if (!repository.hasWorkingTree)
    return [
      ...itemOf("hooks/pre-receive", planShimsRemoval(await hooksFolder(repository))),
      ...(await planClone(repository, undefined)),
    ];
  const { items } = await planInstallation(await installationOf(repository, { release: undefined }), new Map());
  const releases = stagedVersions(repository.root).flatMap((version) => {
    const folder = placeInside(repository.root, `${RELEASES_PATH}/${version}`);
    return itemOf(
      `${RELEASES_PATH}/${version}`,
      listFiles(folder).flatMap((path) => putFile(join(folder, path), undefined)),
    );
  });
  return [...items, ...releases];
}

export async function run({ server }: { server?: string }): Promise<void> {
  const repository = await (server === undefined ? Repository.open() : openServer(server));
  const items = await withLock(repository.stateDir, async () => {
    await undoInterrupted(repository);
    const planned = await planLeaving(repository);
    await applyItems(repository, planned);
    return planned;
  });
  // Copies of files that --take replaced are the owner's, and the only thing in our folders worth keeping.
  for (const folder of [repository.stateDir, repository.sharedDir])
    if (!statOf(join(folder, "replaced"))) remove(folder);
  remove(join(repository.gitDir, "ledgerline-unjudged"));
  if (items.length === 0) print("Ledgerline is not installed here.");
  else
    print(
      `${planText(items, false)}\n\nUninstalled. The ledger, the kernel, the config and your own files are still here. Nothing is committed.`,
    );
}
