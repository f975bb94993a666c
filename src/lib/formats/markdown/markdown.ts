import MarkdownIt from "markdown-it";
import { lazy } from "../../base/lazy.ts";

export type MarkdownParser = InstanceType<typeof MarkdownIt>;
export type Token = ReturnType<MarkdownParser["parse"]>[number];

/** markdown-it can be quadratic in the number of quoted lines, so past this many they are read as plain text. */
const MAX_QUOTED_LINES = 1000;

/** The parser leaves out what nests deeper than this. */
const MAX_NESTING = 99;

function hasTooManyQuotes(text: string): boolean {
  return (text.match(/^[ \t\d.)*+-]{0,40}>/gm)?.length ?? 0) > MAX_QUOTED_LINES;
}

/** Whether the text was parsed in full, without hitting the limit on quotes or on nesting. */
export function isFullyParsed(text: string, tokens: readonly Token[]): boolean {
  return !hasTooManyQuotes(text) && tokens.every(({ level }) => level < MAX_NESTING);
}

/** Makes a parser when it is first needed, and turns its block quotes off for a text that has too many. */
export function lazyParser(make: () => MarkdownParser): (text: string) => MarkdownParser {
  const parser = lazy(make);
  return (text) => (hasTooManyQuotes(text) ? parser().disable("blockquote") : parser().enable("blockquote"));
}

const whole = lazyParser(() => new MarkdownIt({ html: true }));
const blocksOnly = lazyParser(() => new MarkdownIt({ html: true }).disable(["inline", "text_join"]));

/** CommonMark with tables, as a flat list of tokens. Link definitions are put in `env`. */
export function markdownTokens(text: string, env: Parameters<MarkdownParser["parse"]>[1] = {}): Token[] {
  return whole(text).parse(text, env);
}

function withoutBlocks(text: string, isLeftOut: (token: Token) => boolean): string[] {
  const lines = text.split("\n");
  for (const token of markdownBlocks(text)) if (token.map && isLeftOut(token)) lines.fill("", ...token.map);
  return lines;
}

/** The text's lines, with those inside code fences blanked, including fences nested in lists or quotes. */
export function linesOutsideFences(text: string): string[] {
  return /```|~~~/.test(text) ? withoutBlocks(text, ({ type }) => type === "fence") : text.split("\n");
}

/** The text's lines, with those of code fences and of HTML comments left empty. */
export function linesOutsideFencesAndComments(text: string): string[] {
  return withoutBlocks(
    text,
    ({ type, content }) => type === "fence" || (type === "html_block" && /^\s*<!--/.test(content)),
  );
}

/** Block tokens only: the inline content of each block is left unparsed. */
export function markdownBlocks(text: string): Token[] {
  return blocksOnly(text).parse(text, {});
}

/** Strips the markup from Markdown. Each block becomes a paragraph. */
export function withoutMarkup(markdown: string): string {
  const wordsOf = ({ type, content }: Token): string =>
    type.endsWith("break") ? " " : type === "html_inline" ? "" : content;
  return markdownTokens(markdown)
    .filter(({ type, content }) => type !== "html_block" && content !== "")
    .map(({ children, content }) => children?.map(wordsOf).join("") ?? content.trimEnd())
    .join("\n\n");
}
