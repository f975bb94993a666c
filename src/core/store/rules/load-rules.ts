import { join } from "node:path";
import { unique } from "../../../lib/base/text.ts";
import { listFiles, readText } from "../../../lib/system/read.ts";
import { CONFIG_PATH } from "../../model/config/policy.ts";
import { ownAtomsOf } from "../../model/context/atoms.ts";
import { PACKS_DIR } from "../../model/packs/names.ts";
import { type AgentDocument, bodyOf } from "../../model/rules/document.ts";
import {
  AGENTS_DIR,
  inProject,
  isRulebookFile,
  locationOf,
  PROJECT_FILE,
  projectOfFile,
  rulesDir,
  triggerIndexPath,
} from "../../model/rules/locations.ts";
import {
  isSwitchedOn,
  type Rulebook,
  readDocumentAt,
  readRulebook,
  rulesIn,
  type Texts,
  type Unreadable,
} from "../../model/rules/rulebook.ts";
import { readCache, writeCache } from "../cache.ts";
import { listFolders, readFiles, type Snapshot, type SnapshotFile } from "../snapshot.ts";
import { withExistingNames } from "./existing-names.ts";
import { loadTeamFiles } from "./load-team.ts";

type CachedDocument = [version: string, document: AgentDocument];

const CACHE = "working-documents";

/** The rulebook files of the workspace and of the projects among `folders`; without `folders`, of every project. */
export async function listRuleFiles(snapshot: Snapshot, folders?: readonly string[]): Promise<SnapshotFile[]> {
  return (await listCandidateFiles(snapshot, folders)).filter(({ path }) => isRulebookFile(path));
}

async function listCandidateFiles(snapshot: Snapshot, folders?: readonly string[]): Promise<SnapshotFile[]> {
  const candidates = unique(folders ?? (await snapshot.findProjects())).filter((folder) => folder !== "");
  const [shared, own] = await Promise.all([
    listFolders(snapshot, [AGENTS_DIR], /^packs\/[^/]+\/entries\/$/),
    listFolders(snapshot, candidates.map(rulesDir)),
  ]);
  const singles = candidates
    .filter((folder) => !folders || own.some(({ path }) => path.startsWith(`${rulesDir(folder)}/`)))
    .flatMap((project) => [inProject(project, PROJECT_FILE), triggerIndexPath(project)]);
  const found = await Promise.all(singles.map((path) => snapshot.findFile(path)));
  return shared.concat(
    own,
    found.filter((file) => file !== undefined),
  );
}

/** A cached document's body and atoms, decoded only if the document is served. */
class CachedContent {
  constructor(
    private readonly bytes: Buffer,
    private readonly start: number,
  ) {}

  get json(): string {
    return this.bytes.toString("utf8", this.start, this.bytes.indexOf(10, this.start));
  }
}

/** Reads the cache. Its head has each document's metadata, and the offset of the line that holds its content. */
function readDocumentCache({ repository }: Snapshot): Map<string, CachedDocument> {
  const known = new Map<string, CachedDocument>();
  const cache = readCache<{ documents: CachedDocument[]; starts: number[] }>(repository, CACHE);
  cache?.head.documents.forEach((cached, at) => {
    cached[1].content = new CachedContent(cache.bytes, cache.head.starts[at] ?? 0);
    known.set(cached[1].path, cached);
  });
  return known;
}

function writeDocumentCache({ repository }: Snapshot, all: readonly CachedDocument[]): void {
  const lines = all.map(([, document]) => `${JSON.stringify([bodyOf(document), ownAtomsOf(document)])}\n`);
  const starts = [0];
  for (const line of lines) starts.push((starts.at(-1) ?? 0) + Buffer.byteLength(line));
  const documents = all.map(([version, document]) => [version, { ...document, content: 0 }]);
  writeCache(repository, CACHE, { documents, starts }, lines.join(""));
}

async function readRulebookIn(snapshot: Snapshot, folders?: readonly string[]): Promise<Rulebook> {
  if (snapshot.source === "git") return readRulebook(await readFiles(await listRuleFiles(snapshot, folders)));
  const files = await listCandidateFiles(snapshot, folders);
  const known = readDocumentCache(snapshot);
  const [hits, unknown]: [AgentDocument[], SnapshotFile[]] = [[], []];
  // This runs on every edit by an agent, so for a cached file we skip even parsing the path.
  for (const file of files) {
    const cached = known.get(file.path);
    if (cached && cached[0] === file.version) hits.push(cached[1]);
    else if (isRulebookFile(file.path)) unknown.push(file);
  }
  const book = readRulebook(await readFiles(unknown), hits);
  const versions = new Map(unknown.map(({ path, version }) => [path, version]));
  const fresh = unknown.length === 0 ? [] : book.documents.filter(({ path }) => versions.get(path) !== undefined);
  if (fresh.length === 0) return book;
  // Documents of projects that were not asked for stay cached. Those of the workspace that are gone are dropped.
  const listed = new Set(files.map(({ path }) => path));
  for (const [path, [, { project }]] of known)
    if (!listed.has(path) && (project === "" || !folders)) known.delete(path);
  for (const document of fresh) known.set(document.path, [versions.get(document.path) ?? "", document]);
  writeDocumentCache(snapshot, [...known.values()]);
  return book;
}

/**
 * Drops the rules of any folder that has its own config, such as a repository brought in by `git subtree`, unless its
 * rules have been switched on here.
 */
async function withoutSubtrees(snapshot: Snapshot, book: Rulebook): Promise<Rulebook> {
  const subtrees = new Set<string | undefined>();
  for (const project of unique([...book.documents, ...book.unreadable].map((one) => one.project)))
    if (!isSwitchedOn(book, project) && (await snapshot.findFile(inProject(project, CONFIG_PATH))))
      subtrees.add(project);
  if (subtrees.size === 0) return book;
  return {
    ...book,
    documents: book.documents.filter(({ project }) => !subtrees.has(project)),
    unreadable: book.unreadable.filter(({ project }) => !subtrees.has(project)),
    indexes: new Map([...book.indexes].filter(([path]) => !subtrees.has(projectOfFile(path)))),
  };
}

/** Loads rules, knowledge, proposals, roles and skills. `folders` is as for `listRuleFiles`. */
export async function loadRules(snapshot: Snapshot, folders?: readonly string[]): Promise<Rulebook> {
  const book = await withoutSubtrees(snapshot, await readRulebookIn(snapshot, folders));
  return { ...book, documents: await withExistingNames(snapshot, book.documents) };
}

/** The active rules that have guards, for the workspace and the projects among `folders`. */
export async function loadEnforcedRules(snapshot: Snapshot, folders: readonly string[]): Promise<AgentDocument[]> {
  return withExistingNames(snapshot, (await readGuardedRules(snapshot, folders)).rules);
}

/** The rules that would be among `loadEnforcedRules` if they could be read. */
export async function loadUnreadableGuards(snapshot: Snapshot, folders: readonly string[]): Promise<Unreadable[]> {
  return (await readGuardedRules(snapshot, folders)).unreadable;
}

function mayBeRule(path: string): boolean {
  return (locationOf(path)?.kind ?? "rule") === "rule";
}

/** Most rules have no guards, so this skips them, unless a project's rule or a pack's topic could clash with one. */
export function readRulesWithGuards(texts: Texts): Rulebook {
  const rules = [...texts].filter(([path]) => mayBeRule(path));
  if (rules.some(([path]) => locationOf(path)?.project)) return readRulebook(new Map(rules));
  const mayMatter = rules.some(([path]) => path.startsWith(`${PACKS_DIR}/`)) ? /enforce|topic/i : /enforce/i;
  return readRulebook(new Map(rules.filter(([, text]) => mayMatter.test(text ?? ""))));
}

interface GuardedRules {
  rules: AgentDocument[];
  unreadable: Unreadable[];
}

function guardedRulesIn(book: Rulebook): GuardedRules {
  return {
    rules: rulesIn(book).filter(({ hasEnforce }) => hasEnforce),
    unreadable: book.unreadable.filter(
      ({ kind, project, hasGuards }) => kind === "rule" && hasGuards && isSwitchedOn(book, project),
    ),
  };
}

async function readGuardedRules(snapshot: Snapshot, folders: readonly string[]): Promise<GuardedRules> {
  if (snapshot.source !== "git" || snapshot.isEdited) return guardedRulesIn(await readRulebookIn(snapshot, folders));
  const listings = await Promise.all(
    [PACKS_DIR, ...["", ...folders].map(rulesDir)].map((one) => snapshot.listFolder(one)),
  );
  const projects = folders.filter((_, at) => listings[at + 2]?.stamp !== undefined);
  const flags = await Promise.all(projects.map((project) => snapshot.findFile(inProject(project, PROJECT_FILE))));
  const key = [
    projects,
    listings.slice(0, 2).map(({ stamp }) => stamp),
    listings.slice(2).flatMap(({ stamp }) => stamp ?? []),
    flags.map((file) => file?.version),
  ];
  const load = async (): Promise<GuardedRules> => {
    const files = (await listRuleFiles(snapshot, folders)).filter(({ path }) => mayBeRule(path));
    return guardedRulesIn(readRulesWithGuards(await readFiles(files)));
  };
  return snapshot.repository.once(`enforced ${JSON.stringify(key)}`, load);
}

/** The folder of the user's personal preferences, outside the repository. */
export function personalFolder(): string {
  const { XDG_CONFIG_HOME, HOME, USERPROFILE } = process.env;
  return join(XDG_CONFIG_HOME || join(HOME ?? USERPROFILE ?? "", ".config"), "ledgerline");
}

/** The rules to serve to this user's agents: the working tree's, plus the user's personal preferences. */
export async function loadServedRules(workingTree: Snapshot, folders: readonly string[]): Promise<Rulebook> {
  const book = await loadRules(workingTree, folders);
  if (book.documents.some(({ kind }) => kind === "role")) book.team = await loadTeamFiles(workingTree);
  for (const name of listFiles(personalFolder()).filter((one) => one.endsWith(".md"))) {
    const path = join(personalFolder(), name);
    const location = { kind: "personal", project: "", name: name.slice(0, -".md".length) } as const;
    const document = readDocumentAt(path, location, readText(path));
    if (document.ok) book.documents.push(document.value);
    else book.unreadable.push({ ...location, path, ...document.problem });
  }
  return book;
}
