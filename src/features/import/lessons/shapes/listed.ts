import { DAY, dayIn } from "../dates/dates.ts";
import { withLabels } from "../field-labels.ts";
import { readHeadline } from "../headline.ts";
import { firstSentence, type Lesson, MAX_TITLE_LENGTH, storyOf } from "../lesson.ts";
import type { LineRange, Outline } from "../outline.ts";
import { isPartName } from "../vocabulary.ts";
import { isWrapped, mayRunOn, opensBlock, opensInLowerCase } from "../wrapped-lines.ts";
import { hasKnownStatus, isStandardName } from "./headed.ts";

const BULLET = /^\s*(?:[-*+]|\d+[.)])\s*(?:\[[ xX]\]\s+)?/;

export function hasIdDateOrStatus({ id, date, status }: Lesson): boolean {
  return id !== undefined || date !== undefined || hasKnownStatus({ status });
}

/** How many following lines continue the first: they start in lower case, are inside bold, or follow a long line. */
function wrappedCount(first: string, others: readonly string[]): number {
  if (readHeadline(first).status) return 0;
  let isBold = false;
  return [...others, ""].findIndex((line, at) => {
    const before = others[at - 1] ?? first;
    isBold = isBold !== (before.split("**").length % 2 === 0);
    const goesOn = isBold || opensInLowerCase(line) || line.startsWith("·") || isWrapped(before, line);
    return opensBlock(line) || !goesOn;
  });
}

/** Undefined where the title is one whole sentence, as its author wrote it. */
function sourceOfTitle(title: string, opening: string, mayBeCut: boolean): string | undefined {
  if (title !== opening) return "its first sentence";
  if (mayBeCut) return "its first line";
  return firstSentence(title) === title ? undefined : "its whole first paragraph";
}

export function lessonOfLines([first = "", ...others]: readonly string[], { from, to }: LineRange): Lesson {
  const wrapped = wrappedCount(first, others);
  const text = [first, ...others.slice(0, wrapped)].join(" ");
  const headline = readHeadline(text);
  const isNamed =
    headline.id !== undefined &&
    !isStandardName(headline.id) &&
    (headline.hasSeparatorAfterId || /^[*`[]/.test(text) || /^\P{Ll}/u.test(headline.title));
  const whole = readHeadline(text, { hasId: isNamed }).title;
  // Removing a date or an ID from the start of bold text also removed the opening `**`, so put it back.
  const isBoldCut = text.startsWith("**") && whole.split("**").length % 2 === 0;
  const opening = isBoldCut ? `**${whole.replace(/^[,.] /, "")}` : whole;
  // Bold words that the sentence runs on from, as in "**Never** retry", are only emphasis.
  const isEmphasis = /^\*\*[^*]*[^*:.!?]\*\* [\p{Ll}`]/u.test(opening);
  const lead = isEmphasis
    ? undefined
    : /^\*\*((?:(?!\*\*).)+?)(?:[:.]?\*\*[\s:.：。\u2012-\u2015-]+|[：。]\*\*\s*)\S/.exec(opening)?.[1];
  // So is one word in capitals, such as "**CRITICAL**".
  const bold = lead && /^\P{L}*\p{Lu}+\P{L}*$/u.test(lead) && !isPartName(lead) ? undefined : lead;
  const title = bold ?? (whole.length > MAX_TITLE_LENGTH ? firstSentence(whole) : whole);
  const mayBeCut = !headline.status && mayRunOn(text, others[wrapped] ?? "");
  const afterBold = bold && /^\*\*.+?\*\* ?[([]([^)\]]{6,80})/.exec(whole)?.[1];
  const story = storyOf([...(title === whole ? [] : [opening, ""]), ...others.slice(wrapped)]);
  return withLabels({
    id: isNamed ? headline.id : undefined,
    title,
    titleSource: bold ? undefined : sourceOfTitle(title, whole, mayBeCut),
    status: headline.status,
    date: headline.date ?? dayIn(afterBold || ""),
    from,
    to,
    story,
  });
}

export function linesOfItem(lines: readonly string[], item: LineRange): string[] {
  const [first = "", ...others] = lines.slice(item.from, item.to);
  const indent = new RegExp(`^(?:\\t| {1,${/^\s*\S+ ?/.exec(first)?.[0].length ?? 2}})`);
  return [first.replace(BULLET, ""), ...others.map((line) => line.replace(indent, ""))];
}

/** Some words, and then only a date and a time, as in "Datum: 2026-03-04 10:20 CET". */
const DATE_FIELD = new RegExp(`^([^:：\\d]{1,30})[:：][*_ ]*(${DAY})\\P{L}{0,16}(?:[a-z]{2,4}\\W{0,3})?$`, "iu");

/** One lesson for each item. Words before a date that several items share are a label in some language, and no title. */
function lessonsOfList(lines: readonly string[], items: readonly LineRange[]): Lesson[] {
  const texts = items.map((item) => linesOfItem(lines, item));
  const labels = texts.map(([first = ""]) => DATE_FIELD.exec(first)?.[1]);
  const isLabel = labels.filter(Boolean).length > 1 && new Set(labels.filter(Boolean)).size === 1;
  return items.map((item, at) => {
    const [first = "", ...others] = texts[at] ?? [];
    const date = isLabel ? dayIn(DATE_FIELD.exec(first)?.[2] ?? "") : undefined;
    const below = others.find((line) => line.trim() !== "")?.replace(/^\s*(?:[-*+] )?/, "");
    if (!date || !below) return lessonOfLines([first, ...others], item);
    const story = storyOf([first, ...others]);
    const lesson = withLabels({ ...item, id: undefined, title: "", status: undefined, date, story });
    return lesson.title ? lesson : { ...lesson, title: firstSentence(below), titleSource: "the line below its date" };
  });
}

/** Lessons in groups: one for each list, and one for each paragraph whose lines all start with an ID or a date. */
export function listedLessons({ lines, lists, paragraphs }: Outline): Lesson[][] {
  const bareLines = paragraphs
    .map(({ from, to }) => lines.slice(from, to).map((line, at) => ({ line, from: from + at, to: from + at + 1 })))
    .filter((group) =>
      group.every(
        ({ line }) =>
          readHeadline(line).hasSeparatorAfterId || (/^\W{0,3}\d{4}-/.test(line) && dayIn(line.slice(0, 14))),
      ),
    )
    .map((group) => group.map((block) => lessonOfLines([block.line], block)));
  return [...lists.map((items) => lessonsOfList(lines, items)), ...bareLines];
}
