import { oneLine } from "../../../base/text.ts";

const TOKENS = /"""(?:\\"""|[\s\S])*?(?:"""|$)|"(?:\\.|[^"\\\n])*"?|#.*|-?\d[\w.+-]*|\w+|\.{3}|[^\s,]/g;

/** A block string's value has no common indent, and no blank line at either end. */
function blockStringValue(token: string): string {
  const [first = "", ...rest] = token.slice(3, -3).split("\n");
  const indent = rest.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return [first, ...rest.map((line) => line.slice(indent))].join("\n").trim();
}

/** The tokens of GraphQL, in which white space and commas mean nothing. */
export function normalizeGraphql(text: string): string {
  const tokens: string[] = text.match(TOKENS) ?? [];
  return JSON.stringify(
    tokens
      // A union may open with a "|".
      .filter((token, at) => token !== "|" || !["=", "on"].includes(tokens[at - 1] ?? ""))
      .map((token) =>
        token.startsWith('"""') ? [blockStringValue(token)] : token[0] === "#" ? oneLine(token) : token,
      ),
  );
}
