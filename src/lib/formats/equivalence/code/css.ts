import { type CSSToken, tokenize } from "@csstools/css-tokenizer";
import { oneLine } from "../../../base/text.ts";

/** Strings, URLs and block comments are matched only so that a `//` inside them is passed over. */
const LINE_COMMENTS = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|url\([^)\n]*\)|\/\*[\s\S]*?(?:\*\/|$)|\/\/([^\n]*)/gi;
const TAKES_SELECTOR = /^@(?:extend|scope|custom-selector|nest|at-root)$/;
const COMMON_TAGS = /^(?:a|html|body|div|span|p|ul|ol|li|h[1-6]|from|to)$/i;

type CssContext = "selector" | "query" | "value";

/** Gives a token one canonical spelling. Numbers, units, colours and CSS keywords each have several. */
function normalizeToken(token: CSSToken, context: CssContext, previous: string, isFirst: boolean): string[] {
  const [type, raw]: [string, string] = [token[0], token[1]];
  const { value, unit = "" } = (token[4] ?? {}) as { value?: string | number; unit?: string };
  if (type === "string-token") return [JSON.stringify(value)];
  if (type === "url-token") return [`url(${value})`];
  if (typeof value === "number") {
    const number = `${value}${type === "percentage-token" ? "%" : unit.toLowerCase()}`;
    // `1px+2px` tokenizes as two numbers, and a formatter prints it as `1px + 2px`.
    return raw.startsWith("+") ? ["+", number] : [number];
  }
  const isCaseless =
    context === "selector"
      ? previous === ":" || (type === "ident-token" && previous !== "." && COMMON_TAGS.test(raw))
      : previous === "!" ||
        (type === "hash-token" && /^#[\da-f]+$/i.test(raw)) ||
        (type === "ident-token" && (isFirst || context === "query") && previous !== "$" && !raw.startsWith("--"));
  return [isCaseless ? raw.toLowerCase() : raw];
}

/** Drops a selector's insignificant spaces: those beside another combinator or inside brackets. */
function selectorWords(words: readonly string[]): string[] {
  let inBrackets = false;
  return words.flatMap((word, at) => {
    if (word === "[" || word === "]") inBrackets = word === "[";
    const [before = ",", after = ","] = [words[at - 1], words[at + 1]];
    if (word === " ") return inBrackets || /^[,>+~]$|\($/.test(before) || /^[,>+~)]$/.test(after) ? [] : [word];
    return [inBrackets ? word.replace(/^"(.*)"$/, "$1") : word];
  });
}

/** Drops a value's spaces, except beside an interpolation, where a space separates two words. */
function valueWords(words: readonly string[]): string[] {
  return words.filter((word, at) => {
    const [before = "", after = "", next] = [words[at - 1], words[at + 1], words[at + 2]];
    if (word === " ") return (before === "}" && /^[\w#@$-]/.test(after)) || (next === "{" && /[\w-]$/.test(before));
    return word !== "," || (after === " " ? next : after) !== ")";
  });
}

function normalizeStatement(tokens: readonly CSSToken[], opensBlock: boolean): string[] {
  const first = tokens.find(([type]) => !/^(?:whitespace|comment)/.test(type));
  const start = first?.[1] ?? "";
  const isSelector = start.startsWith("@") ? TAKES_SELECTOR.test(start) : opensBlock;
  const context = isSelector ? "selector" : start === "@media" ? "query" : "value";
  const comments: string[] = [];
  const words: string[] = [];
  for (const token of tokens) {
    const previous = words.at(-1) ?? " ";
    if (token[0] === "comment") comments.push(oneLine(token[1]));
    else if (token[0] !== "whitespace-token") words.push(...normalizeToken(token, context, previous, token === first));
    else if (previous !== " ") words.push(" ");
  }
  return [...comments, ...(isSelector ? selectorWords(words) : valueWords(words))];
}

/** Normalizes CSS, SCSS or Less to its tokens and significant spaces. Undefined if it has a broken token. */
export function normalizeCss(text: string, hasLineComments: boolean): string | undefined {
  const css = hasLineComments
    ? text.replace(LINE_COMMENTS, (all, comment?: string) =>
        comment === undefined ? all : `/*/ ${comment.replaceAll("*/", "*\\/")} */`,
      )
    : text;
  const tokens = tokenize({ css });
  if (tokens.some(([type]) => type.startsWith("bad-"))) return undefined;
  const parts: string[][] = [];
  let statement: CSSToken[] = [];
  let interpolations = 0;
  for (const token of tokens) {
    const raw = token[1];
    if (raw === "{" && /^[#@]$/.test(statement.at(-1)?.[1] ?? "")) interpolations++;
    if (interpolations > 0 || !(/^[{};]$/.test(raw) || token[0] === "EOF-token")) {
      if (raw === "}") interpolations--;
      statement.push(token);
      continue;
    }
    parts.push(normalizeStatement(statement, raw === "{"), /[{}]/.test(raw) ? [raw] : []);
    statement = [];
  }
  return interpolations > 0 ? undefined : JSON.stringify(parts.filter((part) => part.length > 0));
}
