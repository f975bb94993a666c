import { join } from "node:path";
import { captureHook } from "../../../lib/git/hook-commands.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import type { HookSite } from "../hook-managers/descriptor.ts";
import { HOOK_MANAGERS } from "../hook-managers/registry.ts";
import { hasOwnLinesFirst } from "../hook-managers/script-block.ts";
import { isShim } from "../hook-managers/shims.ts";

export const PROBE_VARIABLE = "LEDGERLINE_PROBE";
export const PROBE_ANSWER = "ledgerline: probe answered";

/**
 * Names any code of the user's that would run before a probe reached us. Such code may deploy, so we don't probe then.
 */
export function findOwnCode(site: HookSite, name: string): string | undefined {
  const place = join(site.folder, name);
  // During a probe, our shim skips the user's original hook.
  if (isShim(place)) return undefined;
  const owner =
    site.findOwner(place) ??
    HOOK_MANAGERS.find(({ findFolders }) => {
      const folders = findFolders?.(site.root, site.folder);
      return folders && [folders.generated, folders.scripts].some((path) => join(site.root, path) === site.folder);
    });
  if (owner) return owner.findOwnCode?.(site, name);
  return hasOwnLinesFirst(place) ? place : undefined;
}

/** Has git run the hook. Our script answers the probe and exits non-zero, so that nothing after it runs. */
export async function answersProbe(repository: Repository, site: HookSite, name: string): Promise<boolean> {
  const run = async (args: string[]): Promise<boolean> =>
    (await captureHook(repository, name, args, { [PROBE_VARIABLE]: "1" })).includes(PROBE_ANSWER);
  return site.findOwner(join(site.folder, name))?.probe?.(site, name, run) ?? run([]);
}
