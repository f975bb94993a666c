import { createHash } from "node:crypto";
import { type Planned, writtenAndStaged } from "../../../core/apply/run-operation.ts";
import { listKnownIds, planEntryFiles, prepareEntries } from "../../../core/apply/write-entries.ts";
import { type Entry, readEntryAsWritten } from "../../../core/model/ledger/entry.ts";
import { idFromBytes, idOfPath } from "../../../core/model/ledger/id.ts";
import { type ListedEntry, type PlacedEntry, withStatus } from "../../../core/model/ledger/status.ts";
import { listEntryFiles, loadEntry } from "../../../core/store/ledger/load-entries.ts";
import { invalidEntryText } from "../../../core/store/ledger/named-entries.ts";
import type { Project } from "../../../core/store/project.ts";
import { EXIT, Failure, usageError } from "../../../lib/base/errors.ts";
import { byText, isoDay, unique, unixText } from "../../../lib/base/text.ts";
import { readAddedLines } from "../../../lib/git/history/walk.ts";
import { readProjectText } from "../../../lib/system/read.ts";
import type { ImportSource } from "../source-text.ts";
import type { ReadingChoices } from "./choices.ts";
import { leadingId } from "./headline.ts";
import type { Lesson, Remark } from "./lesson.ts";
import { type LessonFiles, readLessonFiles, refusal } from "./lesson-files.ts";
import { readSource } from "./read-source.ts";
import { type IdClash, type ImportContext, toEntries } from "./to-entries.ts";

/** The working tree's entries by ID, with their stories. Paths are relative to the ledger folder. */
async function loadExisting({ reader, policy }: Project): Promise<Map<string, Entry & PlacedEntry>> {
  const existing = new Map<string, Entry & PlacedEntry>();
  const files = await listEntryFiles(await reader.workingTree.listFolder(policy.ledger.dir));
  for (const file of files.filter(({ path }) => idOfPath(path) !== undefined)) {
    const parsed = await loadEntry(file, readEntryAsWritten);
    const path = `${policy.ledger.dir}/${file.path}`;
    if (!parsed.ok) throw new Failure(EXIT.findings, invalidEntryText({ ...parsed.problem, path }));
    existing.set(parsed.value.id, { ...parsed.value, path: file.path });
  }
  return existing;
}

async function findFirstSeenIn(place: string, text: string): Promise<ImportContext["firstSeen"]> {
  const days = new Map<string, string>();
  const added = await readAddedLines(place);
  for (const [line, day] of added) {
    const id = /^#/.test(line) ? leadingId(line.replace(/^#+/, "")) : undefined;
    for (const key of [line.trim(), id]) if (key !== undefined && !days.has(key)) days.set(key, day);
  }
  const lines = unixText(text).split("\n");
  return ({ id, from, to }) =>
    to - from === lines.length ? added[0]?.[1] : (days.get(id ?? "\0") ?? days.get(lines[from]?.trim() ?? ""));
}

/** Dates lessons by git history. Git is asked only about files with an undated or future-dated lesson. */
async function findFirstSeen(
  { texts, places }: LessonFiles,
  lessons: readonly Lesson[],
  today: string,
): Promise<ImportContext["firstSeen"]> {
  const finders = new Map<string | undefined, ImportContext["firstSeen"]>();
  for (const path of unique(lessons.flatMap(({ path, date }) => (date && date <= today ? [] : (path ?? [])))))
    finders.set(path, await findFirstSeenIn(places.get(path) ?? path, texts.get(path) ?? ""));
  return (lesson) => finders.get(lesson.path)?.(lesson);
}

export interface LedgerImport {
  entries: ListedEntry[];
  /** IDs that were not imported because the ledger already has them. */
  present: string[];
  remarks: Remark[];
}

export async function planLedgerImport(
  project: Project,
  source: { typed: string; sources: readonly ImportSource[] } & ReadingChoices,
): Promise<Planned<LedgerImport>> {
  const sources = readLessonFiles(source.sources);
  const file = readSource(sources.texts, { ...source, isFolder: sources.isFolder });
  if (!file.ok) throw refusal(file.problem.path ?? source.typed, file.problem);
  const { lessons } = file.value;
  const skipped = [...sources.unread, ...file.value.remarks];
  if (lessons.length === 0) {
    const reasons = skipped.map(({ path, message }) => `\n  ${path}: ${message}`);
    const more = reasons.length > 10 ? `\n  and ${reasons.length - 10} more` : "";
    throw usageError(
      `${source.typed} ${source.sources.length > 1 ? "hold" : "holds"} no entry. Nothing was written.${reasons.slice(0, 10).join("")}${more}`,
    );
  }

  const { dir } = project.policy.ledger;
  const existing = await loadExisting(project);
  const today = isoDay(new Date());
  const { entries, present, clashes, ...conversion } = toEntries(lessons, {
    existing,
    idFor: (words) => idFromBytes(project.policy.ledger.prefix, createHash("sha256").update(words).digest()),
    firstSeen: await findFirstSeen(sources, lessons, today),
    today,
  });
  if (clashes.length > 0) {
    const at = ({ path, from }: IdClash["lesson"]): string => `${path}:${from + 1}`;
    const pairs = clashes.map(
      ({ id, lesson, other }) => `  ${id}: ${at(lesson)} and ${other ? at(other) : `${dir}/${existing.get(id)?.path}`}`,
    );
    throw new Failure(
      EXIT.findings,
      `entry-duplicate-id: different entries have one ID. Give one of them another. Nothing was written.\n${pairs.join("\n")}`,
    );
  }

  const prepared = await prepareEntries(project, entries);
  const { files } = prepared;
  // A run that was killed may have left entries written and not staged.
  const staged = present.length > 0 ? (await listKnownIds(project)).staged : new Set();
  const unstaged = present.flatMap((id) => (staged.has(id) ? [] : (existing.get(id) ?? [])));
  for (const { path } of unstaged)
    files.set(`${dir}/${path}`, readProjectText(project.repository.root, `${dir}/${path}`) ?? "");
  const plan =
    files.size > 0 ? await planEntryFiles(project, files, [...prepared.entries, ...unstaged]) : writtenAndStaged();
  const remarks = [...skipped, ...conversion.remarks].sort(
    (a, b) => byText(a.path ?? "", b.path ?? "") || (a.line ?? 0) - (b.line ?? 0),
  );
  // In the source's order, so that the plan can be read beside it.
  const places = new Map(entries.map(({ id }, at) => [id, at]));
  const listed = withStatus(prepared.entries).sort((a, b) => (places.get(a.id) ?? 0) - (places.get(b.id) ?? 0));
  return { ...plan, result: { entries: listed, present, remarks } };
}
