// 0.1.0's test for an unchanged document. It misses some changes of meaning, so it only excuses what landed under 0.1.0.

import { byText, unixText } from "../../base/text.ts";
import { readDocument } from "../markdown/front-matter.ts";
import { markdownTokens, type Token } from "../markdown/markdown.ts";
import type { YamlValue } from "../yaml/fast-reader.ts";
import { normalizeSpace } from "./documents.ts";

const FORMATTED_CODE = /^(?:[cm]?[jt]sx?|javascript|typescript|json[c5]?|ya?ml|s?css|less|graphql|md|markdown)\b/i;

/** A formatter restyles code in the languages that it knows: spacing, quotes, final commas and semicolons. */
function normalizeCode({ info, content }: Token): string {
  if (!FORMATTED_CODE.test(info.trim())) return content;
  return content
    .replace(/[\s;"']/g, "")
    .replace(/,(?=[)\]}])/g, "")
    .replace(/\((\w+)\)=>/g, "$1=>");
}

function normalize(token: Token): string {
  if (token.type === "text") return token.content;
  if (token.type === "softbreak" || token.type === "hardbreak") return " ";
  if (token.type === "fence" || token.type === "code_block") return `\0code ${token.info} ${normalizeCode(token)}\0`;
  const inside = token.children ? token.children.map(normalize).join("") : token.content;
  return `\0${token.type} ${token.tag} ${JSON.stringify(token.attrs)}\0${inside}`;
}

function normalizeMarkdown(text: string): string {
  // The parser drops unused link definitions and surplus table cells, so the words are compared too.
  const words = text.replace(/^[ \t>]*\d+[.)] /gm, "").replace(/[^\p{L}\p{N}]+/gu, "");
  return normalizeSpace(`${markdownTokens(text).map(normalize).join("")}\0${words}`);
}

export function wasSameProse(a: string, b: string): boolean {
  if (a === b || normalizeSpace(a) === normalizeSpace(b)) return true;
  return normalizeMarkdown(unixText(a)) === normalizeMarkdown(unixText(b));
}

/** A form in which quoting, key order and wrapping make no difference. */
function canonicalYaml(value: YamlValue): string {
  if (typeof value === "string") return JSON.stringify(normalizeSpace(value));
  if (Array.isArray(value)) return value.length === 1 ? canonicalYaml(value[0] ?? "") : `[${value.map(canonicalYaml)}]`;
  const pairs = Object.entries(value).sort(([a], [b]) => byText(a, b));
  return `{${pairs.map(([key, item]) => `${JSON.stringify(key)}:${canonicalYaml(item)}`)}}`;
}

export function wasSameDocument(a: string, b: string): boolean {
  if (a === b) return true;
  const [first, second] = [readDocument(a), readDocument(b)];
  if (!first.ok || !second.ok) return !first.ok && !second.ok && normalizeSpace(a) === normalizeSpace(b);
  const comments = (yaml = ""): string => normalizeSpace((yaml.match(/^ *#.*$/gm) ?? []).join(" "));
  return (
    canonicalYaml(first.value.fields) === canonicalYaml(second.value.fields) &&
    comments(first.value.yaml) === comments(second.value.yaml) &&
    wasSameProse(first.value.body, second.value.body)
  );
}
