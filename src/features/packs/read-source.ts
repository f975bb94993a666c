import { resolve } from "node:path";
import { faultsOfRule } from "../../core/apply/write-documents.ts";
import { isReadFromHistory } from "../../core/guards/registry.ts";
import { APPLIED_PATH } from "../../core/model/config/paths.ts";
import { CONFIG_PATH } from "../../core/model/config/policy.ts";
import { readConfig } from "../../core/model/config/read-config.ts";
import { hasOnlyGuards } from "../../core/model/context/atoms.ts";
import { idOfPath, isEntryPlace } from "../../core/model/ledger/id.ts";
import { withStatus } from "../../core/model/ledger/status.ts";
import { Lineage } from "../../core/model/lessons/lineage.ts";
import { packOfId } from "../../core/model/packs/names.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { inProject, isRulebookFile, PROJECT_FILE, rulesDir } from "../../core/model/rules/locations.ts";
import { isSwitchedOn, type Rulebook, readRulebook, type Texts } from "../../core/model/rules/rulebook.ts";
import { loadUncachedEntries } from "../../core/store/ledger/load-entries.ts";
import type { PackManifest } from "../../core/store/packs/manifest.ts";
import { parseApplied } from "../../core/store/release/applied.ts";
import { EXIT, Failure, usageError } from "../../lib/base/errors.ts";
import { LIMITS } from "../../lib/base/limits.ts";
import { didYouMean } from "../../lib/base/spelling.ts";
import { someOf, unique, unixText } from "../../lib/base/text.ts";
import type { GitAddress } from "../../lib/git/address.ts";
import { type FetchedCommit, withFetchedCommit } from "../../lib/git/fetch-commit.ts";
import { withGuardEdits } from "../rules/guard-edits.ts";

/** Which of a source's rules a pack takes. */
export type PackChoice = Pick<PackManifest, "project" | "rules">;

export interface PackContent {
  commit: string;
  /** By path in the pack's folder. */
  files: Map<string, string>;
  /** What stayed behind, and why. */
  notes: string[];
}

const MIB = 1024 * 1024;

/** Reads the files under some paths. One that is too large is left unread, as spaces that every parser refuses. */
async function readTexts(commit: FetchedCommit, paths: string[], isWanted: (path: string) => boolean): Promise<Texts> {
  const files = (await commit.listFiles(paths)).filter(({ path }) => isWanted(path));
  if (files.reduce((sum, { size }) => sum + Math.min(size, LIMITS.documentBytes), 0) > LIMITS.blobBytes)
    throw usageError(`${paths[0]} is too large: it holds over ${LIMITS.blobBytes / MIB} MiB.`);
  const tooLarge = " ".repeat(LIMITS.documentBytes + 1);
  const read = files.map(
    async (file) => [file.path, file.size > LIMITS.documentBytes ? tooLarge : await commit.readText(file)] as const,
  );
  return new Map(await Promise.all(read));
}

/** The source's ledger folder, and the rules that its release shipped. */
async function readSettings(commit: FetchedCommit): Promise<{ ledgerDir: string; shipped: string[] }> {
  const texts = await readTexts(commit, [CONFIG_PATH, APPLIED_PATH], () => true);
  const text = texts.get(CONFIG_PATH);
  if (text === undefined)
    throw usageError(`it has no ${CONFIG_PATH} in its commit. A pack comes from a repository that uses Ledgerline.`);
  const config = readConfig(text);
  if (!config.ok)
    throw usageError(
      `${CONFIG_PATH}:${config.problem.line} can't be read: ${config.problem.cause} If it is from a newer release, upgrade Ledgerline.`,
    );
  const applied = parseApplied(texts.get(APPLIED_PATH) ?? '{"format":1,"version":"0"}');
  if (!applied) throw usageError(`${APPLIED_PATH} is damaged, so its own rules can't be told from its release's.`);
  if (applied.format > 1) throw usageError(`${APPLIED_PATH} has a newer format. Upgrade Ledgerline.`);
  return { ledgerDir: config.value.ledger.dir, shipped: applied.releaseFiles };
}

function keepsOnlyHistory(rule: AgentDocument): boolean {
  return hasOnlyGuards(rule) && rule.guards.every(isReadFromHistory);
}

function chooseRules(book: Rulebook, shipped: readonly string[], { project = "", rules }: PackChoice): AgentDocument[] {
  const all = [...book.documents, ...book.unreadable];
  const unknown = rules?.find((name) => !all.some((rule) => rule.name === name));
  const names = all.map(({ name }) => name);
  if (unknown !== undefined)
    throw usageError(`it has no rule "${unknown}" in ${rulesDir(project)}/.${didYouMean(unknown, names)}`);
  if (all.length > 0 && !isSwitchedOn(book, project))
    throw usageError(`${inProject(project, PROJECT_FILE)} lacks "has_rules: true", so that folder's rules are off.`);
  const isWanted = ({ name, path }: { name: string; path: string }): boolean =>
    rules?.includes(name) ?? !shipped.includes(path);
  const invalid = (place: string, cause: string): Error =>
    usageError(`rule-invalid ${place}: ${cause} Fix it there, or take other rules with --rule.`);
  const broken = book.unreadable.find(isWanted);
  if (broken) throw invalid(`${broken.path}:${broken.line}`, broken.cause);
  const chosen = book.documents.filter(isWanted);
  for (const rule of chosen) {
    const [fault] = faultsOfRule(rule);
    if (fault) throw invalid(rule.path, fault);
    if (shipped.includes(rule.path))
      throw usageError(`its rule ${rule.name} came with its release, and so stays behind. "adapt" installs those.`);
    if (rules && keepsOnlyHistory(rule))
      throw usageError(`its rule ${rule.name} only keeps a test or a fix of its own history, and so stays behind.`);
  }
  return chosen;
}

function withoutKeptGuards({ guards }: AgentDocument, text: string): string {
  const removeGuard = guards.flatMap((guard, at) => (isReadFromHistory(guard) ? String(at + 1) : []));
  return removeGuard.length > 0 ? withGuardEdits(text, { removeGuard }) : text;
}

/** The entries behind the rules, with all that led to them or followed from them, by path in the ledger's folder. */
async function readStories(commit: FetchedCommit, ledgerDir: string, book: Rulebook): Promise<Map<string, string>> {
  const within = (path: string): string => path.slice(ledgerDir.length + 1);
  const texts = await readTexts(commit, [ledgerDir], (path) => isEntryPlace(within(path)));
  const files = [...texts].map(([path, text]) => ({ path: within(path), version: undefined, read: () => text }));
  const { entries, unreadable } = await loadUncachedEntries(files);
  const lineage = new Lineage(withStatus(entries), book);
  const chain = lineage.chainOf(book.documents.flatMap((rule) => lineage.behind(rule)));
  const named = new Set([
    ...book.documents.flatMap(({ from }) => from),
    ...chain.flatMap(({ relations }) => Object.values(relations).flat()),
  ]);
  const broken = unreadable.find(({ path }) => named.has(idOfPath(path) ?? ""));
  if (broken)
    throw usageError(`entry-invalid ${ledgerDir}/${broken.path}:${broken.line}: ${broken.cause} Fix it there.`);
  return new Map(chain.map(({ path }) => [path, texts.get(`${ledgerDir}/${path}`) ?? ""]));
}

/** Refuses a name that could leave the pack's folder, or that some file system can't hold. */
function requirePortable(files: ReadonlyMap<string, string>): void {
  const seen = new Map<string, string>();
  for (const path of files.keys()) {
    if (
      !path
        .split("/")
        .every((name) => /^(?!\.|node_modules$|git~1$)[^\\:*?"<>|\p{Cc}]*[^\\:*?"<>|\p{Cc}. ]$/iu.test(name))
    )
      throw usageError(`the name ${JSON.stringify(path)} is not safe to copy. Rename that file there.`);
    const key = path.normalize("NFC").toLowerCase();
    if (seen.has(key)) throw usageError(`${seen.get(key)} and ${path} are one name on some file systems. Rename one.`);
    seen.set(key, path);
  }
  const bytes = [...files.values()].reduce((sum, text) => sum + Buffer.byteLength(text), 0);
  if (bytes > LIMITS.packBytes || files.size > LIMITS.packFiles)
    throw usageError(
      `it is too large: a pack holds at most ${LIMITS.packFiles} files and ${LIMITS.packBytes / MIB} MiB. Take fewer rules, with --rule.`,
    );
}

async function readContent(commit: FetchedCommit, choice: PackChoice): Promise<PackContent> {
  const { project = "" } = choice;
  const { ledgerDir, shipped } = await readSettings(commit);
  const folder = rulesDir(project);
  const texts = await readTexts(
    commit,
    [folder, inProject(project, PROJECT_FILE)],
    (path) => path === folder || isRulebookFile(path),
  );
  if (texts.has(folder)) throw usageError(`${folder} is a link, and a pack follows none.`);
  const book = readRulebook(texts);
  const chosen = chooseRules(book, shipped, choice);
  const rules = chosen.filter((rule) => !keepsOnlyHistory(rule));
  const stories = await readStories(commit, ledgerDir, { ...book, documents: rules });
  const files = new Map<string, string>();
  for (const rule of rules)
    files.set(
      `rules/${rule.path.slice(folder.length + 1)}`,
      withoutKeptGuards(rule, unixText(texts.get(rule.path) ?? "")),
    );
  for (const [path, text] of stories) files.set(`entries/${path}`, unixText(text));
  requirePortable(files);
  const kept = chosen.filter(({ guards }) => guards.some(isReadFromHistory)).map(({ name }) => name);
  const ids = new Set([...stories.keys()].map(idOfPath));
  const missing = unique(rules.flatMap(({ from }) => from)).filter((id) => !ids.has(id) && !packOfId(id));
  const notes = [
    kept.length > 0 && `Kept tests and fixes speak of the source's history, and stay behind: those of ${someOf(kept)}.`,
    missing.length > 0 && `Its rules name ${someOf(missing)}, which its ledger doesn't have.`,
  ];
  return { commit: commit.id, files, notes: notes.filter((note) => note !== false) };
}

/** Fetches a source, and picks the files of a pack from it. `root` is this project's. Throws on any fault of the source. */
export function fetchPackContent(root: string, source: GitAddress, choice: PackChoice): Promise<PackContent> {
  const address = source.isFolder ? resolve(root, source.address) : source.address;
  const nameSource = (error: unknown): never => {
    if (!(error instanceof Failure)) throw error;
    const cause = error.message.replace(/^Can't verify: /, "");
    throw new Failure(EXIT.usageError, `Can't take a pack from ${source.address}: ${cause}`);
  };
  return withFetchedCommit({ ...source, address }, LIMITS.sourceBytes, (commit) =>
    readContent(commit, choice).catch(nameSource),
  );
}
