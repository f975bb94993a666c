import { join } from "node:path";
import { captureHook } from "../../../lib/git/hook-commands.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import type { HookSite } from "../hook-managers/descriptor.ts";
import { HOOK_MANAGERS } from "../hook-managers/registry.ts";
import { hasOwnLinesFirst } from "../hook-managers/script-block.ts";
import { isShim } from "../hook-managers/shims.ts";

export const PROBE_VARIABLE = "LEDGERLINE_PROBE";
export const PROBE_ANSWER = "ledgerline: probe answered";

/** What of the user's own would run before a probe of this hook reached us. Such code may deploy, so it is never run. */
export function findOwnCode(site: HookSite, name: string): string | undefined {
  const place = join(site.folder, name);
  // Our shim skips the hook that it keeps.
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

/** Has git itself run the hook. Our side answers the probe and fails, so that nothing after it runs. */
export async function answersProbe(repository: Repository, site: HookSite, name: string): Promise<boolean> {
  const run = async (args: string[]): Promise<boolean> =>
    (await captureHook(repository, name, args, { [PROBE_VARIABLE]: "1" })).includes(PROBE_ANSWER);
  return site.findOwner(join(site.folder, name))?.probe?.(site, name, run) ?? run([]);
}
