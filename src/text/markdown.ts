import MarkdownIt from "markdown-it";

export type MarkdownParser = InstanceType<typeof MarkdownIt>;
export type Token = ReturnType<MarkdownParser["parse"]>[number];

/** The parser's time can grow with the square of the quoted lines, so past this many they are read as plain text. */
const MOST_QUOTED_LINES = 1000;

/** Makes a parser when it is first needed, and fits it to each text. */
export function lazyParser(make: () => MarkdownParser): (text: string) => MarkdownParser {
  let parser: MarkdownParser | undefined;
  return (text) => {
    parser ??= make();
    const quoted = text.match(/^[ \t\d.)*+-]{0,40}>/gm)?.length ?? 0;
    return quoted > MOST_QUOTED_LINES ? parser.disable("blockquote") : parser.enable("blockquote");
  };
}

const whole = lazyParser(() => new MarkdownIt({ html: true }));
const blocksOnly = lazyParser(() => new MarkdownIt({ html: true }).disable(["inline", "text_join"]));

/** CommonMark with tables, as a flat list of tokens. */
export function markdownTokens(text: string): Token[] {
  return whole(text).parse(text, {});
}

/** The same, without reading what is inside a line. */
export function markdownBlocks(text: string): Token[] {
  return blocksOnly(text).parse(text, {});
}
