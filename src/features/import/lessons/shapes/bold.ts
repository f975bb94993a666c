import type { Lesson } from "../lesson.ts";
import type { Outline } from "../outline.ts";
import { isPartName } from "../vocabulary.ts";
import { lessonOfLines, linesOfItem } from "./listed.ts";

/** A line that is all bold, and no label such as "**Fix:**". */
export function isBoldTitle(line = ""): boolean {
  return /^\*\*(?:(?!\*\*).)*[^:：*]\*\*\s*$/.test(line) && !isPartName(line);
}

/** One lesson for each paragraph or list item that opens with a bold title, up to the next one or a heading. */
export function boldLessons({ lines, paragraphs, lists, headings }: Outline): Lesson[] {
  const openings = [
    ...paragraphs.map((block) => ({ ...block, own: lines.slice(block.from, block.to) })),
    ...lists.flat().map((item) => ({ ...item, own: linesOfItem(lines, item) })),
  ].filter(({ own }) => own[0]?.startsWith("**") && !isPartName(own[0].split("**")[1] ?? ""));
  const byLine = new Map(openings.map((opening) => [opening.from, opening]));
  const starts = [...byLine.keys(), ...headings.map(({ from }) => from)].sort((a, b) => a - b);
  return starts.flatMap((from, at) => {
    const [opening, to] = [byLine.get(from), starts[at + 1] ?? lines.length];
    return opening ? lessonOfLines([...opening.own, ...lines.slice(opening.to, to)], { from, to }) : [];
  });
}
