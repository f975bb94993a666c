import type { Entry } from "../../../core/model/ledger/entry.ts";
import { unique } from "../../../lib/base/text.ts";
import { DATE_ORDERS } from "./choices.ts";
import { dayInOrder, daysIn } from "./dates/dates.ts";
import type { Lesson } from "./lesson.ts";
import { outlineText } from "./shapes/structured.ts";

export type StoredEntry = Pick<Entry, "title" | "date" | "body" | "rule"> & Partial<Pick<Entry, "extra">>;

/** Fewer bytes than this, such as "Disk full", may stand in a longer text by chance. */
const TELLING_SIZE = 40;

/** A text as words alone, since two readings differ in their marks, and in which line is the title. */
interface Wording {
  /** What another text must hold, to hold this one. */
  lines: string[];
  /** All that this one holds. */
  whole: string;
  size: number;
}

const wordsOf = (text: string): string =>
  ` ${
    text
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join(" ") ?? ""
  } `;

function wordingOf(own: readonly (string | undefined)[], others: readonly (string | undefined)[]): Wording {
  // A label may be a column's name that import added, and a title that was cut short ends in half a word.
  const lines = own
    .flatMap((text = "") => text.split("\n"))
    .map((line) => wordsOf(line.replace(/^\*\*[^*]+:\*\*|(?<![\p{L}\p{N}])[\p{L}\p{N}]*…$/gu, "")))
    .filter((line) => line.trim() !== "");
  return { lines, whole: wordsOf([...own, ...others].join(" ")), size: sizeOf([{ lines }]) };
}

function lessonWording({ id, title, story, rule, status, section }: Lesson): Wording {
  return wordingOf([id, title, story, rule], [status, section]);
}

function entryWording(id: string, { title, body, rule, extra }: StoredEntry): Wording {
  return wordingOf([title, body], [id, rule, outlineText(extra)]);
}

const holds = (outer: Wording, inner: Wording): boolean => inner.lines.every((line) => outer.whole.includes(line));
/** A line that several texts repeat counts once. */
const sizeOf = (texts: readonly Pick<Wording, "lines">[]): number =>
  Buffer.byteLength(unique(texts.flatMap(({ lines }) => lines)).join(""));

/** Whether an entry says all that a lesson says, whichever line each takes for the title. */
export function hasTextOf(lesson: Lesson, id: string, entry: StoredEntry): boolean {
  return holds(entryWording(id, entry), lessonWording(lesson));
}

/** For each outer text, the inner ones that it holds. Only those with an inner text's rarest word are searched. */
function findHeld<Outer extends Wording, Inner extends Wording>(
  outers: Outer[],
  inners: Inner[],
  mayHold: (outer: Outer, inner: Inner) => boolean,
): Map<Outer, Inner[]> {
  const byWord = new Map<string, Outer[]>();
  for (const outer of inners.length > 0 ? outers : [])
    for (const word of new Set(outer.whole.split(" "))) byWord.get(word)?.push(outer) ?? byWord.set(word, [outer]);
  const held = new Map<Outer, Inner[]>();
  for (const inner of inners) {
    const lists = inner.lines.flatMap((line) => line.trim().split(" ")).map((word) => byWord.get(word) ?? []);
    for (const outer of lists.sort((a, b) => a.length - b.length)[0] ?? [])
      if (mayHold(outer, inner) && holds(outer, inner)) held.get(outer)?.push(inner) ?? held.set(outer, [inner]);
  }
  return held;
}

/** The entry's date, and those in its text, which another reading may take for its date. */
function daysOf({ date, title, body, extra }: StoredEntry): Set<string | undefined> {
  const written = daysIn(`${title}\n${body}\n${outlineText(extra)}`);
  return new Set([date, ...written.flatMap((day) => DATE_ORDERS.map((order) => dayInOrder(day, order)))]);
}

/** Whether a lesson and an entry of the same title each tell of days, and of none in common. */
export function tellsOfOtherDays({ title, story, date }: Lesson, entry: StoredEntry): boolean {
  if (!date || daysIn(story).length === 0 || daysIn(entry.body).length === 0) return false;
  const stored = daysOf(entry);
  return ![...daysOf({ date, title, body: story, rule: undefined })].some(
    (day) => day !== undefined && stored.has(day),
  );
}

/** The same words on another day are another incident. */
function isSameDay({ date, dateSource }: Lesson, days: ReadonlySet<string | undefined>): boolean {
  return !date || dateSource !== undefined || days.has(date);
}

/**
 * Finds the lessons whose IDs are new, but whose text the ledger has, because an earlier import titled or cut their
 * source in another way. Gives the IDs of the entries that have it. `named` holds the lessons by the IDs that they get.
 */
export function findSameText(
  named: ReadonlyMap<string, Lesson>,
  existing: ReadonlyMap<string, StoredEntry>,
): Map<string, string[]> {
  const found = new Map<string, string[]>();
  if (existing.size === 0 || [...named.keys()].every((id) => existing.has(id))) return found;
  const lessons = new Map([...named].map(([id, lesson]) => [id, { id, lesson, ...lessonWording(lesson) }]));
  const entries = [...existing].map(([id, entry]) => ({
    id,
    date: entry.date,
    days: daysOf(entry),
    ...entryWording(id, entry),
  }));
  const fresh = [...lessons.values()].filter(({ id }) => !existing.has(id));

  for (const [outer, held] of findHeld(entries, fresh, ({ days }, { lesson }) => isSameDay(lesson, days))) {
    // What an entry's own lesson still says is not this lesson's text, but a repeat of it.
    const owner = lessons.get(outer.id);
    const parts = held.filter((one) => !(owner && holds(owner, one)));
    if (sizeOf(parts) >= Math.min(TELLING_SIZE, outer.size / 2)) for (const { id } of parts) found.set(id, [outer.id]);
  }
  const others = fresh
    .filter(({ id, lesson }) => !found.has(id) && lesson.id === undefined)
    .map((one) => ({ ...one, days: new Set(daysIn(one.lesson.story)) }));
  const unowned = entries.filter(({ id }) => !named.has(id));
  // A small part of a story, such as a line of its timeline, may have been given any date.
  const wholes = findHeld(
    others,
    unowned,
    (whole, part) => part.size * 2 < whole.size || whole.days.has(part.date) || isSameDay(whole.lesson, part.days),
  );
  for (const [outer, parts] of wholes) {
    // A lesson that only quotes an entry is a new one.
    if (sizeOf(parts) * 2 > outer.size)
      found.set(
        outer.id,
        parts.map(({ id }) => id),
      );
  }
  return found;
}
