import type { Lesson } from "../lesson.ts";
import type { Outline } from "../outline.ts";
import { lessonOfLines } from "./listed.ts";

/** One lesson for each paragraph, with the lists and code that follow it. */
export function paragraphLessons({ lines, paragraphs, headings }: Outline): Lesson[] {
  const opens = new Set(paragraphs.map(({ from }) => from));
  const starts = [...opens, ...headings.map(({ from }) => from)].sort((a, b) => a - b);
  return starts.flatMap((from, at) => {
    const to = starts[at + 1] ?? lines.length;
    return opens.has(from) ? lessonOfLines(lines.slice(from, to), { from, to }) : [];
  });
}
