/** The values of `--each`: what counts as one lesson in a Markdown file. "heading" picks headings at any level. */
export const LESSON_UNITS = ["heading", "h1", "h2", "h3", "h4", "item", "row", "block", "file"] as const;
export type LessonUnit = (typeof LESSON_UNITS)[number];

export const DATE_ORDERS = ["day-first", "month-first"] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];
