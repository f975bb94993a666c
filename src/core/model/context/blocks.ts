import { oneLine } from "../../../lib/base/text.ts";
import { markdownTokens, type Token } from "../../../lib/formats/markdown/markdown.ts";

export type Block =
  | { type: "heading"; level: number; text: string; source: string }
  | { type: "paragraph"; text: string; source: string }
  | { type: "list"; items: Block[][]; source: string }
  /** Code, a table or HTML, which is passed on whole and never searched for labels. */
  | { type: "verbatim"; source: string };

interface TokenNode {
  token: Token;
  children: TokenNode[];
}

function treeOf(tokens: readonly Token[]): TokenNode[] {
  const open: TokenNode[][] = [[]];
  for (const token of tokens) {
    const node = { token, children: [] };
    if (token.nesting < 0) open.pop();
    else open.at(-1)?.push(node);
    if (token.nesting > 0) open.push(node.children);
  }
  return open[0] ?? [];
}

function withoutComments(text: string): string {
  return text
    .split("<!--")
    .map((part, at) => (at === 0 ? part : part.includes("-->") ? part.slice(part.indexOf("-->") + 3) : `<!--${part}`))
    .join("");
}

/** A Markdown text as the few kinds of block that matter to a rule. Comments and horizontal rules are dropped. */
export function blocksOf(markdown: string): Block[] {
  const lines = markdown.split("\n");
  const convert = ({ token, children }: TokenNode): Block[] => {
    const own = lines.slice(token.map?.[0], token.map?.[1]);
    const indent = own[0]?.search(/\S/) ?? 0;
    const source = own
      .map((line) => line.slice(Math.min(indent, Math.max(line.search(/\S/), 0))))
      .join("\n")
      .trimEnd();
    const inline = children[0]?.token;
    const text = (): string =>
      oneLine(
        inline?.children?.some(({ type }) => type === "html_inline")
          ? withoutComments(inline.content)
          : (inline?.content ?? ""),
      );
    if (token.type === "heading_open")
      return [{ type: "heading", level: Number(token.tag.slice(1)), text: text(), source }];
    if (token.type === "paragraph_open") return [{ type: "paragraph", text: text(), source }];
    if (token.type === "blockquote_open") return children.flatMap(convert);
    if (token.type.endsWith("list_open"))
      return [{ type: "list", items: children.map((item) => item.children.flatMap(convert)), source }];
    const shown = token.type === "html_block" ? withoutComments(source).trim() : source;
    return token.type === "hr" || shown === "" ? [] : [{ type: "verbatim", source: shown }];
  };
  return treeOf(markdownTokens(markdown)).flatMap(convert);
}
