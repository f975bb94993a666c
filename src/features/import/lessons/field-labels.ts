import { oneLine, unique } from "../../../lib/base/text.ts";
import { DAY, dayIn, dayInField, monthStartIn } from "./dates/dates.ts";
import { bare, statusMeaning, statusText } from "./headline.ts";
import { firstSentence, type Lesson } from "./lesson.ts";
import { isField, plainName } from "./vocabulary.ts";
import { isWrapped } from "./wrapped-lines.ts";

interface LabelPattern {
  inLine: RegExp;
  heading: RegExp;
}

function labelPattern(words: string): LabelPattern {
  const name = `[*_]{0,2}(?:${words})[*_]{0,2}`;
  return {
    inLine: new RegExp(`(?:^(?:[-*>] )?|[|·] )${name}[:：][*_]{0,2} *(\\S.*)|^\\| *${name} *\\| *([^|]+)`, "i"),
    heading: new RegExp(`^#+ ${name}:?$`, "i"),
  };
}

const STATUS_LABEL = labelPattern("status");
const TITLE_LABEL = labelPattern("title|summary");
const DATE_LABELS = [
  "(?:incident |event )?date(?: of incident| & time| and time|/time)?|datum|fecha|日期|日付|날짜",
  "(?:date )?(?:logged|discovered|occurred|found|added|recorded|learned|created|reported|first seen|when|started|start time)(?: on| at)?",
].map(labelPattern);
const FIELD_LABELS = ["severity", "priority", "owner", "link", "ticket"].map((key) => ({
  key,
  label: labelPattern(key),
}));
const OPENING_DAY = new RegExp(`^[^\\p{L}\\p{N}]{0,6}(?:on )?(${DAY})`, "iu");

const NEXT_LABEL = / [|·] [*_]{2}[^*_]{1,40}(?:[:：][*_]{2}|[*_]{2}[:：]).*| ·$/;

/** A value that starts in the line `at`, with the lines that it was wrapped onto, up to the next label. */
function wrappedValue(start: string, lines: readonly string[], at: number): string {
  let end = at + 1;
  while (end < at + 10 && isWrapped(lines[end - 1] ?? "", lines[end] ?? "")) end++;
  return [start, ...lines.slice(at + 1, end)].join(" ").replace(NEXT_LABEL, "");
}

/** The value after a label: in `**Date:** x`, in a row `| Date | x |`, or under a heading of that name. */
function labelled(lines: readonly string[], { inLine, heading }: LabelPattern): string | undefined {
  for (const [at, line] of lines.entries()) {
    const match = inLine.exec(line);
    if (match && !/^\|?[ :]*-{2}/.test(lines[at + 1]?.includes("|") ? (lines[at + 1] ?? "") : ""))
      return match[2] ?? wrappedValue(match[1] ?? "", lines, at);
    if (heading.test(line)) return paragraphIn(lines.slice(at + 1));
  }
  return undefined;
}

function paragraphIn(lines: readonly string[]): string {
  const rest = lines.slice(lines.findIndex((line) => line !== "" && !line.startsWith("#")));
  return oneLine(
    rest
      .slice(
        0,
        [...rest, ""].findIndex((line, at) => at > 0 && /^(?:$|#|[-*] |\*\*)/.test(line)),
      )
      .join(" "),
  );
}

/** Parses a date field. A value with no digit, such as "unknown", means no date; any other must be readable. */
export function dateField(written: string | undefined): Pick<Lesson, "date" | "dateSource" | "unreadDate"> {
  const date = dayInField(written ?? "");
  if (date || !written || !/\d/.test(written)) return { date };
  const start = monthStartIn(written);
  return start ? { date: start, dateSource: "the month that it names" } : { date, unreadDate: written };
}

/** The fields that a story gives under a label near its top, such as `**Severity:** high`. The story keeps those lines. */
export function labelledFields(story: string): [key: string, value: string][] {
  const lines = story.split("\n", 30).map((line) => line.slice(0, 1000).trim());
  return FIELD_LABELS.flatMap(({ key, label }) => {
    const value =
      labelled(lines, label)
        ?.split(/ [|·] /)[0]
        ?.trim() ?? "";
    return isField(key, value) ? [[key, value] as [string, string]] : [];
  });
}

/** A few words in any language that open a line as a subheading, in bold or before a colon. */
const ANY_LABEL = /^#+ (.{1,40})$|^[ \t]{0,8}(?:[-*>] )?(?:\*\*([^*\n]{1,40})\*\*|([^:：\n]{1,24})(?:: |：))/gm;

/** Whether several stories all have some label once. A story that repeats it holds several lessons. */
export function shareLabel(stories: readonly string[]): boolean {
  const labels = stories.map((story) =>
    [...story.matchAll(ANY_LABEL)].map(([, heading, bold, plain]) => plainName(heading ?? bold ?? plain ?? "")),
  );
  const isOnceInEach = (name: string): boolean =>
    name !== "" && labels.every((own) => own.includes(name) && own.indexOf(name) === own.lastIndexOf(name));
  return stories.length > 1 && unique(labels[0] ?? []).some(isOnceInEach);
}

/** Fills in a missing status, date or title from labels in the lesson's story, such as `**Date:**`. */
export function withLabels(lesson: Lesson): Lesson {
  if (lesson.date && lesson.status && lesson.title.includes(" ")) return lesson;
  const lines = lesson.story.split("\n", 200).map((line) => line.slice(0, 1000).trim());
  const written = labelled(lines.slice(0, 6), STATUS_LABEL);
  // Only known statuses count, since a story may well say "Status: 503".
  const status =
    lesson.status ?? (written && statusMeaning(statusText(written)) !== "unknown" ? statusText(written) : undefined);
  const [field, otherField] = DATE_LABELS.map((label) => labelled(lines, label));
  const date =
    lesson.date ??
    dayInField(field ?? "") ??
    dayIn(status ?? "") ??
    dayIn(otherField?.slice(0, 40) ?? "") ??
    dayIn(OPENING_DAY.exec(lines[0] ?? "")?.[1] ?? "");
  const titled = { ...lesson, status, ...(date ? { date } : dateField(field)) };
  // One word after an ID is a category, as in "[LRN-1] correction".
  const isCategory = lesson.id !== undefined && /^[a-z_-]+$/.test(lesson.title);
  if (lesson.title !== "" && !isCategory) return titled;
  const summary = labelled(lines, TITLE_LABEL);
  if (!summary) return titled;
  const story = isCategory ? `${lesson.story}\n\n**Category:** ${lesson.title}` : lesson.story;
  return {
    ...titled,
    title: bare(firstSentence(summary)),
    titleSource: firstSentence(summary) === summary ? undefined : "the start of its summary",
    story,
  };
}
