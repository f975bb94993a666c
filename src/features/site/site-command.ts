import { basename, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { readOwnFile } from "../../core/store/release/own-release.ts";
import { usageError } from "../../lib/base/errors.ts";
import { unique } from "../../lib/base/text.ts";
import { readStat, readText, realPath, resolveInProject } from "../../lib/system/read.ts";
import { remove, writeFile } from "../../lib/system/write.ts";
import { openProject } from "../../terminal/open-project.ts";
import { print, printStderr } from "../../terminal/print.ts";
import { warnOfUnreadable } from "../../terminal/warn-of-unreadable.ts";
import { siteFiles } from "./site.ts";
import { loadSiteModel } from "./site-model.ts";

/** The file that lists what the last run wrote, so that the next run deletes only its own stale pages. */
const RECORD = ".ledgerline-site";
const OWN_PAGE = /^(?:entries|rules|rfcs)\/[\w.-]+\.html$/;

export async function run({ out }: { out: string }): Promise<void> {
  const project = await openProject();
  const folder = realPath(resolve(out));
  if (readStat(folder)?.isDirectory() === false) throw usageError(`${out} is a file. --out takes a folder.`);
  const model = await loadSiteModel(project);
  warnOfUnreadable(model.unreadable);
  if (model.isShallow)
    printStderr(
      "This clone is shallow, so the site can't show when older entries landed, or count older merges. First run: git fetch --unshallow",
    );
  const files = await siteFiles(model);
  for (const name of ["site.js", "site.css"]) files.set(name, readOwnFile(`site/${name}`));

  const earlier = new Set(readText(join(folder, RECORD))?.split("\n"));
  const foreign = [...files.keys()].find((path) => !earlier.has(path) && readStat(join(folder, path)));
  if (foreign)
    throw usageError(
      `${join(out, foreign)} is not from an earlier run, and would be overwritten. Give --out a new folder.`,
    );
  const stale = [...earlier].filter((path) => OWN_PAGE.test(path) && !files.has(path));
  const subfolders = new Map(
    unique([...files.keys(), ...stale].map(dirname)).map((subfolder) => [
      subfolder,
      resolveInProject(folder, subfolder),
    ]),
  );
  const placeOfPage = (path: string): string => join(subfolders.get(dirname(path)) ?? folder, basename(path));
  for (const path of stale) remove(placeOfPage(path));
  writeFile(join(folder, RECORD), [...files.keys()].join("\n"));
  for (const [path, text] of files) writeFile(placeOfPage(path), text);
  print(pathToFileURL(join(folder, "index.html")).href);
}
