import type { Problem } from "../../../lib/base/result.ts";
import { clip, counted, oneLine, someOf, unique } from "../../../lib/base/text.ts";
import { type Headline, leadingId } from "./headline.ts";

/** One entry of a source, as the source gives it. */
export interface Lesson extends Omit<Headline, "isSetOff"> {
  path?: string;
  /** Its first line, and the line after its last, counted from 0. */
  from: number;
  to: number;
  story: string;
  /** Only a column or a key gives a rule apart from the title. */
  rule?: string;
  tags?: string[];
  /** The heading that it stands under. */
  section?: string;
  /** Where the date was found, if that is a guess. */
  dateSource?: string;
  /** The year that its ID or a field names, where it has no date. */
  year?: string;
  /** What stands where its date should, and can't be read as one. */
  unreadDate?: string;
  /** It is a postmortem or a ticket, whose title says what broke, and whose "active" means unresolved. */
  isReport?: boolean;
}

/** Something that an import left out or had to guess. Lines are counted from 1. */
export interface Remark {
  kind: "skipped" | "guessed";
  message: string;
  path?: string;
  line?: number;
  id?: string;
  /** All of the text that was left out. */
  text?: string;
}

export interface LessonsFile {
  lessons: Lesson[];
  remarks: Remark[];
}

/** A result whose problem may lie in one file of several. */
export type Refusable<T> = { ok: true; value: T } | { ok: false; problem: Problem & { path?: string } };

export const THEMATIC_BREAK = /^ {0,3}(?:(?:-[ \t]*){3,}|(?:\*[ \t]*){3,}|(?:_[ \t]*){3,})$/;
export const MAX_TITLE_LENGTH = 200;

/** The lines of a story, without the blank lines and the horizontal rules that separate it from its neighbours. */
export function storyOf(lines: readonly string[]): string {
  const isText = (line: string): boolean => line.trim() !== "" && !THEMATIC_BREAK.test(line);
  return lines.slice(Math.max(0, lines.findIndex(isText)), lines.findLastIndex(isText) + 1).join("\n");
}

export function firstSentence(text: string): string {
  return clip(text.split(/(?<=[.!?。]) /, 1)[0] ?? "", MAX_TITLE_LENGTH);
}

/** Names lines that are part of no entry. `from` is counted from 0. */
export function leftOut(from: number, lines: readonly string[]): Remark {
  const ids = unique(lines.flatMap((line) => leadingId(line) ?? []));
  const named = ids.length > 0 ? `, naming ${someOf(ids, 20)}` : "";
  const message = `${counted(lines.length, "line")} outside any entry${named}: "${clip(oneLine(lines[0] ?? ""), 60)}"`;
  return { kind: "skipped", line: from + 1, message, text: lines.join("\n") };
}
