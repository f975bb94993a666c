/**
 * The values of `--each`: what counts as one lesson in a Markdown file. "heading" picks headings at any level.
 * Of two that give the same lessons, a question offers the first.
 */
export const LESSON_UNITS = [
  "heading",
  "numbered",
  "h1",
  "h2",
  "h3",
  "h4",
  "row",
  "paragraph",
  "block",
  "file",
  "item",
  "bullet",
  "bold",
] as const;
export type LessonUnit = (typeof LESSON_UNITS)[number];

export const DATE_ORDERS = ["day-first", "month-first"] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

export const COLUMN_PARTS = ["title", "date", "id", "status", "rule", "tags"] as const;
export type ColumnPart = (typeof COLUMN_PARTS)[number];
/** The names that `--column` gave for each part. Several suit a source whose tables differ, and "none" means no column. */
export type ChosenColumns = Partial<Record<ColumnPart, string[]>>;

/** The flags by which the user settles an ambiguous source. */
export interface ReadingChoices {
  each?: LessonUnit;
  /** Words of the heading, or the key, under which the lessons are. */
  under?: string;
  column?: ChosenColumns;
  /** False for CSV whose first row is an incident. */
  header?: boolean;
  dates?: DateOrder;
  language?: string;
  skipBadDates?: boolean;
  /** The command that was run, which a question repeats with its answer. */
  command?: string;
}
