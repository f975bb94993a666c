import { isDerived } from "../../../core/model/derived-table.ts";
import { ok, parseError } from "../../../lib/base/result.ts";
import { counted, unixText } from "../../../lib/base/text.ts";
import { shellWord } from "../../../lib/formats/shell-word.ts";
import { foreignPlaceOf } from "../../../tools/clients/files/foreign-rules.ts";
import type { ColumnPart, ReadingChoices } from "./choices.ts";
import { dayInField } from "./dates/dates.ts";
import { settleDates } from "./dates/settle-dates.ts";
import type { Lesson, LessonsFile, SourceResult } from "./lesson.ts";
import { LEAVE_FILES_OUT, NOT_CLEARLY_AN_INCIDENT, readLessons } from "./read-lessons.ts";
import { columnChoices, fieldName } from "./shapes/columns.ts";
import { readCsvLessons } from "./shapes/csv.ts";
import { readListedLessons } from "./shapes/objects.ts";
import { stemOf } from "./shapes/whole-file.ts";
import { isIncidentPartName, isRulesFile } from "./vocabulary.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: text that was copied from a terminal has them
const COLOUR_CODE = /\u001b\[[\d;]*m/g;

export const MARKDOWN_FILE = /\.(?:md|mdx|markdown)$/i;

export const RECORD_FILE = /\.(?:ya?ml|json)$/i;

function showsIncident({ id, date, dateSource, unreadDate, story }: Lesson): boolean {
  const keys = story.match(/^\*\*[^*\n]+:\*\*/gm) ?? [];
  return Boolean(id || unreadDate || (date && !dateSource)) || keys.some(isIncidentPartName);
}

/** Reads a JSON or YAML file in a folder. A schema, settings or a bulk export is skipped, with a remark. */
function readRecordInFolder(path: string, text: string, { each, column }: ReadingChoices): LessonsFile {
  const skip = (message: string): LessonsFile => ({ lessons: [], remarks: [{ kind: "skipped", message, text }] });
  const file = readListedLessons(text, /\.json$/i.test(path) ? "JSON" : "YAML", { column, each: "file" });
  if (!file.ok) return skip(`It can't be read as an incident: ${file.problem.cause}`);
  const [lesson, other] = file.value.lessons;
  if (!lesson) return file.value;
  if (other) return skip("It is a list. Import an export by its own name.");
  const named = lesson.date && !lesson.dateSource ? undefined : dayInField(stemOf(path).replaceAll("_", "-"));
  const dated = named ? { ...lesson, date: named, dateSource: undefined } : lesson;
  if (each === "file" || showsIncident(dated)) return { ...file.value, lessons: [dated] };
  return skip('It has no date, ID or key such as "impact" to show that it is an incident. "--each file" takes it too.');
}

function readByEnding(
  path: string,
  text: string,
  choices: ReadingChoices,
  isInFolder: boolean,
): SourceResult<LessonsFile> {
  const ending = /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
  if (text.includes("\0")) return parseError("it is not text. Save it as UTF-8.");
  if (text.trim() === "") return ok({ lessons: [], remarks: [{ kind: "skipped", message: "It is empty." }] });
  if (choices.under && (isInFolder || /^[ct]sv$/.test(ending)))
    return parseError('"--under" picks a part of one Markdown, JSON or YAML file. Leave it out, or name such a file.');
  if (isInFolder && RECORD_FILE.test(path)) return ok(readRecordInFolder(path, text, choices));
  if (/^[ct]sv$/.test(ending)) return readCsvLessons(text.replace(COLOUR_CODE, ""), choices);
  if (ending === "json") return readListedLessons(text, "JSON", choices);
  if (/^(?:jsonl|ndjson)$/.test(ending)) return readListedLessons(text.replace(/^(?=\S)/gm, "- "), "JSON", choices);
  if (/^ya?ml$/.test(ending)) return readListedLessons(text, "YAML", choices);
  if (/^(?:rst|adoc|org|html?|xml|toml)$/.test(ending))
    return parseError(`import does not read .${ending}. Save it as Markdown, CSV, JSON or YAML.`);
  return readLessons(text, { ...choices, path, isInFolder });
}

/** What to do with a file of rules. Only some tools' files are read as rules, and then by the folder above them. */
function rulesAdvice(path: string, source: string): string {
  if (isDerived(source)) return "Ledgerline derives it from other files.";
  const place = foreignPlaceOf(path.replaceAll("\\", "/"));
  return place
    ? `It holds rules, not incidents. "import ${shellWord(place.project || ".")}" brings them in.`
    : 'It holds rules, not incidents. Add each with "rule add". For entries, import it alone with "--each heading", "--each item" or "--each file".';
}

/** The first thing to ask about columns: a name that `--column` gave and no table has, or a table's own question. */
function columnProblem(lessons: readonly Lesson[], { column = {} }: ReadingChoices): SourceResult<never> | undefined {
  const tables = [...new Set(lessons.flatMap(({ table }) => table ?? []))];
  const names = new Set(["none", ...tables.flatMap(({ header }) => header.map(fieldName))]);
  for (const part of Object.keys(column) as ColumnPart[]) {
    const [absent, [table]] = [column[part]?.find((name) => !names.has(fieldName(name))), tables];
    if (absent === undefined || lessons.length === 0) continue;
    const advice = table ? `Pick one:\n${columnChoices(part, table.header, table.rows)}` : 'Leave out "--column".';
    return parseError(`there is no column "${absent}". ${advice}`);
  }
  const { path, from = 0, table } = lessons.find((one) => one.table?.question) ?? {};
  return table?.question ? { ok: false, problem: { path, line: from + 1, cause: table.question } } : undefined;
}

/** Reads the lessons of all files, given as text by path. If any file is ambiguous, the whole import is refused. */
export function readSource(
  files: ReadonlyMap<string, string>,
  { isFolder = false, ...choices }: ReadingChoices & { isFolder?: boolean } = {},
): SourceResult<LessonsFile> {
  const read: LessonsFile[] = [];
  for (const [path, source] of files) {
    const holdsRules = isDerived(source) || (isRulesFile(path) && (isFolder || !choices.each));
    const file = holdsRules
      ? ok<LessonsFile>({
          lessons: [],
          remarks: [{ kind: "skipped", message: rulesAdvice(path, source), text: source }],
        })
      : readByEnding(path, unixText(source), choices, isFolder);
    if (!file.ok) return { ok: false, problem: { ...file.problem, path } };
    const { lessons, remarks } = file.value;
    read.push({ lessons: lessons.map((one) => ({ ...one, path })), remarks: remarks.map((one) => ({ ...one, path })) });
  }
  const unclear = read.flatMap(({ remarks }) => remarks).filter(({ message }) => message === NOT_CLEARLY_AN_INCIDENT);
  const [doubts, taken] = [unclear.length, read.filter((file) => file.lessons.length > 0).length];
  // Beside incidents with names of their own, a README only describes its empty folder.
  const isReadme = (path = ""): boolean => /(?:^|[\\/])readme\.\w+$/i.test(path);
  const hasOwnNames = read.some(({ lessons }) => lessons.some(({ path }) => !isReadme(path)));
  const unsure = unclear.find(({ path }) => !(hasOwnNames && isReadme(path)));
  if (unsure && doubts * 4 > taken) {
    const cause = `nothing shows that this is an incident, and that holds for ${doubts} of ${doubts + taken} files. If each is one:\n  --each file  ${counted(doubts + taken, "entry", "entries")}\n${LEAVE_FILES_OUT}`;
    return { ok: false, problem: { path: unsure.path, line: 1, cause } };
  }
  const found = read.flatMap((file) => file.lessons);
  const lessons = columnProblem(found, choices) ?? settleDates(found, choices);
  return lessons.ok
    ? { ok: true, value: { lessons: lessons.value, remarks: read.flatMap((file) => file.remarks) } }
    : lessons;
}
