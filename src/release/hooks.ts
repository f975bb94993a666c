import { pathWithin } from "../files/read.ts";
import type { Repository } from "../git/repository.ts";
import { hooksFolder } from "../git/settings.ts";
import { wrongCall } from "../text/failure.ts";
import { HOOK_NAMES } from "./layout.ts";
import { keepsHook, planHelperLinks, planShim } from "./managers/shims.ts";
import { type Item, itemOf } from "./steps.ts";

export async function planHooks(repository: Repository): Promise<Item[]> {
  const folder = await hooksFolder(repository);
  if (pathWithin(repository.commonDir, folder) === undefined)
    throw wrongCall(`core.hooksPath leads to ${folder}, and only git's own hooks folder can be joined.`);
  const steps = HOOK_NAMES.flatMap((name) => planShim(folder, name));
  return itemOf(
    pathWithin(repository.root, folder) ?? folder,
    [...steps, ...planHelperLinks(folder, HOOK_NAMES, keepsHook(folder, steps))],
    { why: "the hooks" },
  );
}
