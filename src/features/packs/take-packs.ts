import { isAbsolute, relative, resolve, sep } from "node:path";
import { requireDecider, undoKilledRun } from "../../core/apply/run-operation.ts";
import { packRepairAdvice } from "../../core/checks/pack-modified.ts";
import { isPackName, packFolder } from "../../core/model/packs/names.ts";
import { type InstalledPack, loadPacks } from "../../core/store/packs/load-packs.ts";
import { checksumsOf, MANIFEST_NAME, PACK_FORMAT, type PackManifest } from "../../core/store/packs/manifest.ts";
import type { Project } from "../../core/store/project.ts";
import { toolFor } from "../../core/store/user-paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { unique } from "../../lib/base/text.ts";
import { splitList } from "../../lib/formats/values.ts";
import { type GitAddress, readGitAddress } from "../../lib/git/address.ts";
import { sourceText } from "./pack-changes.ts";
import { fetchPackContent, type PackChoice } from "./read-source.ts";

import { type FetchedPack, type PackOutcome, savePacks, unknownPack } from "./write-packs.ts";

function mustReadAddress(typed: string, what: string): GitAddress {
  const source = readGitAddress(typed);
  if (!source.ok) throw usageError(`Can't use ${what}: ${source.problem.cause}`);
  return source.value;
}

function mustHaveManifest({ repository }: Project, { name, manifest, damage }: InstalledPack): PackManifest {
  if (manifest) return manifest;
  const path = `${packFolder(name)}/${MANIFEST_NAME}`;
  throw usageError(`${path} ${damage[0]?.cause}. ${packRepairAdvice({ pack: name, path }, toolFor(repository))}`);
}

async function fetchPack(
  { repository }: Project,
  name: string,
  source: GitAddress,
  choice: PackChoice,
): Promise<FetchedPack> {
  const { commit, files, notes } = await fetchPackContent(repository.root, source, choice);
  const checksums = Object.fromEntries([...files].map(([file, text]) => [file, checksumsOf(text)]));
  const { project, rules } = choice;
  const manifest = {
    format: PACK_FORMAT,
    source: source.address,
    ref: source.ref,
    commit,
    project,
    rules,
    files: checksums,
  };
  return { name, manifest, files, notes };
}

export interface PackInput {
  rule?: string[];
  project?: string;
}

function choiceOf({ rule, project }: PackInput): PackChoice {
  const folders = project?.split(/[\\/]/).filter((name) => name !== "" && name !== ".") ?? [];
  if (folders.includes("..") || isAbsolute(project ?? ""))
    throw usageError("--project takes a folder of the source, from the top of that repository.");
  const rules = rule && unique(rule.flatMap(splitList).map((name) => name.replace(/\.md$/, ""))).sort();
  return { project: folders.join("/") || undefined, rules };
}

/** Adds a pack. Adding it again from the same address changes its ref, or which rules it takes. */
export async function addPack(opened: Project, name: string, typed: string, input: PackInput): Promise<PackOutcome> {
  requireDecider(opened, "Adding a pack");
  if (!isPackName(name))
    throw usageError(
      'A pack\'s name is up to 40 lower-case letters, digits, "-" and "_". It comes before the address: pack add NAME ADDRESS',
    );
  const { root, userFolder } = opened.repository;
  const [source, choice] = [mustReadAddress(typed, "that address"), choiceOf(input)];
  if (source.isFolder && !isAbsolute(source.address))
    source.address = (relative(root, resolve(userFolder, source.address)).split(sep).join("/") || ".").replace(
      /^(?!\.\.?(?:\/|$))/,
      "./",
    );
  const request = ["pack add", name, source.address, source.ref, choice];
  const project = await undoKilledRun(opened, request);
  const [present] = await loadPacks(project.reader.workingTree, [name]);
  const taken = present && mustHaveManifest(project, present);
  if (taken && taken.source !== source.address)
    throw usageError(
      `There is already a pack "${name}", from ${sourceText(taken)}. Choose another name, or remove that one first.`,
      `${toolFor(project.repository)} pack remove ${name}`,
    );
  const pack = await fetchPack(project, name, source, choice);
  if (pack.files.size === 0)
    throw usageError(
      `${source.address} has no rule to share${choice.project ? ` in ${choice.project}` : ""}. Only committed rules count. Its release's rules stay behind, and so do kept tests and fixes.`,
    );
  if (source.withLogin)
    pack.notes.push(
      "The login in the address was used once, and not stored. For updates, give git a credential helper.",
    );
  return savePacks(project, [pack], request);
}

/** Updates one pack or all. If any source fails, none is written. */
export async function updatePacks(opened: Project, name: string | undefined, isCheck: boolean): Promise<PackOutcome> {
  if (!isCheck) requireDecider(opened, "Updating a pack");
  const request = ["pack update", name];
  const project = isCheck ? opened : await undoKilledRun(opened, request);
  const all = await loadPacks(project.reader.workingTree);
  const wanted = all.filter((pack) => (name ?? pack.name) === pack.name);
  if (name !== undefined && wanted.length === 0) throw unknownPack(project, name, all);
  const packs: FetchedPack[] = [];
  // One at a time, since git may ask for a password.
  for (const pack of wanted) {
    const manifest = mustHaveManifest(project, pack);
    const source = mustReadAddress(`${manifest.source}#${manifest.ref ?? ""}`, `the source of the pack ${pack.name}`);
    const choice = choiceOf({ rule: manifest.rules, project: manifest.project });
    packs.push(await fetchPack(project, pack.name, source, choice));
  }
  return savePacks(project, packs, request, isCheck);
}
