import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { HOOK_NAMES } from "../../../core/store/release/own-release.ts";
import { listFiles, readStat } from "../../../lib/system/read.ts";
import { type InstallStep, planContent, readContent, sameContent } from "../plan/steps.ts";
import { isShim, keepsHook, keptFolder, readHook } from "./shims.ts";

/*
 * A hook that we moved aside may look for helper files beside itself, so each is symlinked into the kept folder.
 * Without symlinks they are copied, and each install refreshes the copies.
 */

function linkTo(folder: string, name: string): string {
  return `../${basename(folder)}/${name}`;
}

function listHelperFiles(folder: string, name: string): string[] {
  return readStat(join(folder, name))?.isDirectory()
    ? listFiles(join(folder, name)).map((path) => join(name, path))
    : [name];
}

function planCopies(folder: string, name: string): InstallStep[] {
  const kept = join(keptFolder(folder), name);
  // Without symlinks, git checks out a colleague's link as a file that holds its target.
  if (readStat(kept)?.isSymbolicLink() || readHook(kept) === linkTo(folder, name)) return [];
  return listHelperFiles(folder, name).flatMap((path) =>
    planContent(join(keptFolder(folder), path), readContent(join(folder, path))),
  );
}

/** `planned` holds the steps for the hooks named in `ours`. */
export function planHelperFiles(
  folder: string,
  ours: readonly string[],
  planned: readonly InstallStep[],
  hasSymlinks: boolean,
): InstallStep[] {
  const kept = keptFolder(folder);
  const places = planned.flatMap((step) => (step.kind === "file" ? [step.place] : []));
  const keepsAny = keepsHook(folder, planned) || listFiles(kept).some((path) => !places.includes(join(kept, path)));
  if (!readStat(folder) || !keepsAny) return [];
  return readdirSync(folder)
    .filter((name) => !ours.includes(name) && !name.endsWith(".sample"))
    .filter((name) => !isShim(join(folder, name)) && !places.includes(join(folder, name)))
    .flatMap((name) => {
      if (!hasSymlinks) return planCopies(folder, name);
      return readStat(join(kept, name)) ? [] : planContent(join(kept, name), { link: linkTo(folder, name) });
    });
}

/** A copy that differs from its original stays, since someone may have edited it. */
export function planHelperFilesRemoval(folder: string): InstallStep[] {
  const kept = keptFolder(folder);
  const hooks: readonly string[] = [...HOOK_NAMES, "pre-receive"];
  return listFiles(kept).flatMap((path) => {
    const content = readContent(join(kept, path));
    const isLink = content && "link" in content && content.link === linkTo(folder, path);
    const isCopy = !hooks.includes(path) && readStat(join(folder, path))?.isFile();
    return isLink || (isCopy && sameContent(content, readContent(join(folder, path))))
      ? planContent(join(kept, path), undefined)
      : [];
  });
}
