import { parseDocument } from "yaml";
import { PARSE_OPTIONS } from "./fast-reader.ts";

/** What we read of the parser's nodes: a pair has a key, a collection has items, and a scalar has a type. */
export interface YamlNode {
  key?: YamlNode | null;
  value?: unknown;
  items?: YamlNode[];
  type?: string;
  source?: string;
  anchor?: string;
  tag?: string;
  range?: [start: number, end: number, endOfComment: number];
}

export interface YamlComment {
  text: string;
  line: number;
  scalarsBefore: number;
  /** The top-level key above or beside the comment. */
  key: string | undefined;
  /** The nearest key, at any depth. */
  innerKey: string | undefined;
  isOnOwnLine: boolean;
  /**
   * The comment follows an unquoted or empty value, so its author may have meant it as text, as in `title: Fix #12`.
   */
  mayBeText: boolean;
}

interface Leaf {
  node: YamlNode;
  key: string | undefined;
  innerKey: string | undefined;
  /** The offset of the key or the dash that the value belongs to. */
  ownerStart: number;
}

function leavesOf(node: YamlNode | null | undefined, key?: string, ownerStart = 0, innerKey = key): Leaf[] {
  if (!node) return [];
  if (node.items) return node.items.flatMap((item) => leavesOf(item, key, node.range?.[0], innerKey));
  if (!("key" in node)) return node.range ? [{ node, key, innerKey, ownerStart }] : [];
  return [node.key, node.value as YamlNode].flatMap((part) =>
    leavesOf(part, key ?? node.key?.source, node.key?.range?.[0], node.key?.source),
  );
}

function columnOf(text: string, at: number): number {
  return at === 0 ? 0 : at - text.lastIndexOf("\n", at - 1) - 1;
}

/** Finds the comments of a parsed text: whatever starts with "#" in the gaps between its scalars and aliases. */
export function commentsOf(text: string, root: YamlNode | null): YamlComment[] {
  const comments: YamlComment[] = [];
  let [from, scalarsBefore, line, counted] = [0, 0, 1, 0];
  let previous: Leaf | undefined;
  for (const leaf of [...leavesOf(root), undefined]) {
    const [start, end] = leaf?.node.range ?? [text.length, text.length];
    const isBlock = leaf?.node.type?.startsWith("BLOCK");
    // The line that opens a block scalar can hold a comment.
    const gap = text.slice(from, isBlock ? text.indexOf("\n", start) : start);
    for (const { 0: comment, index } of gap.matchAll(/#.*/g)) {
      const [before, column] = [gap.slice(0, index), columnOf(text, from + index)];
      const follows = previous?.node.type === "PLAIN" && /^[ \t]*(?:\n[ \t]*)?$/.test(before);
      const isInside = !before.includes("\n") || column > columnOf(text, previous?.ownerStart ?? 0);
      line += text.slice(counted, from + index).split("\n").length - 1;
      counted = from + index;
      const isOnOwnLine = text.slice(counted - column, counted).trim() === "";
      comments.push({
        text: comment,
        line,
        scalarsBefore,
        key: previous?.key,
        innerKey: previous?.innerKey,
        isOnOwnLine,
        mayBeText: follows && isInside,
      });
    }
    if (end > start) scalarsBefore++;
    // The parser puts an empty value's range at or after its comment.
    [from, previous] = [Math.max(from + gap.length, end), leaf];
  }
  return comments;
}

function parseFrontMatter(yaml: string): YamlNode | null {
  return parseDocument(yaml, PARSE_OPTIONS).contents as YamlNode | null;
}

/** The comments of front matter that is known to parse. */
export function frontMatterComments(yaml = ""): YamlComment[] {
  return /(?:^|\s)#/.test(yaml) ? commentsOf(yaml, parseFrontMatter(yaml)) : [];
}

/** The first "!" or "&word" before an unquoted value, which YAML takes for a tag or an anchor, and drops. */
export function findDroppedMark(yaml: string): { text: string; line: number; key: string | undefined } | undefined {
  if (!/(?:[:-][ \t]|[[,])[ \t]{0,9}(?:!\s|&)/.test(yaml)) return undefined;
  const leaves = leavesOf(parseFrontMatter(yaml));
  const usesAnchors = countAliases(yaml) > 0;
  for (const {
    node: { type, tag, anchor, range },
    innerKey,
  } of leaves) {
    const text = tag === "!" ? tag : anchor !== undefined && !usesAnchors && `&${anchor}`;
    if (type === "PLAIN" && text) return { text, line: yaml.slice(0, range?.[0]).split("\n").length, key: innerKey };
  }
  return undefined;
}

export function countAliases(yaml: string): number {
  if (!yaml.includes("&") || !yaml.includes("*")) return 0;
  return leavesOf(parseFrontMatter(yaml)).filter(({ node }) => node.type === undefined && node.source).length;
}
