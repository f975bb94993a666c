import { oneLine } from "../../../lib/base/text.ts";
import { markdownBlocks } from "../../../lib/formats/markdown/markdown.ts";
import { type Headline, readHeadline } from "./headline.ts";

/** The lines `from` up to but not including `to`, counted from 0. */
export interface LineRange {
  from: number;
  to: number;
}

export interface Heading extends LineRange, Headline {
  level: number;
  text: string;
}

/** The top-level blocks that can open an entry. Nothing inside a fence, a quote or a comment is among them. */
export interface Outline {
  lines: string[];
  headings: Heading[];
  /** The items of each list. */
  lists: LineRange[][];
  tables: LineRange[];
  paragraphs: LineRange[];
  fences: LineRange[];
}

export function outlineOf(text: string): Outline {
  const lines = text.split("\n");
  const outline: Outline = { lines, headings: [], lists: [], tables: [], paragraphs: [], fences: [] };
  // An entry's heading counts even with no space after its `#` marks, or right under an HTML tag.
  // Pasted text often has a no-break space after those marks, or after a bullet.
  const fixed = lines.map((line) =>
    /^<\/?(?:details|summary|div|a|br)\b/i.test(line)
      ? ""
      : line.replace(/^(?:(#{1,6}|[-*])\u00a0|(#{2,6})(?=[A-Z]+-\d))/, "$1$2 "),
  );
  const tokens = markdownBlocks(fixed.join("\n"));
  for (const [at, { type, map, level, tag, markup }] of tokens.entries()) {
    if (!map) continue;
    const block = { from: map[0], to: map[1] };
    if (type === "list_item_open" && level === 1) outline.lists.at(-1)?.push(block);
    if (level > 0) continue;
    if (type === "bullet_list_open" || type === "ordered_list_open") outline.lists.push([]);
    else if (type === "table_open") outline.tables.push(block);
    else if (type === "paragraph_open") outline.paragraphs.push(block);
    else if (type === "fence") outline.fences.push(block);
    else if (type === "heading_open") {
      const words = tokens[at + 1]?.content ?? "";
      const headline = readHeadline(words);
      // Markdown reads a story's last line as a heading when `---` follows it, though the author meant a separator.
      const isIntended =
        markup.startsWith("#") ||
        (headline.hasSeparatorAfterId && block.to - block.from === 2 && lines[block.from + 1] !== "---");
      if (isIntended)
        outline.headings.push({ ...block, ...headline, level: Number(tag.slice(1)), text: oneLine(words) });
      else outline.paragraphs.push({ from: block.from, to: block.to - 1 });
    }
  }
  return outline;
}
