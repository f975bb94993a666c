import { basename, relative, resolve } from "node:path";
import { runOperation } from "../../core/apply/run-operation.ts";
import { countByStatus, standingText, tallyText } from "../../core/model/ledger/status.ts";
import { locationOf } from "../../core/model/rules/locations.ts";
import { entryJson } from "../../core/store/ledger/named-entries.ts";
import type { Project } from "../../core/store/project.ts";
import { readApplied } from "../../core/store/release/applied.ts";
import { toolFor } from "../../core/store/user-paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { counted, slugOf } from "../../lib/base/text.ts";
import { sameDocument } from "../../lib/formats/equivalence/documents.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";
import { readProjectText, readStat, realPath } from "../../lib/system/read.ts";
import { openProject } from "../../terminal/open-project.ts";
import { columns } from "../../terminal/paint.ts";
import { type FormatOption, printEither, printStderr } from "../../terminal/print.ts";
import { loadRelease } from "../install/package/release.ts";
import { shippedFiles } from "../install/package/shipped.ts";
import type { ReadingChoices } from "./lessons/choices.ts";
import type { Remark } from "./lessons/lesson.ts";
import { type LedgerImport, planLedgerImport } from "./lessons/plan-lessons.ts";
import { isRuleFolder } from "./rules/find-rules.ts";
import { type FolderImport, planFolderImport } from "./rules/plan-folder.ts";
import type { ImportSource } from "./source-text.ts";

export interface ImportOptions extends FormatOption, ReadingChoices {
  dryRun?: boolean;
}

function findUntouchedRules({ repository, policy }: Project): Set<string> {
  const applied = readApplied(repository.root);
  if (!applied?.releaseFiles.length) return new Set();
  const shipped = shippedFiles(loadRelease(repository, applied.version), applied, policy);
  const isAsShipped = (path: string): boolean =>
    sameDocument(readProjectText(repository.root, path) ?? "", shipped.get(path)?.text ?? "\0");
  return new Set(applied.releaseFiles.filter((path) => locationOf(path)?.kind === "rule" && isAsShipped(path)));
}

/** A remark that repeats more often than this is printed once, with a count, so that it doesn't bury the others. */
const MOST_REPEATS = 5;

function remarkLines(remarks: readonly Remark[]): string[] {
  const counts = new Map<string, number>();
  for (const { message } of remarks) counts.set(message, (counts.get(message) ?? 0) + 1);
  const told = new Set<string>();
  return remarks.flatMap(({ path, line, id, message }) => {
    const count = counts.get(message) ?? 0;
    const text = `  ${path}${line === undefined ? "" : `:${line}`}: ${id ? `${id}: ` : ""}${message}`;
    if (id === undefined || count <= MOST_REPEATS) return text;
    if (told.has(message)) return [];
    told.add(message);
    return `${text} The same goes for ${count - 1} more, which "--format json" lists.`;
  });
}

function remarksText(remarks: readonly Remark[]): string[] {
  return (["guessed", "skipped"] as const).flatMap((kind) => {
    const lines = remarkLines(remarks.filter((remark) => remark.kind === kind));
    return lines.length === 0 ? [] : [`${kind === "guessed" ? "Guessed" : "Skipped"}:\n${lines.join("\n")}`];
  });
}

const paragraphs = (...parts: string[]): string => parts.filter(Boolean).join("\n\n");

function summary(what: string, already: string, dryRun: boolean): string {
  const next = dryRun ? "Nothing was written." : "They are staged: read them, then commit.";
  return `${dryRun ? "Would import" : "Imported"} ${what}.${already} ${next}`;
}

function ledgerText({ entries, present, remarks }: LedgerImport, typed: string, dryRun: boolean): string {
  const what = `${counted(entries.length, "entry", "entries")} from ${typed}: ${tallyText(countByStatus(entries))}`;
  const already = present.length > 0 ? ` The ledger already has ${present.length}.` : "";
  return paragraphs(
    dryRun ? columns(entries.map((entry) => [entry.id, entry.date, standingText(entry), entry.title])) : "",
    ...remarksText(remarks),
    entries.length === 0 ? `Nothing to import from ${typed}.${already}` : summary(what, already, dryRun),
  );
}

function rulesText({ rules, present, remarks, tables, leavesOriginals }: FolderImport, dryRun: boolean): string {
  const already = present.length > 0 ? ` ${counted(present.length, "rule is", "rules are")} here already.` : "";
  const rows = rules.map(({ path, source, action }) => {
    const notes = {
      add: `from ${source}`,
      convert: "in place",
      replace: `from ${source}; replaces the catalog's rule, and is yours`,
    };
    return [path, notes[action]];
  });
  return paragraphs(
    columns([...rows, ...tables.map((path) => [path, "the old table"])]),
    ...remarksText(remarks),
    rules.length === 0 ? `Nothing to import.${already}` : summary(counted(rules.length, "rule"), already, dryRun),
    leavesOriginals ? "The originals stay. Remove them once you are content, or their tool reads each rule twice." : "",
  );
}

function packAdvice({ repository }: Project, root: string): string {
  const source = shellWord(relative(repository.userFolder, root));
  return `That repository uses Ledgerline, and an import copies only once, without the incidents. A pack brings them, and can be updated:\n    ${toolFor(repository)} pack add ${slugOf(basename(root)).slice(0, 40) || "shared"} ${source}`;
}

function sourceAt(typed: string): ImportSource {
  const place = realPath(resolve(typed));
  const stat = readStat(place);
  // An address may hold a password, so the message doesn't repeat it.
  if (!stat && typed.includes("://"))
    throw usageError(
      '"import" reads a file or a folder, and no address. Clone it first, or take its rules with "pack add NAME ADDRESS".',
    );
  if (!stat)
    throw usageError(`There is no file or folder ${typed}. Give a file or folder of lessons, or a folder of rules.`);
  return { typed, place };
}

function commandText({ repository }: Project, paths: readonly string[], options: ImportOptions): string {
  const { under, column = {}, dates, language, skipBadDates, dryRun } = options;
  const words = [
    ...paths,
    ...Object.entries({ under, dates, language }).flatMap(([flag, value]) => (value ? [`--${flag}`, value] : [])),
    ...Object.entries(column).flatMap(([part, names]) => names.flatMap((name) => ["--column", `${part}=${name}`])),
    ...(skipBadDates ? ["--skip-bad-dates"] : []),
    ...(dryRun ? ["--dry-run"] : []),
  ];
  return `${toolFor(repository)} import ${words.map((word) => shellWord(word)).join(" ")}`;
}

export async function run(paths: string[], options: ImportOptions): Promise<void> {
  const project = await openProject();
  const sources = paths.map(sourceAt);
  const folder = sources.find(({ place }) => readStat(place)?.isDirectory());
  if (folder && sources.length > 1)
    throw usageError(`${folder.typed} is a folder. Give one folder alone, or only files. Nothing was written.`);
  const dryRun = Boolean(options.dryRun);
  if (folder && !options.each && !options.under && (await isRuleFolder(project, folder.place))) {
    const input = { ...folder, dryRun, untouched: findUntouchedRules(project) };
    const done = await runOperation(project, planFolderImport, input, { dryRun });
    const { rules, present, remarks } = done;
    printEither(options, { dryRun, rules, present, remarks }, () => rulesText(done, dryRun));
    if (done.governedRoot) printStderr(packAdvice(project, done.governedRoot));
    return;
  }
  const typed = paths.length > 1 ? counted(paths.length, "file") : paths.join();
  const command = commandText(project, paths, options);
  const done = await runOperation(project, planLedgerImport, { ...options, typed, sources, command }, { dryRun });
  const { present, remarks } = done;
  const entries = done.entries.map((entry) => entryJson(project, entry));
  printEither(options, { dryRun, entries, present, remarks }, () => ledgerText(done, typed, dryRun));
}
