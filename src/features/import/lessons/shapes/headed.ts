import { withLabels } from "../field-labels.ts";
import { type Headline, readHeadline, statusMeaning } from "../headline.ts";
import { type Lesson, storyOf } from "../lesson.ts";
import type { Heading, Outline } from "../outline.ts";

/** Names such as UTF-8 and SHA-256 look like IDs, and often open a heading that is not an entry. */
const STANDARD_NAMES =
  /^(?:UTF|UCS|SHA|MD|CRC|AES|RSA|ISO|IEEE|RFC|PEP|CVE|CWE|HTTP|TLS|X86|BASE|GPT|COVID|Q\d|H\d|FY)-/;
const RANGE = /^(?:to|through|\.\.\.?|…)? ?(?:[A-Z][A-Z\d]*-)?\d+$/i;

function mostCommon<T>(items: readonly T[]): T | undefined {
  const counts = new Map<T, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

function prefixOf({ id }: Headline): string | undefined {
  return id?.split("-")[0];
}

export function hasKnownStatus({ status }: Pick<Headline, "status">): boolean {
  return status !== undefined && statusMeaning(status) !== "unknown";
}

export function isStandardName(id: string): boolean {
  return STANDARD_NAMES.test(id);
}

/** Paragraphs that open with an ID in bold. These serve as headings in a file with no entry headings. */
function boldHeadings({ lines, paragraphs }: Outline): Heading[] {
  return paragraphs.flatMap(({ from }) => {
    const text = lines[from] ?? "";
    const headline = text.startsWith("**") ? readHeadline(text) : undefined;
    return headline?.id && headline.hasSeparatorAfterId ? [{ ...headline, from, to: from + 1, level: 7, text }] : [];
  });
}

/** The headings that start an entry, as opposed to those that only mention an ID. */
function entryHeadings(headings: readonly Heading[]): Heading[] {
  const named = headings.filter(
    (one) => one.id && (hasKnownStatus(one) || !(isStandardName(one.id) || RANGE.test(one.title))),
  );
  const certain = named.filter((one) => one.hasSeparatorAfterId || hasKnownStatus(one));
  const examples =
    certain.length > 0
      ? certain
      : named.length > 1 || named[0]?.text.startsWith("[")
        ? named
        : headings.filter((one) => one.title !== "" && (hasKnownStatus(one) || one.date));
  const [prefix, level] = [mostCommon(examples.map(prefixOf)), mostCommon(examples.map((one) => one.level))];
  const usual = new Set(examples.flatMap((one) => (one.level === level && one.id) || []));
  const candidates = new Set(named);
  // Where entries carry dates, a dated heading beside them is one too, though it cites no ID.
  const isDatedLog = prefix === undefined || examples.every(({ date, status }) => date && !status);
  let open: Heading | undefined;
  return headings.filter((heading) => {
    if (open && heading.level <= open.level) open = undefined;
    const { id, title, hasSeparatorAfterId } = heading;
    const isAtLevel = heading.level === level;
    const opens =
      id === undefined || !candidates.has(heading)
        ? isAtLevel && title !== "" && (hasKnownStatus(heading) || (isDatedLog && heading.date !== undefined))
        : hasKnownStatus(heading) ||
          (open
            ? hasSeparatorAfterId && prefixOf(heading) === prefix && id !== open.id && (isAtLevel || !usual.has(id))
            : hasSeparatorAfterId || (isAtLevel && prefixOf(heading) === prefix));
    if (opens) open = heading;
    return opens;
  });
}

/** One lesson for each entry heading. A story runs to the next entry, or to a heading of a higher level. */
export function headedLessons(outline: Outline): Lesson[] {
  const { lines } = outline;
  let { headings } = outline;
  let openings = entryHeadings(headings);
  if (openings.length === 0) {
    headings = [...headings, ...boldHeadings(outline)].sort((a, b) => a.from - b.from);
    openings = entryHeadings(headings);
  }
  const opens = new Set(openings);
  const usualLevel = mostCommon(openings.map(({ level }) => level)) ?? 0;
  const lessons: Lesson[] = [];
  let open: Heading | undefined;
  const close = (to: number): void => {
    if (!open) return;
    const { id, title, status, date, from, text } = open;
    const story = storyOf(lines.slice(open.to, to));
    const isNamed = id === undefined || hasKnownStatus(open) || !isStandardName(id);
    lessons.push(
      withLabels({
        id: isNamed ? id : undefined,
        title: isNamed ? title : readHeadline(text, { hasId: false }).title,
        status,
        date,
        from,
        to,
        story,
      }),
    );
    open = undefined;
  };
  for (const [at, heading] of headings.entries()) {
    const next = headings[at + 1];
    const onlyIntroducesNext = next && opens.has(next) && storyOf(lines.slice(heading.to, next.from)) === "";
    const isAbove =
      open && heading.level <= open.level && (heading.level < Math.max(open.level, usualLevel) || onlyIntroducesNext);
    if (opens.has(heading) || isAbove) close(heading.from);
    if (opens.has(heading)) open = heading;
  }
  close(lines.length);
  return lessons;
}
