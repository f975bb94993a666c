import { type Lesson, THEMATIC_BREAK } from "../lesson.ts";
import type { LineRange, Outline } from "../outline.ts";
import { isBoilerplateHeading } from "../vocabulary.ts";
import { lessonOfLines } from "./listed.ts";

/** The blocks of text between horizontal rules. A first- or second-level heading also ends a block. */
function blocksOf({ lines, headings, fences }: Outline): LineRange[] {
  const isFenced = new Array<boolean>(lines.length).fill(false);
  for (const { from, to } of fences) isFenced.fill(true, from, to);
  const highHeadings = new Map(headings.filter(({ level }) => level < 3).map(({ from, text }) => [from, text]));
  const blocks: LineRange[] = [];
  let open: LineRange | undefined;
  let hasRule = false;
  let isAside = false;
  for (const [at, line] of lines.entries()) {
    const isRule = !isFenced[at] && THEMATIC_BREAK.test(line);
    hasRule ||= isRule;
    if (isRule || highHeadings.has(at)) {
      open = undefined;
      isAside = isBoilerplateHeading(highHeadings.get(at) ?? "");
    } else if (open) open.to = at + 1;
    else if (!isAside && !/^\s*(?:<!--.*-->\s*)?$/.test(line)) {
      open = { from: at, to: at + 1 };
      blocks.push(open);
    }
  }
  return hasRule ? blocks : [];
}

/**
 * One lesson for each block between `---` lines. If most have a bold title, a preamble and a one-line footer are
 * skipped.
 */
export function separatedLessons(outline: Outline): Lesson[] {
  const { lines, paragraphs } = outline;
  const titleLines = new Set(paragraphs.map(({ from }) => from).filter((at) => lines[at]?.startsWith("**")));
  const blocks = blocksOf(outline);
  const isTitled = blocks.filter(({ from }) => titleLines.has(from)).length * 2 > blocks.length;
  return blocks.flatMap(({ from: start, to }, index) => {
    let from = start;
    // The first block may start with the file's preamble, so skip to its title.
    while (isTitled && index === 0 && from < to && !titleLines.has(from)) from++;
    const isFooter =
      index === blocks.length - 1 &&
      lines
        .slice(from + 1, to)
        .join("")
        .trim() === "";
    if (from === to || (isTitled && isFooter && !titleLines.has(from))) return [];
    const [first = "", ...others] = lines.slice(from, to);
    return lessonOfLines([first.replace(/^#+ /, ""), ...others], { from, to });
  });
}
