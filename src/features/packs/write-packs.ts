import { join } from "node:path";
import { planEdits } from "../../core/apply/derived-files.ts";
import { refuseSecretsIn } from "../../core/apply/refuse-secrets.ts";
import { type Planned, requireDecider, runOperation, writtenAndStaged } from "../../core/apply/run-operation.ts";
import { isPackName, PACKS_DIR, packFolder, placeInPack } from "../../core/model/packs/names.ts";
import { overridesIn, type Rulebook, rulesIn } from "../../core/model/rules/rulebook.ts";
import { type InstalledPack, loadPacks } from "../../core/store/packs/load-packs.ts";
import { isPackContent, MANIFEST_NAME, manifestText, type PackManifest } from "../../core/store/packs/manifest.ts";
import type { Project } from "../../core/store/project.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import { listFolders, type Snapshot, withEdits } from "../../core/store/snapshot.ts";
import { toolFor } from "../../core/store/user-paths.ts";
import { EXIT, Failure, usageError } from "../../lib/base/errors.ts";
import { didYouMean } from "../../lib/base/spelling.ts";
import { someOf, unique } from "../../lib/base/text.ts";
import { readStat, realPath } from "../../lib/system/read.ts";
import { type Edits, removeEmptyParents, writeFile } from "../../lib/system/write.ts";
import { scanRules } from "../rules/scan.ts";
import { loadPackChanges, type PackChange } from "./pack-changes.ts";
import type { PackContent } from "./read-source.ts";

/** A pack as its source has it now. */
export interface FetchedPack extends Pick<PackContent, "files" | "notes"> {
  name: string;
  manifest: PackManifest;
}

export interface PackOutcome {
  /** The packs that were new, behind or modified. */
  changes: PackChange[];
  /** The packs that needed nothing. */
  current: string[];
  /** The files that had been edited in place. */
  modified: string[];
  notes: string[];
}

export function unknownPack({ repository }: Project, name: string, packs: readonly InstalledPack[]): Error {
  const names = packs.map((pack) => pack.name);
  const message = isPackName(name) ? `There is no pack "${name}".${didYouMean(name, names)}` : "No pack has that name.";
  return usageError(message, `${toolFor(repository)} pack list`);
}

/** The files to write or remove, so that a snapshot holds the pack. A file that was only reformatted stays. */
async function listOutdatedFiles(snapshot: Snapshot, { name, manifest, files }: FetchedPack): Promise<string[]> {
  const [present] = await loadPacks(snapshot, [name]);
  const recorded = present?.manifest;
  // A commit that changes nothing in the pack leaves it up to date.
  const isSame = recorded && manifestText({ ...recorded, commit: manifest.commit }) === manifestText(manifest);
  const differing = unique([...files.keys(), ...(present?.texts.keys() ?? [])]).filter(
    (file) => file !== MANIFEST_NAME && (!recorded || recorded.files[file] !== manifest.files[file]),
  );
  return [...(isSame ? [] : [MANIFEST_NAME]), ...differing, ...(present?.damage.map(({ file }) => file) ?? [])];
}

async function planPackFiles({ reader }: Project, pack: FetchedPack): Promise<[string, string | undefined][]> {
  const sides = [reader.workingTree, await reader.loadStaged()];
  const outdated = unique((await Promise.all(sides.map((side) => listOutdatedFiles(side, pack)))).flat());
  return outdated.map((file) => [
    `${packFolder(pack.name)}/${file}`,
    file === MANIFEST_NAME ? manifestText(pack.manifest) : pack.files.get(file),
  ]);
}

/** A write through a link would land in some other file of the project. */
function refuseLinks({ repository }: Project, edits: Edits): void {
  const root = realPath(repository.root);
  const isLink = (path: string): boolean => readStat(join(root, path))?.isSymbolicLink() === true;
  const places = [...edits.keys()].flatMap((path) =>
    path.split("/").map((_, at, names) => names.slice(0, at + 1).join("/")),
  );
  const link = unique(places).find(isLink);
  if (link)
    throw usageError(
      `${link} is a link, and a pack follows none. Replace it with a real file or folder, or remove it.`,
    );
}

function refuseCollisions(before: Rulebook, after: Rulebook): void {
  const known = new Set([...overridesIn(before)].map(([rule, above]) => `${rule.path}\0${above.path}`));
  const [rule, above] =
    [...overridesIn(after)].find(([one, other]) => other.pack && !known.has(`${one.path}\0${other.path}`)) ?? [];
  if (!rule || !above) return;
  const shared = rule.topic && rule.topic === above.topic ? `the topic "${rule.topic}"` : `the name ${rule.name}`;
  throw new Failure(
    EXIT.findings,
    `rule-override: ${rule.path} and ${above.path} would both have ${shared}, so nothing was written. Change or remove one of them, or take other rules with "pack add --rule".`,
  );
}

function namesakeNotes(book: Rulebook, { name, rules }: PackChange): string[] {
  const own = new Set(rulesIn(book).flatMap((rule) => (rule.pack ? [] : `${name}/${rule.name}`)));
  const both = rules.flatMap((rule) =>
    rule.change === "added" && own.has(rule.name) ? rule.name.slice(name.length + 1) : [],
  );
  return both.length > 0
    ? [`This repository has its own ${someOf(both)} too. Both apply, so remove what is only a copy.`]
    : [];
}

/** Keeps a copy of each hand-edited file that is about to go, since it may never have been committed. */
function keepCopies({ repository }: Project, packs: readonly InstalledPack[]): string[] {
  const folder = join(repository.sharedDir, "replaced");
  const edited = packs.flatMap(({ name, texts, damage, manifest }) =>
    (manifest ? damage.map(({ file }) => file) : [...texts.keys()]).flatMap((file) => {
      const text = texts.get(file);
      return text === undefined ? [] : [[`${packFolder(name)}/${file}`, text] as const];
    }),
  );
  for (const [path, text] of edited) writeFile(join(folder, path), text);
  return edited.length > 0 ? [`A copy of what was edited in place is kept in ${join(folder, PACKS_DIR)}`] : [];
}

async function planPacks(
  project: Project,
  { packs, isCheck }: { packs: FetchedPack[]; isCheck?: boolean },
): Promise<Planned<PackOutcome & { edits: Edits }>> {
  const planned = await Promise.all(packs.map((pack) => planPackFiles(project, pack)));
  const changing = packs.filter((_, at) => planned[at]?.length);
  const [edits, names] = [new Map(planned.flat()), changing.map(({ name }) => name)];
  const [before, after] = [project.reader.workingTree, withEdits(project.reader.workingTree, edits)];
  refuseLinks(project, edits);
  refuseSecretsIn(edits, false);
  const [oldBook, book, present] = await Promise.all([loadRules(before), loadRules(after), loadPacks(before, names)]);
  refuseCollisions(oldBook, book);
  const changes = await loadPackChanges([before, after], names, (rules) => scanRules(project, rules));
  const result = {
    changes,
    current: packs.map(({ name }) => name).filter((name) => !names.includes(name)),
    modified: present.flatMap(({ name, damage }) => damage.map(({ file }) => `${packFolder(name)}/${file}`)),
    notes: [
      ...changing.flatMap(({ notes }) => notes),
      ...changes.flatMap((change) => namesakeNotes(book, change)),
      ...(isCheck ? [] : keepCopies(project, present)),
    ],
    edits,
  };
  return {
    ...(isCheck || edits.size === 0 ? writtenAndStaged() : await planEdits(project, edits, { only: "rules" })),
    result,
  };
}

function removeEmptyFolders({ repository: { root } }: Project, edits: Edits): void {
  for (const [path, text] of edits) if (text === undefined) removeEmptyParents(join(root, path), root);
}

/** Writes and stages the packs that differ from what is here, or with `isCheck` only says how they differ. */
export async function savePacks(
  project: Project,
  packs: FetchedPack[],
  request: unknown,
  isCheck = false,
): Promise<PackOutcome> {
  const { edits, ...outcome } = await runOperation(
    project,
    planPacks,
    { packs, isCheck },
    { request, dryRun: isCheck },
  );
  if (!isCheck) removeEmptyFolders(project, edits);
  return outcome;
}

async function planPackRemoval(project: Project, name: string): Promise<Planned<{ edits: Edits; notes: string[] }>> {
  const { workingTree } = project.reader;
  const [packs, staged] = [await loadPacks(workingTree), await project.reader.loadStaged()];
  const sides = isPackName(name) ? [workingTree, staged] : [];
  const files = (await Promise.all(sides.map((side) => listFolders(side, [packFolder(name)])))).flat();
  if (files.length === 0) throw unknownPack(project, name, packs);
  const edits = new Map(
    files.filter(({ path }) => isPackContent(placeInPack(path)?.file ?? "")).map(({ path }) => [path, undefined]),
  );
  refuseLinks(project, edits);
  const notes = keepCopies(
    project,
    packs.filter((pack) => pack.name === name),
  );
  return { ...(await planEdits(project, edits, { only: "rules" })), result: { edits, notes } };
}

/** Removes a pack, even a damaged one. Returns notes to print. */
export async function removePack(project: Project, name: string): Promise<string[]> {
  requireDecider(project, "Removing a pack");
  const { edits, notes } = await runOperation(project, planPackRemoval, name);
  removeEmptyFolders(project, edits);
  return notes;
}
