import { ok, type ParseResult, parseError } from "../../../lib/base/result.ts";
import { clip, counted, someOf, unixText } from "../../../lib/base/text.ts";
import { readDocument } from "../../../lib/formats/markdown/front-matter.ts";
import { linesOutsideFencesAndComments } from "../../../lib/formats/markdown/markdown.ts";
import { type ChosenColumns, LESSON_UNITS, type LessonUnit, type ReadingChoices } from "./choices.ts";
import { withWrittenDate } from "./dates/guess-date.ts";
import { readHeadline } from "./headline.ts";
import { type Lesson, type LessonsFile, leftOut, type Remark, THEMATIC_BREAK } from "./lesson.ts";
import { type Heading, type LineRange, type Outline, outlineOf } from "./outline.ts";
import { Readings, rangeOfEachLine } from "./readings.ts";
import { sectionTree, textUnder } from "./sections.ts";
import { isBoldTitle } from "./shapes/bold.ts";
import { hasIdDateOrStatus } from "./shapes/listed.ts";
import { incidentPartCount, isDecisionRecord, type MarkdownSource } from "./shapes/whole-file.ts";

export const LEAVE_FILES_OUT =
  "To leave a file out, name the wanted files in place of the folder, as in: import FOLDER/2*.md";

export const NOT_CLEARLY_AN_INCIDENT =
  'It has no date, ID or part such as "Impact" to show that it is an incident. "--each file" takes it too.';

/** Text that was copied from a terminal may have colour codes around its headings. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const COLOURED_HEADING = /^\u001b\[[\d;]*m([#|*-][^\u001b\n]*)(?:\u001b\[[\d;]*m)?(.*)/gm;

function looksLikeEntry(line: string): boolean {
  const words = /^[\s>]{0,12}#{1,6}\s*(.*)/.exec(line)?.[1];
  return words !== undefined && readHeadline(words).hasSeparatorAfterId;
}

/** A "skipped" remark for each run of lines that belongs to no entry. */
function skippedText(lines: readonly string[], isTaken: (at: number) => boolean): Remark[] {
  const runs: LineRange[] = [];
  let isOpen = false;
  for (const [at, line] of lines.entries()) {
    const run = runs.at(-1);
    if (isTaken(at)) isOpen = false;
    else if (line.trim() === "" || THEMATIC_BREAK.test(line)) continue;
    else if (isOpen && run) run.to = at + 1;
    else {
      runs.push({ from: at, to: at + 1 });
      isOpen = true;
    }
  }
  return runs.map(({ from, to }) => leftOut(from, lines.slice(from, to)));
}

/** Remarks on headings that were kept inside a story, but look as if they were meant to start an entry. */
function swallowedHeadings({ lines, headings }: Outline, owners: readonly (Lesson | undefined)[]): Remark[] {
  const levels = new Map(headings.map(({ from, level }) => [from, level]));
  return lines.flatMap((line, at): Remark[] => {
    const owner = owners[at];
    const isBoldToo = owner && isBoldTitle(line) && isBoldTitle(lines[owner.from]);
    const isSameLevel = isBoldToo || (owner && (levels.get(at) ?? 7) <= (levels.get(owner.from) ?? 0));
    if (!owner || owner.from === at || !(isSameLevel || looksLikeEntry(line))) return [];
    const place = levels.has(at) || isBoldToo ? "" : ", inside a code fence, a quote or a comment,";
    return [
      {
        kind: "guessed",
        line: at + 1,
        id: owner.id,
        message: `"${clip(line.trim(), 60)}"${place} is kept as part of the story.`,
      },
    ];
  });
}

function unclosedFence({ lines, fences }: Outline): number | undefined {
  const last = fences.at(-1);
  if (!last) return undefined;
  const mark = /`{3,}|~{3,}/.exec(lines[last.from] ?? "")?.[0] ?? "";
  const closing = lines[last.to - 1]?.trim() ?? "";
  const closes = last.to - last.from > 1 && closing.startsWith(mark) && /^[`~]+$/.test(closing);
  return !closes && lines.slice(last.from).some(looksLikeEntry) ? last.from : undefined;
}

/** The error for an ambiguous file, which lists each distinct `--each` choice. Undefined if there is only one. */
function doubtText(
  readings: Readings,
  { lines, headings }: Outline,
  { first, command, isInFolder }: { first: LessonUnit | undefined; command: string; isInFolder: boolean },
): string | undefined {
  const rows = new Map<string, string>();
  // The reading that suits this file may cut the folder's other files to pieces.
  const trial = isInFolder ? " --dry-run" : "";
  for (const unit of first ? [first, ...LESSON_UNITS] : LESSON_UNITS) {
    if (unit === "paragraph" && isInFolder) continue;
    const lessons = readings.lessonsBy(unit);
    const key = unit === "file" ? unit : lessons.map(({ from, to }) => [from, to]).join();
    if (lessons.length === 0 || rows.has(key) || (lessons.length === 1 && /^(?:h1|block|bold)$/.test(unit))) continue;
    // Any prose has paragraphs, so they are offered only where they open as entries do.
    const opensEntry = (one: Lesson): boolean => hasIdDateOrStatus(one) || /^\*\*/.test(lines[one.from] ?? "");
    if (unit === "paragraph" && (lessons.length < 2 || lessons.filter(opensEntry).length * 2 <= lessons.length))
      continue;
    const titles = lessons.slice(0, 2).map(({ title, story }) => JSON.stringify(clip(title || story, 40)));
    const percent = Math.round(readings.leftOutBy(lessons).share * 100);
    const row = `  --each ${unit.padEnd(9)}  ${counted(lessons.length, "entry", "entries")}, ${percent}% of the text left out: ${titles.join(", ")}`;
    rows.set(key, rows.size === 0 ? `${row}\n      ${command} --each ${unit}${trial}` : row);
  }
  const scope = isInFolder ? " for every file of the folder, though these counts are for this one" : "";
  const question = `it is not clear what one lesson is here. Pick a reading${scope}. With --dry-run, it shows every title:`;
  const under = headings.length < 3 ? [] : ['If one section holds the lessons, add: --under "WORDS OF ITS HEADING"'];
  const hint = isInFolder ? [LEAVE_FILES_OUT] : under;
  return rows.size > 1 ? [question, ...rows.values(), ...hint].join("\n") : undefined;
}

/** Sets each lesson's `section` to the heading above it, and guesses a date for those without one. */
function inContext(
  { headings }: Outline,
  found: readonly Lesson[],
  owners: readonly (Lesson | undefined)[],
): { lessons: Lesson[]; sections: Set<number> } {
  const waiting = [...headings].reverse();
  const sections = new Set<number>();
  let above: Heading[] = [];
  const lessons = found.map((lesson) => {
    for (let next = waiting.at(-1); next && next.from <= lesson.from; next = waiting.at(-1)) {
      const { level, from } = waiting.pop() as Heading;
      above = [...above.filter((one) => one.level < level), ...(owners[from] ? [] : [next])];
    }
    const section = above.findLast(({ level }) => level > 1);
    if (section) sections.add(section.from);
    return withWrittenDate(
      { ...lesson, section: section?.text },
      above.map(({ text }) => text),
    );
  });
  return { lessons, sections };
}

/** Quotes a value that YAML would cut at a "#", as in `title: Worker #4 hung`, and a title with a colon, which it refuses. */
function withWholeValues(front: string): string {
  return front.replace(/^([\w-]+): +([^\s"'|>[{#].*)$(?!\n[ \t]+\S)/gm, (line, key: string, value: string) =>
    (/^title$/i.test(key) ? / #|: / : / #\S/).test(value) ? `${key}: ${JSON.stringify(value.trim())}` : line,
  );
}

function parseMarkdown(text: string, path: string, chosen: ChosenColumns): ParseResult<MarkdownSource> {
  const conflict = /^<{7} /m.test(text)
    ? linesOutsideFencesAndComments(text).findIndex((line) => /^<{7} /.test(line))
    : -1;
  if (conflict >= 0) return parseError("it holds a merge conflict. Resolve that first.", conflict + 1);
  // Only the front matter goes to `readDocument`, since a lessons file may exceed its size limit.
  const front = /^\s*---[ \t]*\n(?=(?:#.*\n|\n)*["']?[\w-]+["']?:)[\s\S]*?\n---[ \t]*(?:\n|$)/.exec(text)?.[0] ?? "";
  const document = readDocument(withWholeValues(front));
  if (!document.ok) return document;
  const outline = outlineOf(front.replace(/[^\n]/g, "") + text.slice(front.length));
  const fence = unclosedFence(outline);
  if (fence !== undefined)
    return parseError("this code fence never closes, and hides the entries below it. Close it.", fence + 1);
  return ok({ path, fields: document.value.fields, outline, tree: sectionTree(outline), chosen });
}

/** The source with only the sections that `--under` names. */
function narrowed(parsed: ParseResult<MarkdownSource>, under: string | undefined): ParseResult<MarkdownSource> {
  if (!parsed.ok || !under) return parsed;
  const { outline, tree } = parsed.value;
  const text = textUnder(under, outline, tree);
  const names = tree.top.map(({ heading }) => `"${clip(heading.text, 40)}"`);
  if (text === undefined)
    return parseError(`no heading has the words "${under}". The highest are: ${someOf(names, 20) || "none"}.`);
  const part = outlineOf(text);
  return ok({ ...parsed.value, outline: part, tree: sectionTree(part) });
}

/** Reads one Markdown file. Every line goes into an entry, or into a remark that says it was left out. */
export function readLessons(
  source: string,
  {
    path = "",
    each,
    under,
    column = {},
    isInFolder = false,
    command = "import",
  }: ReadingChoices & { path?: string; isInFolder?: boolean } = {},
): ParseResult<LessonsFile> {
  const text = unixText(source).replace(COLOURED_HEADING, "$1$2");
  const skip = (message: string): ParseResult<LessonsFile> =>
    ok({ lessons: [], remarks: [{ kind: "skipped", message, text }] });
  const parsed = narrowed(parseMarkdown(text, path, column), under);
  if (!parsed.ok) return parsed;
  if (!each && isDecisionRecord(parsed.value))
    return skip('It records a decision, and a decision is no incident. "--each file" takes it too.');
  const { outline } = parsed.value;
  const readings = new Readings(parsed.value);
  const { unit: suggested, isCertain } = each ? { unit: each, isCertain: true } : readings.likeliest(isInFolder);
  // `--under` names the section that holds the lessons, so that section is not taken for the only one unasked.
  const isWholeSection = under && !each && suggested && readings.lessonsBy(suggested).length === 1;
  const likeliest = isCertain && !isWholeSection ? suggested : undefined;
  const linked = each ? undefined : readings.linkedUnit(likeliest);
  if (linked && isInFolder) return skip("It only links to lessons.");
  if (linked)
    return parseError(
      `this only links to lessons. Import the files that it links to, by their folder. If the links themselves are wanted:\n  --each ${linked}  ${counted(readings.lessonsBy(linked).length, "entry", "entries")}`,
    );
  const doubt = likeliest ? undefined : doubtText(readings, outline, { first: suggested, command, isInFolder });
  if (doubt) return parseError(doubt);
  if (!likeliest && !isInFolder)
    return skip('It has no heading, list or table of lessons. If it is one incident, add "--each file".');
  const unit = likeliest ?? "file";
  const found = readings.lessonsBy(unit);
  const owners = rangeOfEachLine(outline, found);
  const { lessons, sections } = inContext(outline, found, owners);
  const [first] = lessons;
  if (
    !each &&
    unit === "file" &&
    isInFolder &&
    (!first?.date || first.dateSource) &&
    !first?.id &&
    incidentPartCount(parsed.value) === 0
  )
    return skip(NOT_CLEARLY_AN_INCIDENT);
  // A lesson's range may run on over lines that `--under` has emptied.
  const isInLesson = (at: number): boolean => owners[at] !== undefined && !(under && outline.lines[at] === "");
  const remarks = skippedText(text.split("\n"), (at) => isInLesson(at) || sections.has(at));
  const swallowed = unit === "heading" || unit === "block" ? swallowedHeadings(outline, owners) : [];
  return ok({ lessons, remarks: [...remarks, ...swallowed] });
}
