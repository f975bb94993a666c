import { readdirSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_PATH } from "../../../core/model/config/policy.ts";
import { AGENTS_DIR, PROJECT_FILE } from "../../../core/model/rules/locations.ts";
import { isInside } from "../../../core/model/rules/rulebook.ts";
import type { Project } from "../../../core/store/project.ts";
import { usageError } from "../../../lib/base/errors.ts";
import { parseError } from "../../../lib/base/result.ts";
import { unique } from "../../../lib/base/text.ts";
import { listWorkingPaths } from "../../../lib/git/listing.ts";
import { listFiles, listFilesUnder, pathWithin, readStat, realPath } from "../../../lib/system/read.ts";
import {
  FOREIGN_FOLDERS,
  foreignPlaceOf,
  projectOfTable,
  SINGLE_RULE_FILES,
  unreadRulePlaces,
} from "../../../tools/clients/files/foreign-rules.ts";
import type { Remark } from "../lessons/lesson.ts";
import { type ImportSource, readSourceText } from "../source-text.ts";
import type { RuleSources } from "./plan-rules.ts";

const NEVER_ENTERED = new Set([".git", "node_modules", ".ledgerline"]);

/** The root of the workspace that holds `place`, the path from there, and whether that root is this repository. */
function findWorkspace({ repository }: Project, place: string): { top: string; within: string; isInPlace: boolean } {
  const root = realPath(repository.root);
  const tools = [AGENTS_DIR, ...FOREIGN_FOLDERS].map((folder) => `\\${folder.split("/")[0]}`).join("|");
  const inTool = new RegExp(String.raw`^(.*?)[\\/](?:${tools})(?:[\\/](?:rules|instructions|steering)(?:[\\/].*)?)?$`);
  const top = inTool.exec(place)?.[1] ?? place;
  // A foreign workspace copied into the repository for import is not one of the repository's projects.
  const isOwn =
    top === root ||
    readStat(join(top, PROJECT_FILE)) !== undefined ||
    (!readStat(join(top, ".agent")) && !readStat(join(top, AGENTS_DIR)));
  const isInPlace = pathWithin(root, top) !== undefined && isOwn;
  return { top: isInPlace ? root : top, within: pathWithin(isInPlace ? root : top, place) ?? "", isInPlace };
}

async function listCandidates(project: Project, top: string, isInPlace: boolean): Promise<string[]> {
  if (!isInPlace) return listFiles(top, (name) => !NEVER_ENTERED.has(name));
  // Tools' rule folders are often in .gitignore, so they are listed from disk. Other ignored files are skipped.
  const own = [...FOREIGN_FOLDERS, ".agent", AGENTS_DIR].flatMap((folder) => listFilesUnder(top, folder));
  const listed = await listWorkingPaths(project.repository, [
    "*.md",
    "*.mdc",
    ...SINGLE_RULE_FILES.map((name) => `*${name}`),
  ]);
  const single = SINGLE_RULE_FILES.filter((name) => readStat(join(top, name))?.isFile());
  return unique([...own, ...single, ...listed]).filter(
    (path) => !path.split("/").some((part) => NEVER_ENTERED.has(part)) && readStat(join(top, path)),
  );
}

/** Whether to import a folder as rules rather than incidents: it is the repository's root, or holds rule files. */
export async function isRuleFolder(project: Project, place: string): Promise<boolean> {
  if (place === realPath(project.repository.root)) return true;
  const { top, within, isInPlace } = findWorkspace(project, place);
  const paths = await listCandidates(project, top, isInPlace);
  return paths.some((path) => foreignPlaceOf(path) && isInside(within, path));
}

export async function findRules(
  project: Project,
  source: ImportSource,
): Promise<Pick<RuleSources, "found" | "isInPlace"> & { unread: Remark[]; governedRoot?: string }> {
  const { top, within, isInPlace } = findWorkspace(project, source.place);
  const found = new Map<string, string>();
  const unread: Remark[] = [];
  for (const path of await listCandidates(project, top, isInPlace)) {
    const isWanted = foreignPlaceOf(path)
      ? isInside(within, path)
      : projectOfTable(path) !== undefined && (isInside(within, path) || `${within}.md` === path);
    const isAmongRules = isInside(within, path) && FOREIGN_FOLDERS.some((folder) => `/${path}`.includes(`/${folder}/`));
    if (!isWanted && isAmongRules && !/\/(?:ledgerline\/|\.[^/]*$)/.test(path))
      unread.push({ kind: "skipped", path, message: "It is not read as a rule, by its ending or its folder." });
    if (!isWanted && !path.endsWith(`/${PROJECT_FILE}`)) continue;
    const place = realPath(join(top, path));
    const text =
      pathWithin(top, place) === undefined
        ? parseError("it is a link that leads out of the folder.")
        : readSourceText(place);
    if (text.ok) found.set(path, text.value);
    else unread.push({ kind: "skipped", path, message: `It can't be read: ${text.problem.cause}` });
  }
  const single = within === "" ? unreadRulePlaces(readdirSync(top)).filter((path) => readStat(join(top, path))) : [];
  for (const path of single)
    unread.push({ kind: "skipped", path, message: 'Its rules are not read. Add each with "rule add".' });
  if (unread.length === 0 && ![...found.keys()].some(foreignPlaceOf))
    throw usageError(
      `${source.typed} holds no rules. They are read from ${[`${AGENTS_DIR}/rules`, ...FOREIGN_FOLDERS, ".cursorrules"].join(", ")}. For lessons, name their file or folder.`,
    );
  const isGoverned = !isInPlace && readStat(join(top, CONFIG_PATH)) !== undefined;
  return { found, isInPlace, unread, governedRoot: isGoverned ? top : undefined };
}
