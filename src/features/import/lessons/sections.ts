import { oneLine } from "../../../lib/base/text.ts";
import { dayIn } from "./dates/dates.ts";
import { withLabels } from "./field-labels.ts";
import { readHeadline } from "./headline.ts";
import { type Lesson, storyOf } from "./lesson.ts";
import type { Heading, LineRange, Outline } from "./outline.ts";
import { isBoilerplateHeading, isCollectionName, isIncidentPartName, isPartName, plainName } from "./vocabulary.ts";

/** A heading, with all that stands under it. */
export interface HeadedSection extends LineRange {
  heading: Heading;
  children: HeadedSection[];
  /**
   * Whether this is a part of a story, such as "Impact": it has a known name, or one that recurs under other headings.
   */
  isPart: boolean;
}

/** The sections below the file's title, or the highest ones where it has no title. */
export interface SectionTree {
  title: Heading | undefined;
  top: HeadedSection[];
  all: HeadedSection[];
}

export function sectionTree({ headings, lines }: Outline): SectionTree {
  const [roots, open, all]: [HeadedSection[], HeadedSection[], HeadedSection[]] = [[], [], []];
  const parents = new Map<string, Set<HeadedSection | undefined>>();
  for (const heading of headings) {
    while ((open.at(-1)?.heading.level ?? 0) >= heading.level) (open.pop() as HeadedSection).to = heading.from;
    const section = { heading, from: heading.from, to: lines.length, children: [], isPart: false };
    const name = /\d/.test(heading.text) ? "" : plainName(heading.text);
    if (name !== "") parents.set(name, (parents.get(name) ?? new Set()).add(open.at(-1)));
    (open.at(-1)?.children ?? roots).push(section);
    open.push(section);
    all.push(section);
  }
  for (const section of all) {
    const { text, date } = section.heading;
    if (date) continue;
    const isRepeated = (parents.get(plainName(text))?.size ?? 0) > 1;
    section.isPart = !/^\p{L}+ #?\d/u.test(text) && (isPartName(text) || isRepeated);
  }
  const [first, ...others] = roots;
  const tellsIncident = ({ children }: HeadedSection): boolean =>
    children.filter(({ heading }) => isIncidentPartName(heading.text)).length > 1;
  const isTitle =
    first !== undefined &&
    ((first.heading.level === 1 &&
      (others.length === 0 || (tellsIncident(first) && !others.some(({ children }) => children.length > 0)))) ||
      isCollectionName(first.heading.text.split(/ [\u2012-\u2015-] |: /)[0] ?? ""));
  return isTitle
    ? { title: first.heading, top: [...first.children, ...others], all }
    : { title: undefined, top: roots, all };
}

/** The text with only the sections whose heading has these words, and the headings above them. Every line keeps its number. */
export function textUnder(words: string, { lines }: Outline, { all, title }: SectionTree): string | undefined {
  const named = all.filter(({ heading }) => heading.text.toLowerCase().includes(oneLine(words).toLowerCase()));
  // The file's title would bring in every section.
  const wanted = named.length > 1 ? named.filter(({ heading }) => heading !== title) : named;
  const above = all.filter((one) => wanted.some(({ from }) => one.from < from && from < one.to));
  const isKept = new Array<boolean>(lines.length).fill(false);
  for (const { from, to } of [...wanted, ...above.map(({ heading }) => heading)]) isKept.fill(true, from, to);
  return wanted.length > 0 ? lines.map((line, at) => (isKept[at] ? line : "")).join("\n") : undefined;
}

/** Whether the heading has both a date and a title, or is numbered, as in "Lesson 3:" or "L3.". */
export function isDatedOrNumbered({ heading }: HeadedSection): boolean {
  return (
    (heading.title !== "" && (heading.date ?? dayIn(heading.text)) !== undefined) ||
    /^\W{0,3}(?:(?:lesson|incident|bug|mistake|issue|gotcha) #?|[A-Z])\d+\b/i.test(heading.text)
  );
}

/** Whether the heading has a date, or opens with a count in any language, as in "3. Title", "[003] Title" or "Fall #3, #4: Title". */
export function isCounted({ heading }: HeadedSection): boolean {
  return (
    heading.date !== undefined ||
    /^[^\p{L}\p{N}]{0,6}(?:\p{L}+ ?[#№]?)?\d{1,3}(?:(?:, ?| ?[&+/–] ?)[#№]?\d{1,3}){0,9}(?:[.):\]]| [\u2012-\u2015-] )/u.test(
      heading.text,
    )
  );
}

/** The highest sections with such a heading. */
export function countedSections(sections: readonly HeadedSection[]): HeadedSection[] {
  return sections.flatMap((section) => (isCounted(section) ? section : countedSections(section.children)));
}

/** The subsections that are not story parts such as "Impact". */
function titledChildren({ children }: HeadedSection): HeadedSection[] {
  return children.filter(({ isPart }) => !isPart);
}

function hasTitlesInPart({ children }: HeadedSection): boolean {
  return children.some((child) => titledChildren(child).length > 1 || hasTitlesInPart(child));
}

/**
 * Whether the section may be the notes of a day's work, with several lessons: a part of it has titled subsections, or
 * no part is an incident's, and it is only a date or has a part such as "Gotchas".
 */
export function mayHoldSeveral(section: HeadedSection): boolean {
  const names = section.children.map(({ heading }) => heading.text);
  const isNotes = names.some((name) => section.heading.title === "" || isCollectionName(name));
  return hasTitlesInPart(section) || (isNotes && !names.some(isIncidentPartName));
}

/** The sections that are one lesson each, because their subsections, if any, are parts of a story. */
export function storySections(sections: readonly HeadedSection[]): HeadedSection[] {
  const isMostlyFlat = sections.filter((one) => titledChildren(one).length === 0).length >= sections.length * 0.75;
  return sections.flatMap((section) => {
    if (isBoilerplateHeading(section.heading.text) && !section.children.some(isDatedOrNumbered)) return [];
    const titled = titledChildren(section);
    if (section.isPart && titled.length === 0) return /s$/.test(plainName(section.heading.text)) ? section : [];
    const hasOwnText = (section.children[0]?.from ?? section.to) > section.heading.to + 1;
    const hasParts =
      titled.length * 2 <= section.children.length ||
      section.children.some(({ heading }) => isIncidentPartName(heading.text)) ||
      (isMostlyFlat && (hasOwnText || /^\d+[.)] /.test(section.heading.text)));
    return !section.isPart && hasParts && !titled.some(isDatedOrNumbered) ? section : storySections(section.children);
  });
}

export function lessonOfSection({ lines }: Outline, { heading, from, to }: HeadedSection): Lesson {
  const { id, title, status, date } = heading.hasSeparatorAfterId
    ? heading
    : readHeadline(heading.text, { hasId: false });
  return withLabels({ id, title, status, date, from, to, story: storyOf(lines.slice(heading.to, to)) });
}
