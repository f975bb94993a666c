import { LIMITS } from "../../base/limits.ts";
import { byText, oneLine, unixText } from "../../base/text.ts";
import { bodyText, readDocument, splitFrontMatter } from "../markdown/front-matter.ts";
import { isFullyParsed, markdownTokens, type Token } from "../markdown/markdown.ts";
import { frontMatterComments } from "../yaml/comments.ts";
import type { YamlValue } from "../yaml/fast-reader.ts";
import { sameCode, trimLines } from "./code/same-code.ts";

const MARKDOWN = /^(?:md|markdown)$/;
const KEEPS_SPACES = /<(?:pre|code|script|style|textarea)\b/i;
/** Chinese and Japanese are wrapped between any two characters. */
const CJK = "[\\u3000-\\u30ff\\u3400-\\u9fff\\uff00-\\uffef]";
const CJK_WRAP = new RegExp(`(?<=${CJK}) (?=${CJK})`, "g");

interface CodeSnippet {
  language: string;
  text: string;
}

/** A Markdown text split into prose, where white space doesn't matter, and code, where it may. */
interface ProseAndCode {
  prose: string;
  code: CodeSnippet[];
}

function normalizeSpace(text: string): string {
  return oneLine(text.normalize("NFC"));
}

function isCodeBlock({ type }: Token): boolean {
  return type === "fence" || type === "code_block";
}

/** The parser drops a repeated link definition and a row's surplus cells, so the source is compared too. */
function sourceWords(text: string, tokens: readonly Token[]): string {
  const lines = text.normalize("NFC").split("\n");
  const words = lines.map((line) => line.replace(/^(?:[ \t>*+-]|\d+[.)](?= |$))+/, "").replace(/[^\p{L}\p{N}]+/gu, ""));
  for (const token of tokens) {
    const [from = 0, to = 0] = token.map ?? [];
    if (isCodeBlock(token)) words.fill("", from, to);
    if (token.type === "tr_open") words[from] = (lines[from] ?? "").replace(/^[\s>]+|[\s|*_\\"'<>]/g, "");
  }
  return words.join("");
}

function splitProseAndCode(text: string): ProseAndCode | undefined {
  // CommonMark has no footnotes, and would read several as one paragraph, which a formatter splits.
  const source = text.replace(/^\[\^[^\]\n]{1,99}\]:/gm, "\n$&");
  const found: Parameters<typeof markdownTokens>[1] = {};
  const tokens = markdownTokens(source, found);
  if (!isFullyParsed(source, tokens)) return undefined;
  const code: CodeSnippet[] = [];
  const proseOf = (token: Token): string => {
    const { type, info, content } = token;
    if (type === "text") return content;
    if (type === "softbreak" || type === "hardbreak") return " ";
    if (isCodeBlock(token) || type === "code_inline" || (type === "html_block" && KEEPS_SPACES.test(content))) {
      const language = /^[\w-]*/.exec(info.trim())?.[0].toLowerCase() ?? "";
      code.push({ language, text: type === "code_inline" ? `\`${content}\`` : content });
      return `\0code ${info.trim()}\0`;
    }
    const inside = token.children ? token.children.map(proseOf).join("") : content.trim();
    return `\0${type} ${token.tag} ${JSON.stringify(token.attrs)}\0${inside}`;
  };
  const prose = [tokens.map(proseOf).join(""), JSON.stringify(found.references), sourceWords(source, tokens)];
  return { prose: normalizeSpace(prose.join("\0")).replace(CJK_WRAP, ""), code };
}

/** Whether two Markdown texts differ only in formatting. */
export function sameProse(a: string, b: string): boolean {
  const [one, other] = [unixText(a), unixText(b)];
  if (one === other) return true;
  const [first, second] = [one, other].map((text) =>
    text.length > LIMITS.documentBytes ? undefined : splitProseAndCode(text),
  );
  if (!first || !second) return trimLines(one) === trimLines(other);
  return (
    first.prose === second.prose &&
    first.code.every(({ language, text }, at) => {
      const otherText = second.code[at]?.text ?? "";
      return MARKDOWN.test(language) ? sameDocument(text, otherText) : sameCode(language, text, otherText);
    })
  );
}

/** Sorts keys and trims strings: a block scalar ends in a newline that the same text in quotes lacks. */
function normalizeFields(value: YamlValue): unknown {
  if (typeof value === "string") return trimLines(value.normalize("NFC"));
  if (Array.isArray(value)) return value.map(normalizeFields);
  const pairs = Object.entries(value).sort(([a], [b]) => byText(a, b));
  return { pairs: pairs.map(([key, item]) => [key, normalizeFields(item)]) };
}

/** A document's front matter with its comments, in a form to which quoting, key order and wrapping make no difference. */
export function normalizeFrontMatter(source: string): string {
  const document = readDocument(source);
  if (!document.ok) {
    const split = splitFrontMatter(source);
    return split.ok ? `unreadable ${trimLines(split.value.yaml ?? "")}` : "unreadable";
  }
  const comments = frontMatterComments(document.value.yaml)
    .map(({ key = "", isOnOwnLine, text }) => [isOnOwnLine ? "" : key.toLowerCase(), normalizeSpace(text)] as const)
    .sort(([a], [b]) => byText(a, b));
  return JSON.stringify([normalizeFields(document.value.fields), comments]);
}

/**
 * What formatters leave of a document, as a text to take a checksum of. `sameDocument` is stricter about code blocks,
 * but needs both versions.
 */
export function essenceOfDocument(source: string): string {
  const body = unixText(bodyText(source));
  const split = body.length > LIMITS.documentBytes ? undefined : splitProseAndCode(body);
  const code = split?.code.map(({ language, text }) =>
    language === "" ? trimLines(text) : text.toLowerCase().replace(/[\s"'`\\,;()]/g, ""),
  );
  return JSON.stringify([normalizeFrontMatter(source), split?.prose ?? trimLines(body), code]);
}

export function sameDocument(a: string, b: string): boolean {
  return a === b || (normalizeFrontMatter(a) === normalizeFrontMatter(b) && sameProse(bodyText(a), bodyText(b)));
}
