/** What one lesson can be in a Markdown source. "heading" is each heading that tells one thing, at whatever level. */
export const LESSON_UNITS = ["heading", "h1", "h2", "h3", "h4", "item", "row", "block", "file"] as const;
export type LessonUnit = (typeof LESSON_UNITS)[number];

export const DATE_ORDERS = ["day-first", "month-first"] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];
