import {
  Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  Pair,
  parseDocument,
  type Scalar,
  visit,
  YAMLMap,
  YAMLSeq,
} from "yaml";
import { usageError } from "../../base/errors.ts";
import { printable, withEscapes } from "../../base/text.ts";
import { isId, splitList } from "../values.ts";
import { countAliases, frontMatterComments } from "./comments.ts";
import { PARSE_OPTIONS, readSimpleYaml } from "./fast-reader.ts";

export type WritableValue = string | boolean | readonly WritableValue[] | { [key: string]: WritableValue };

/** An undefined value or an empty list stands for no key at all. */
export type WritableFields = Record<string, WritableValue | undefined>;

const TOO_WIDE_LIST = /^.{80}.*\]/m;
const STYLE = { lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true, verifyAliasOrder: false };

/** What other YAML readers take for a null, a boolean or a number. */
const LOOKS_TYPED =
  /^(?:null|~|true|false|yes|no|on|off|[\d.+e]*|[+-]?(?:0[xob][\da-f_]+|\d[\d_:.]*(?:e[+-]?\d+)?|\.inf|\.nan))$/i;

/** The start of a line that opens a top-level key. */
const TOP_LEVEL_KEY = /(?<=\n)(?=[^\s#\]}-])/;

/** Single quotes keep a pattern's backslashes as typed, and Prettier wants them around a double quote. */
function quotesFor(text: string): Scalar.Type {
  const needsEscapes = printable(text) !== text || /[\n\t\u2028\u2029\ufeff]/.test(text);
  return /["\\]/.test(text) && !needsEscapes ? "QUOTE_SINGLE" : "QUOTE_DOUBLE";
}

function toNode(value: WritableValue, isInList = false): Node {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(place, node) {
      const text = String(node.value);
      const isPlain =
        typeof place === "number" || (isInList && place === null)
          ? isId(text) && text === text.toUpperCase()
          : readSimpleYaml(`k: ${text}`)?.k === text && printable(text) === text && !LOOKS_TYPED.test(text);
      node.type = isPlain || typeof node.value === "boolean" ? "PLAIN" : quotesFor(text);
      node.value = text;
    },
    Seq(_, node) {
      node.flow = node.items.every(isScalar);
    },
  });
  return document.contents as Node;
}

/**
 * Prints a document. A list too wide for one line gets dashes: Prettier would wrap it in a way `readSimpleYaml` can't
 * read.
 */
function print(document: Document): string {
  let text = document.toString(STYLE);
  if (TOO_WIDE_LIST.test(text)) {
    visit(document, {
      Seq(_, node) {
        node.flow &&= node.items.length === 0;
      },
    });
    text = document.toString(STYLE);
  }
  return withEscapes(text, /[\u007f-\u009f\u2028\u2029\ufeff]/g);
}

function isAbsent(value: WritableValue | undefined): value is undefined {
  return value === undefined || (Array.isArray(value) && value.length === 0);
}

function writeKey(key: string, node: Node): string {
  const document = new Document({}, PARSE_OPTIONS);
  document.set(toNode(key), node);
  return print(document);
}

/** Writes the plain form that the fast reader reads and Prettier leaves alone. */
export function writeYaml(fields: WritableFields): string {
  return Object.entries(fields)
    .map(([key, value]) => (isAbsent(value) ? "" : writeKey(key, toNode(value))))
    .join("");
}

/** One top-level key with its value, parsed by itself. */
interface ParsedKey {
  text: string;
  document: Document;
  pair: Pair;
}

/**
 * Rewrites one top-level key, or adds it at the end. Only that key's lines go through the YAML library, which would
 * restyle the others. It also refuses to print a document with an error, and an edit must be able to fix one.
 */
function editKey(yaml: string, key: string, rewrite: (found: ParsedKey | undefined) => string): string {
  const whole: Document = parseDocument(yaml, PARSE_OPTIONS);
  const root = whole.contents;
  // If the top-level map is indented or in braces, first rewrite it with one key per line.
  const isIrregular =
    isMap(root) && whole.errors.length === 0 && (root.flow || yaml[(root.range?.[0] ?? 0) - 1] === " ");
  if (isIrregular) root.flow = false;
  const parts = (isIrregular ? whole.toString(STYLE) : yaml).split(TOP_LEVEL_KEY);
  for (const [at, part] of parts.entries()) {
    // The comments that follow in column 0 are about the next key.
    const lines = part.split(/(?<=\n)/);
    const text = lines.slice(0, lines.findLastIndex((line) => !/^(?:#|\s*$)/.test(line)) + 1).join("");
    const document: Document = parseDocument(text, PARSE_OPTIONS);
    const pair = isMap(document.contents) ? document.contents.items[0] : undefined;
    if (pair && String(pair.key).toLowerCase() === key.toLowerCase())
      return parts.with(at, rewrite({ text, document, pair }) + part.slice(text.length)).join("");
  }
  return parts.join("") + rewrite(undefined);
}

/** Sets or removes a top-level key. A comment beside a one-line value stays there, and the others move above the key. */
export function withYamlKey(yaml: string, key: string, value: WritableValue | undefined): string {
  return editKey(yaml, key, (found) => {
    // In `title: Fix #12`, what YAML takes for a comment is the rest of the old value.
    const comments = frontMatterComments(found?.text).filter(
      ({ text, mayBeText }) => !(mayBeText && /^#\S/.test(text)),
    );
    const above = (): string => comments.map(({ text }) => `${text}\n`).join("");
    if (isAbsent(value)) return above();
    const node = toNode(value);
    if (comments[0]?.line === 1 && (isScalar(node) || (isSeq(node) && node.flow))) {
      node.comment = comments.shift()?.text.slice(1);
      // Quote the value: `newDocumentProblem` refuses unquoted text before a comment.
      if (isScalar(node) && typeof value === "string") node.type = quotesFor(value);
    }
    return above() + writeKey(key, node);
  });
}

/** Appends the missing items to a top-level list. If the key holds a map or a string, that becomes a list first. */
export function withYamlItems(yaml: string, key: string, items: readonly WritableValue[]): string {
  if (items.length === 0) return yaml;
  return editKey(yaml, key, (found) => {
    const { document, pair } = found ?? {};
    const old = pair?.value;
    if (document?.errors.length || (old && !isSeq(old) && !isMap(old) && !isScalar(old)))
      throw usageError(`Can't add to "${key}", because its YAML is not a list of its own. Fix it in an editor first.`);
    const list = isSeq(old) ? old : toNode(isScalar(old) ? splitList(String(old.value ?? "")) : []);
    if (!isSeq(list)) return "";
    if (isMap(old)) list.add(old);
    if (isScalar(old)) Object.assign(list, { comment: old.comment, commentBefore: old.commentBefore });
    const size = list.items.length;
    for (const node of items.map((item) => toNode(item, true)))
      if (!list.items.some((item) => JSON.stringify(item) === JSON.stringify(node))) list.add(node);
    if (found && list.items.length === size) return found.text;
    list.flow &&= list.items.every(isScalar);
    if (!document || !pair) return writeKey(key, list);
    pair.value = list;
    return print(document);
  });
}

/** Sets a map's contents to `fields`. Unchanged values keep their nodes, and changed ones keep their comments. */
function updateMap(map: YAMLMap<unknown, unknown>, fields: WritableFields): void {
  const old = map.items;
  map.items = Object.entries(fields).flatMap(([key, value]) => {
    if (isAbsent(value)) return [];
    const [pair, node] = [old.find((one) => String(one.key) === key), toNode(value)];
    if (!pair) return [new Pair(toNode(key), node)];
    if (JSON.stringify(pair.value) === JSON.stringify(node)) return [pair];
    if (isNode(pair.value) && pair.value.comment && isScalar(node)) {
      node.comment = pair.value.comment;
      // Quote the value: `newDocumentProblem` refuses unquoted text before a comment.
      if (typeof value === "string") node.type = quotesFor(value);
    }
    return [new Pair(pair.key, node)];
  });
}

/**
 * Replaces item `at` of a top-level list with any number of maps; the first is edited in place. Comments of removed
 * parts move above the key, and the key is removed if the list ends up empty.
 */
export function withYamlItemReplaced(yaml: string, key: string, at: number, maps: readonly WritableFields[]): string {
  return editKey(yaml, key, (found) => {
    const list = isMap(found?.pair.value)
      ? Object.assign(new YAMLSeq(), { items: [found.pair.value] })
      : found?.pair.value;
    const item = isSeq(list) && list.items[at];
    if (!found || found.document.errors.length > 0 || !isSeq(list) || !isMap(item) || countAliases(found.text) > 0)
      throw usageError(
        `Can't change "${key}", because its YAML is not a plain list of its own. Change it in an editor.`,
      );
    const nodes = maps.map((fields, index) => {
      const map = index === 0 ? item : new YAMLMap();
      updateMap(map, fields);
      return map;
    });
    list.items.splice(at, 1, ...nodes);
    found.pair.value = list;
    const text = list.items.length > 0 ? print(found.document) : "";
    const kept = frontMatterComments(text).map((comment) => comment.text);
    const lost = frontMatterComments(found.text).filter((comment) => !kept.includes(comment.text));
    return lost.map((comment) => `${comment.text}\n`).join("") + text;
  });
}
