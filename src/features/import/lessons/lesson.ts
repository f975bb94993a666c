import type { Problem } from "../../../lib/base/result.ts";
import { clip, counted, oneLine, someOf, unique } from "../../../lib/base/text.ts";
import { type Headline, leadingId } from "./headline.ts";

/** One incident as read from an imported file, before it becomes a ledger entry. */
export interface Lesson extends Omit<Headline, "hasSeparatorAfterId"> {
  path?: string;
  /** The lesson's lines are `from` up to but not including `to`, counted from 0. */
  from: number;
  to: number;
  story: string;
  /** Set only where the source has a column or key for the rule. */
  rule?: string;
  tags?: string[];
  /** Short facts, such as a severity. `paragraph` is the part of `story` that only repeats the field. */
  fields?: { key: string; value: string; paragraph?: string }[];
  /** The nearest heading above the lesson. */
  section?: string;
  /** Where a guessed date came from, such as "its title". Unset if the lesson states its date. */
  dateSource?: string;
  /** For an undated lesson, the year given by its ID or by a "Year:" field. */
  year?: string;
  /** The text in the date's place, if it can't be parsed as a date. */
  unreadDate?: string;
  /** Where a title that the source does not give came from, such as "its first sentence". */
  titleSource?: string;
  /** The table or export that the lesson is a row of. `question` must be answered before it is imported. */
  table?: { header: readonly string[]; rows: readonly (readonly string[])[]; question?: string };
  /** True for a postmortem or a ticket. There the title says what broke, and "active" means unresolved. */
  isReport?: boolean;
}

/** Something that an import left out or had to guess. Lines are counted from 1. */
export interface Remark {
  kind: "skipped" | "guessed";
  message: string;
  path?: string;
  line?: number;
  id?: string;
  /** The full text that was skipped. */
  text?: string;
}

export interface LessonsFile {
  lessons: Lesson[];
  remarks: Remark[];
}

/** A parse result whose error can name the file, for sources that have several. */
export type SourceResult<T> = { ok: true; value: T } | { ok: false; problem: Problem & { path?: string } };

export const THEMATIC_BREAK = /^ {0,3}(?:(?:-[ \t]*){3,}|(?:\*[ \t]*){3,}|(?:_[ \t]*){3,})$/;
export const CODE_SPAN = /(?<!`)`[^`\n]{1,200}`(?!`)/g;
export const MAX_TITLE_LENGTH = 200;

/** The lines of a story, without the blank lines and the horizontal rules that separate it from its neighbours. */
export function storyOf(lines: readonly string[]): string {
  const isText = (line: string): boolean => line.trim() !== "" && !THEMATIC_BREAK.test(line);
  return lines.slice(Math.max(0, lines.findIndex(isText)), lines.findLastIndex(isText) + 1).join("\n");
}

/** A lesson's story without what its fields hold. */
export function proseOf({ story, fields = [] }: Lesson): string {
  if (fields.length === 0) return story;
  return story
    .split("\n\n")
    .filter((part) => !fields.some(({ paragraph }) => paragraph === part))
    .join("\n\n");
}

export function firstSentence(text: string): string {
  const prose = text.slice(0, 2 * MAX_TITLE_LENGTH).replace(CODE_SPAN, (code) => "x".repeat(code.length));
  const end = prose.search(/(?<=[.!?。])(?<!\b(?:e\.g|i\.e|vs|cf)\.) /);
  return clip(end < 0 ? text : text.slice(0, end), MAX_TITLE_LENGTH);
}

/** A "skipped" remark for lines that belong to no entry. `from` is counted from 0. */
export function leftOut(from: number, lines: readonly string[]): Remark {
  const ids = unique(lines.flatMap((line) => leadingId(line) ?? []));
  const named = ids.length > 0 ? `, naming ${someOf(ids, 20)}` : "";
  const shown = lines.find((line) => /[\p{L}\p{N}]/u.test(line)) ?? lines[0] ?? "";
  const message = `${counted(lines.length, "line")} outside any entry${named}: "${clip(oneLine(shown), 60)}"`;
  return { kind: "skipped", line: from + 1, message, text: lines.join("\n") };
}
