import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { planEdits } from "../../core/apply/derived-files.ts";
import { type Planned, requireDecider, runOperation, writtenAndStaged } from "../../core/apply/run-operation.ts";
import { type Draft, prepareEntries } from "../../core/apply/write-entries.ts";
import { sameFiles } from "../../core/checks/ledger/entry-files.ts";
import { readRfc, rfcNumberOfName } from "../../core/model/kernel/rfc.ts";
import { readEntry } from "../../core/model/ledger/entry.ts";
import { idOfPath } from "../../core/model/ledger/id.ts";
import { Redaction, skeletonOf } from "../../core/model/redaction.ts";
import { locationOf } from "../../core/model/rules/locations.ts";
import { readDocumentAt } from "../../core/model/rules/rulebook.ts";
import { unknownEntry } from "../../core/store/ledger/named-entries.ts";
import { loadWrittenFiles } from "../../core/store/load-written-files.ts";
import type { Project } from "../../core/store/project.ts";
import { protectedAmong, readProtection } from "../../core/store/protected-branches.ts";
import { toolFor } from "../../core/store/user-paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { valueOr } from "../../lib/base/result.ts";
import { matchSecrets } from "../../lib/base/secrets.ts";
import { someOf, unique } from "../../lib/base/text.ts";
import { literalSource } from "../../lib/formats/escape-pattern.ts";
import { readDocument } from "../../lib/formats/markdown/front-matter.ts";
import { findCommit } from "../../lib/git/history/commits.ts";
import { listFilesHolding } from "../../lib/git/listing.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { readWorkingText } from "../../lib/system/file-version.ts";
import { listFiles, readStat } from "../../lib/system/read.ts";
import { remove, writeFile } from "../../lib/system/write.ts";
import type { AddedEntry } from "./add.ts";

export type RedactionInput = Partial<Draft> & { remove: string[] };

function entryIdOf(path: string): string | undefined {
  return locationOf(path) ? undefined : idOfPath(path);
}

function isRfc(path: string): boolean {
  return !locationOf(path) && rfcNumberOfName(basename(path)) !== undefined;
}

/** Splits a path into folder and ID, stem, and extension. Only the stem can come from a title. */
function splitName(path: string): [start: string, stem: string, ending: string] {
  const idLength = (isRfc(path) ? basename(path).indexOf("-") : (entryIdOf(path)?.length ?? -1)) + 1;
  const name = basename(path).replace(/\.\w+$/, "");
  return [`${dirname(path)}/${name.slice(0, idLength)}`, name.slice(idLength), basename(path).slice(name.length)];
}

function findNewPaths(stored: ReadonlyMap<string, string>, redaction: Redaction): Map<string, string> {
  const [renamed, taken] = [new Map<string, string>(), new Set(stored.keys())];
  for (const [path, text] of stored) {
    const [start, stem, ending] = splitName(path);
    const kind = locationOf(path)?.kind;
    // A role's or a skill's name identifies it, and never comes from a title.
    if (kind === "role" || kind === "skill") continue;
    const fresh = kind && !redaction.isIn(text) ? redaction.inText(stem) : redaction.inStem(stem, text);
    if (fresh === stem) continue;
    let to = start + fresh + ending;
    for (let number = 2; taken.has(to); number++) to = `${start}${fresh}-${number}${ending}`;
    taken.add(to);
    renamed.set(path, to);
  }
  return renamed;
}

function requireWhole(path: string, before: string, after: string, redaction: Redaction): void {
  const location = locationOf(path);
  const isReadable = (text: string): boolean => !location || readDocumentAt(path, location, text).ok;
  const skeleton = skeletonOf(before);
  const losesStatus = isRfc(path) && readRfc(0, path, before).status !== readRfc(0, path, after).status;
  const isBroken =
    losesStatus ||
    (skeleton !== undefined && skeleton !== skeletonOf(after)) ||
    (isReadable(before) && !isReadable(after));
  const values = JSON.stringify(valueOr(readDocument(after.replaceAll("REDACTED", "x")))?.fields ?? {});
  const name = entryIdOf(path) ?? redaction.inText(path);
  if (isBroken)
    throw usageError(
      `Taking that text out would change a key, an ID, a status or a date of ${name}, or leave it unreadable. Nothing was written. Give --remove more of the text, or edit that file first.`,
    );
  if (redaction.isIn(values))
    throw usageError(`${name} spells that text with escapes. Nothing was written. Edit that file first.`);
}

/** Updates a text's mentions of a renamed file. A rule is also mentioned by its bare name, which may be its title. */
function withNewName(text: string, from: string, to: string): string {
  const [old, fresh] = [splitName(from)[1], splitName(to)[1]];
  const relinked = text.replaceAll(`/${basename(from)}`, () => `/${basename(to)}`);
  // A one-word name may be an ordinary word in prose, so it is replaced only where it must be the name.
  const mention = old.includes("-") ? "(?<![\\w-])" : "(?<=^title: |rule prove )";
  return relinked.replace(new RegExp(`${mention}${literalSource(old)}(?![\\w-])`, "gm"), () => fresh);
}

/** The edits that remove the redacted text from each file, from its name, and from every mention of that name. */
function planRewrites(stored: ReadonlyMap<string, string>, redaction: Redaction): Map<string, string | undefined> {
  const renamed = findNewPaths(stored, redaction);
  const edits = new Map<string, string | undefined>();
  for (const [path, before] of stored) {
    const relinked = [...renamed].reduce((text, [from, to]) => withNewName(text, from, to), before);
    const after = redaction.inText(relinked);
    if (after === before && !renamed.has(path)) continue;
    requireWhole(path, before, after, redaction);
    if (renamed.has(path)) edits.set(path, undefined);
    edits.set(renamed.get(path) ?? path, after);
  }
  return edits;
}

/** Whether the working tree's files for an ID differ from those that HEAD or a protected branch holds. */
async function isEditedByHand(
  { repository, reader, policy }: Project,
  id: string,
  stored: ReadonlyMap<string, string>,
): Promise<boolean> {
  const now = [...stored]
    .filter(([path]) => entryIdOf(path) === id)
    .map(([path, text]) => ({ path, name: path, objectId: "", text }));
  const tips = protectedAmong((await reader.branches()).all, (await readProtection(reader, [])).patterns);
  for (const commit of [(await findCommit(repository, "HEAD"))?.id, ...tips.map((tip) => tip.commit)]) {
    const held = commit === undefined ? [] : await reader.ledgers.filesOf(await reader.ledgerAt(commit, policy), id);
    if (held.length > 0 && !sameFiles(held, now)) return true;
  }
  return false;
}

/** Finds an uncommitted entry that already made this redaction, as a run killed after staging would leave. */
async function findRepeat(
  { repository, reader, policy }: Project,
  named: readonly string[],
  given: readonly string[],
  staged: ReadonlyMap<string, string>,
): Promise<AddedEntry | undefined> {
  const head = await findCommit(repository, "HEAD");
  if (!head) return undefined;
  const ledger = await reader.ledgerAt(head.id, policy);
  const before = (await Promise.all(named.map((id) => reader.ledgers.filesOf(ledger, id)))).flat();
  if (!given.every((one) => before.some(({ text }) => new Redaction([one]).isIn(text)))) return undefined;
  for (const [path, text] of staged) {
    const entry = text.includes("redacts") ? valueOr(readEntry(path, text)) : undefined;
    const isSame = entry && named.every((id) => entry.relations.redacts?.includes(id));
    if (isSame && !(await reader.ledgers.holds(ledger, entry.id))) return { id: entry.id, path, isRepeat: true };
  }
  return undefined;
}

function nothingToRemove(project: Project, id: string, isTextGiven: boolean, holders: readonly string[]): Error {
  if (!isTextGiven)
    return usageError(
      `This redaction would remove nothing: ${id} holds no token that Ledgerline knows, and you have not edited it. Say what to take out, or edit the file first.`,
      `${toolFor(project.repository)} add --redacts ${id} --remove TEXT`,
    );
  const hint = holders.length > 0 ? `It is in ${someOf(holders)}.` : "Check its spelling and its case.";
  return usageError(`This redaction would remove nothing: ${id} does not hold that text. ${hint}`);
}

async function planRedaction(
  project: Project,
  { remove: given, ...draft }: RedactionInput,
): Promise<Planned<AddedEntry & { rewritten: string[]; redaction: Redaction }>> {
  const { reader } = project;
  const named = draft.relations?.redacts ?? [];
  const [stored, staged] = await Promise.all([
    loadWrittenFiles(reader.workingTree, project.policy),
    loadWrittenFiles(await reader.loadStaged(), project.policy),
  ]);
  const known = new Set([...stored.keys()].flatMap((path) => entryIdOf(path) ?? []));
  const missing = named.find((id) => !known.has(id));
  if (missing) throw unknownEntry(project, missing, known);

  const isNamed = (path: string): boolean => named.includes(entryIdOf(path) ?? "");
  const tokens = [...stored, ...staged].flatMap(([path, text]) => (isNamed(path) ? matchSecrets(text) : []));
  const redaction = new Redaction(unique([...given, ...tokens.flatMap((one) => (one.isExcused ? [] : one.value))]));
  const edits = planRewrites(stored, redaction);
  // Stage manual edits too, or the commit would still hold the text.
  for (const [path, text] of staged)
    if (!edits.has(path) && text !== stored.get(path) && (isNamed(path) || redaction.isIn(text)))
      edits.set(path, stored.get(path));
  for (const [path, text] of stored) if (isNamed(path) && !staged.has(path) && !edits.has(path)) edits.set(path, text);

  const repeat = edits.size === 0 ? await findRepeat(project, named, given, staged) : undefined;
  if (repeat) return { ...writtenAndStaged(), result: { ...repeat, rewritten: [], redaction } };

  // Refuse a `--remove` text that matches nothing, even if a token is removed, or the user would think it gone.
  const both = [...stored, ...staged];
  const holdersOf = (one: Redaction): string[] =>
    unique(both.flatMap(([path, text]) => (one.isHeldBy(splitName(path)[1], text) ? (entryIdOf(path) ?? path) : [])));
  for (const holders of given.map((text) => holdersOf(new Redaction([text]))))
    if (!named.some((id) => holders.includes(id))) throw nothingToRemove(project, named.join(" or "), true, holders);
  const holders = holdersOf(redaction);
  for (const id of named)
    if (!holders.includes(id) && !(await isEditedByHand(project, id, stored)))
      throw nothingToRemove(project, id, given.length > 0, holders);

  const rewritten = [...edits].flatMap(([path, text]) => (text === undefined ? [] : path));
  const redacts = unique([...named, ...rewritten.flatMap((path) => entryIdOf(path) ?? [])]);
  const [title, rule, body] = [draft.title, draft.rule, draft.body].map((text) => text && redaction.inText(text));
  const [paths, tags] = [draft.paths, draft.tags].map((items) => items?.map((item) => redaction.inText(item)));
  const { entries, files } = await prepareEntries(project, [
    {
      ...draft,
      title: title ?? `Text was taken out of ${named.join(", ")}`,
      rule,
      body,
      paths,
      tags,
      relations: { ...draft.relations, redacts },
    },
  ]);
  // Derived files hold copies of the text, so they are rebuilt even on a branch that normally leaves them alone.
  const policy = { ...project.policy, ledger: { ...project.policy.ledger, index: "always" as const } };
  const plan = await planEdits({ ...project, policy }, new Map([...edits, ...files]), {});
  const [path = ""] = files.keys();
  return { ...plan, result: { id: entries[0]?.id ?? "", path, rewritten, redaction } };
}

/** Our state folder in the git directory of each worktree. */
function listStateFolders({ commonDir, sharedDir }: Repository): string[] {
  const worktrees = join(commonDir, "worktrees");
  const names = readStat(worktrees) ? readdirSync(worktrees) : [];
  return [sharedDir, ...names.map((name) => join(worktrees, name, "ledgerline"))];
}

/** Caches that a redaction keeps: they hold only code or commit ids, and are slow to rebuild. */
const TEXTLESS_CACHE = /^cache\/(?:unpacked-|code-|old-history$)/;

/** Deletes the caches, and redacts the drafts and messages that we keep in the git directory. */
function clearState(repository: Repository, redaction: Redaction): void {
  for (const folder of listStateFolders(repository)) {
    for (const name of listFiles(folder, (inner) => !["releases", "bin", "hooks", "lock"].includes(inner))) {
      const place = join(folder, name);
      if (name.startsWith("cache/")) {
        if (!TEXTLESS_CACHE.test(name)) remove(place);
        continue;
      }
      const text = readWorkingText(place) ?? "";
      const stem = basename(name, ".md");
      const fresh = name.startsWith("replaced/") ? redaction.inStem(stem, text) : stem;
      if (fresh === stem && !redaction.isIn(text)) continue;
      writeFile(join(dirname(place), basename(name).replace(stem, fresh)), redaction.inText(text));
      if (fresh !== stem) remove(place);
    }
  }
}

/** `git grep` matches single lines, so search for the longest: in a private key, that is not the generic header. */
function longestLineOf(text: string): string {
  return text
    .split("\n")
    .map((line) => line.trim())
    .reduce((a, b) => (b.length > a.length ? b : a));
}

/** Records a redaction. The given texts, and any tokens in the entries, are removed from every copy that we made. */
export async function redact(project: Project, input: RedactionInput): Promise<AddedEntry> {
  const { repository } = project;
  if (!input.relations?.redacts) throw usageError("--remove takes text out of an entry. Say which: --redacts ID");
  if (input.remove.some((text) => text.trim() === "")) throw usageError("--remove needs the text to take out.");
  requireDecider(project, "Redacting an entry");
  const { redaction, rewritten, ...added } = await runOperation(project, planRedaction, input);
  clearState(repository, redaction);
  return {
    ...added,
    redacted: { rewritten, left: await listFilesHolding(repository, redaction.texts.map(longestLineOf)) },
  };
}
