import matter from "gray-matter";
import { usageError } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { ok, type ParseResult, parseError, valueOr } from "../../base/result.ts";
import { unlessTooDeep } from "../../base/runaway.ts";
import { printable, unixText } from "../../base/text.ts";
import type { YamlMap, YamlValue } from "../yaml/fast-reader.ts";
import {
  type WritableFields,
  type WritableValue,
  withYamlItemReplaced,
  withYamlItems,
  withYamlKey,
  writeYaml,
} from "../yaml/write-yaml.ts";
import { lineOfKey, readYaml } from "../yaml/yaml.ts";

export interface SplitDocument {
  /** Undefined when the file has no front matter. */
  yaml: string | undefined;
  /** The line of the opening `---`. */
  yamlLine: number;
  body: string;
  bodyLine: number;
}

export interface ParsedDocument extends SplitDocument {
  /** Keys are in lower case. */
  fields: YamlMap;
}

function lineCount(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** Splits a file with gray-matter. `read` replaces its engines, which would run `---js` and turn IDs into numbers. */
function parseFile<T>(source: string, read: (yaml: string) => T): ParseResult<SplitDocument & { data?: T }> {
  if (source.length > LIMITS.documentBytes) return parseError("the file is over 1 MiB. Link to long logs instead.");
  if (source.includes("\0")) return parseError("the file is not text. Save it as UTF-8.");
  const whole = unixText(source);
  const text = whole.trimStart();
  const [opening, language = ""] = /^---(?!-)(.*)[^\n]*/.exec(text) ?? [];
  if (opening === undefined) return ok({ yaml: undefined, yamlLine: 1, body: whole, bodyLine: 1 });
  const yamlLine = lineCount(whole.slice(0, whole.length - text.length)) + 1;
  if (!/^(?:ya?ml)?$/i.test(language.trim()))
    return parseError("front matter must be YAML, and open with a line that holds only `---`.", yamlLine);
  // gray-matter is quadratic in a run of blank lines, so break up each run with NULs, and remove them afterwards.
  const input = `---${text.slice(opening.length).replace(/\s{16}(?=\s)/g, "$&\0")}`;
  const restore = (part: string): string => (part.includes("\0") ? part.replaceAll("\0", "") : part);
  const yamlOf = (block: string): string => restore(`${block}\n`.slice(1));
  const file = matter(input, { engines: { yaml: (block) => ({ data: read(yamlOf(block)) }), javascript: () => ({}) } });
  // gray-matter also accepts front matter that never closes, or that closes with `---text`.
  const closing = /^\n---(.*)/.exec(input.slice("---".length + file.matter.length))?.[1];
  if (closing === undefined || restore(closing).trim() !== "")
    return parseError("the front matter never closes. End it with a line that holds only `---`.", yamlLine);
  const yaml = yamlOf(file.matter);
  const body = closing ? restore(file.content).replace(/^[ \t]+(?:\n|$)/, "") : restore(file.content);
  return ok({ yaml, yamlLine, body, bodyLine: yamlLine + lineCount(yaml) + 2, data: file.data.data });
}

/** Splits a file without reading its YAML, which may be invalid. */
export function splitFrontMatter(source: string): ParseResult<SplitDocument> {
  return parseFile(source, () => undefined);
}

/** The text below the front matter, or all of it where the file can't be split. */
export function bodyText(source: string): string {
  return valueOr(splitFrontMatter(source))?.body ?? source;
}

export function readDocument(source: string): ParseResult<ParsedDocument> {
  const file = parseFile(source, readYaml);
  if (!file.ok) return file;
  const { data, yaml = "", yamlLine, body, bodyLine } = file.value;
  // gray-matter calls no engine for front matter that holds only comments.
  const parsed = data ?? readYaml(yaml);
  if (!parsed.ok) return parseError(parsed.problem.cause, yamlLine + parsed.problem.line);
  const fields = new Map<string, YamlValue>();
  for (const [typed, value] of Object.entries(parsed.value)) {
    const key = typed.toLowerCase();
    // An invisible character would make the key an unknown one, and its value would be silently ignored.
    if (key !== printable(key) || /[\u200b-\u200f\u2060\ufeff]/.test(key))
      return parseError(
        `the key ${JSON.stringify(printable(typed))} holds an invisible character. Type it again.`,
        yamlLine + lineOfKey(yaml, [key]),
      );
    if (fields.has(key)) return parseError(`"${key}" is given twice. Keep one.`, yamlLine + lineOfKey(yaml, [key]));
    fields.set(key, value);
  }
  return ok({ yaml: file.value.yaml, yamlLine, body, bodyLine, fields: Object.fromEntries(fields) });
}

export function lineOfField({ yaml = "", yamlLine }: SplitDocument, keys: readonly PropertyKey[]): number {
  return yamlLine + lineOfKey(yaml, keys);
}

/** Finds `title: Fix #12 again`, which YAML would silently cut to "Fix". */
export function fieldCutByHash({ yaml = "" }: SplitDocument, keys: readonly string[]): string | undefined {
  if (!yaml.includes(" #")) return undefined;
  return keys.find((key) =>
    new RegExp(`^${key}: +(?![\\s"'|>])[^#\\n]*(?:(?<! )#[^#\\n]*)*(?<= )#\\S`, "im").test(yaml),
  );
}

export function writeDocument(fields: WritableFields, body: string): string {
  // A body that is passed as a string would be searched for front matter of its own.
  const file = { content: `\n${unixText(body).replace(/^\n+/, "")}` };
  const yaml = { parse: readYaml, stringify: () => writeYaml(fields) };
  return `${matter.stringify(file, fields, { engines: { yaml } }).trimEnd()}\n`;
}

/** Replaces the YAML, or adds front matter to a file that has none. Every other byte stays. */
function editFrontMatter(source: string, edit: (yaml: string) => string): string {
  const split = splitFrontMatter(source);
  if (!split.ok) throw usageError(`Can't edit the front matter: ${split.problem.cause}`);
  const { yaml, yamlLine, bodyLine } = split.value;
  const lines = source.split(/(?<=\n|\r(?!\n))/);
  const withLineEnds = (text: string): string => (lines[0]?.endsWith("\r\n") ? text.replaceAll("\n", "\r\n") : text);
  if (yaml === undefined) return withLineEnds(`---\n${edit("")}---\n\n`) + source.replace(/^\uFEFF/, "");
  const edited = yaml.length > LIMITS.yamlBytes ? undefined : unlessTooDeep(() => edit(yaml));
  if (edited === undefined) throw usageError("Can't edit the front matter: it is too long, or nests too deeply.");
  return [...lines.slice(0, yamlLine), withLineEnds(edited), ...lines.slice(bodyLine - 2)].join("");
}

/** Sets top-level keys, or removes those given as undefined. Comments, the other keys and the body stay as written. */
export function withFields(source: string, fields: WritableFields): string {
  return editFrontMatter(source, (yaml) =>
    Object.entries(fields).reduce((text, [key, value]) => withYamlKey(text, key, value), yaml),
  );
}

/** Appends the missing items to a top-level list, keeping every comment. The other keys need not be valid. */
export function appendToField(source: string, key: string, items: readonly WritableValue[]): string {
  return editFrontMatter(source, (yaml) => withYamlItems(yaml, key, items));
}

/** Replaces item `at` of a top-level list with `maps`, which may be empty, keeping every comment. */
export function replaceInField(source: string, key: string, at: number, maps: readonly WritableFields[]): string {
  return editFrontMatter(source, (yaml) => withYamlItemReplaced(yaml, key, at, maps));
}
