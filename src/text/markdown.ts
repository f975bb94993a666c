import MarkdownIt from "markdown-it";

type Parser = InstanceType<typeof MarkdownIt>;
export type Token = ReturnType<Parser["parse"]>[number];

let parser: Parser | undefined;

/** CommonMark with tables, as a flat list of tokens. */
export function markdownTokens(text: string): Token[] {
  parser ??= new MarkdownIt({ html: true });
  return parser.parse(text, {});
}

let blockParser: Parser | undefined;

/** The same, without reading what is inside a line. */
export function markdownBlocks(text: string): Token[] {
  blockParser ??= new MarkdownIt({ html: true }).disable(["inline", "text_join"]);
  return blockParser.parse(text, {});
}
