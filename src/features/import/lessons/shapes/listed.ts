import { dayIn } from "../dates/dates.ts";
import { withLabels } from "../field-labels.ts";
import { readHeadline } from "../headline.ts";
import { firstSentence, type Lesson, MAX_TITLE_LENGTH, storyOf } from "../lesson.ts";
import type { LineRange, Outline } from "../outline.ts";
import { hasKnownStatus, isStandardName } from "./headed.ts";

const BULLET = /^\s*(?:[-*+]|\d+[.)])\s*(?:\[[ xX]\]\s+)?/;
/** An editor wraps no line that is shorter than this. */
const MIN_WRAPPED_LENGTH = 60;

export function hasIdDateOrStatus({ id, date, status }: Lesson): boolean {
  return id !== undefined || date !== undefined || hasKnownStatus({ status });
}

/** How many of the lines after the first go on with its sentence: in lower case, inside bold, or after a full line. */
function wrappedCount(first: string, others: readonly string[]): number {
  if (readHeadline(first).status) return 0;
  let isBold = false;
  return [...others, ""].findIndex((line, at) => {
    const before = others[at - 1] ?? first;
    isBold = isBold !== (before.split("**").length % 2 === 0);
    if (/^\s*(?:$|[-*+>] |\d+[.)] |```)/.test(line)) return true;
    const isFull =
      before.length >= MIN_WRAPPED_LENGTH && !/[.!?:。)*]$/.test(before) && !/^\W{0,2}[\w ]{1,20}\W{0,2}:/.test(line);
    return !(isBold || isFull || /^[\p{Ll}·]/u.test(line));
  });
}

export function lessonOfLines([first = "", ...others]: readonly string[], { from, to }: LineRange): Lesson {
  const wrapped = wrappedCount(first, others);
  const text = [first, ...others.slice(0, wrapped)].join(" ");
  const headline = readHeadline(text);
  const isNamed =
    headline.id !== undefined &&
    !isStandardName(headline.id) &&
    (headline.isSetOff || /^[*`[]/.test(text) || /^\P{Ll}/u.test(headline.title));
  const whole = readHeadline(text, { hasId: isNamed }).title;
  // Cutting a date or an ID from the start of a bold opening takes its first marks along.
  const isBoldCut = text.startsWith("**") && whole.split("**").length % 2 === 0;
  const opening = isBoldCut ? `**${whole.replace(/^[,.] /, "")}` : whole;
  const bold = /^\*\*(.+?)[:.]?\*\*[\s:.\u2012-\u2015-]+\S/.exec(opening)?.[1];
  const title = bold ?? (whole.length > MAX_TITLE_LENGTH ? firstSentence(whole) : whole);
  const afterBold = bold && /^\*\*.+?\*\* ?[([]([^)\]]{6,80})/.exec(whole)?.[1];
  const story = storyOf([...(title === whole ? [] : [opening, ""]), ...others.slice(wrapped)]);
  return withLabels({
    id: isNamed ? headline.id : undefined,
    title,
    status: headline.status,
    date: headline.date ?? dayIn(afterBold || ""),
    from,
    to,
    story,
  });
}

function lessonOfItem(lines: readonly string[], item: LineRange): Lesson {
  const [first = "", ...others] = lines.slice(item.from, item.to);
  const indent = new RegExp(`^(?:\\t| {1,${/^\s*\S+ ?/.exec(first)?.[0].length ?? 2}})`);
  return lessonOfLines([first.replace(BULLET, ""), ...others.map((line) => line.replace(indent, ""))], item);
}

/** One group for each list, and for each paragraph whose every line starts with an ID or a day. */
export function listedLessons({ lines, lists, paragraphs }: Outline): Lesson[][] {
  const bareLines = paragraphs
    .map(({ from, to }) => lines.slice(from, to).map((line, at) => ({ line, from: from + at, to: from + at + 1 })))
    .filter((group) =>
      group.every(
        ({ line }) => readHeadline(line).isSetOff || (/^\W{0,3}\d{4}-/.test(line) && dayIn(line.slice(0, 14))),
      ),
    )
    .map((group) => group.map((block) => lessonOfLines([block.line], block)));
  return [...lists.map((items) => items.map((item) => lessonOfItem(lines, item))), ...bareLines];
}
