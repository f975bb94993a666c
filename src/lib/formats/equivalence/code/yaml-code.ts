import { parseDocument } from "yaml";
import { oneLine } from "../../../base/text.ts";
import { commentsOf, type YamlNode } from "../../yaml/comments.ts";

/** Unquoted scalars that some YAML reader takes for a number, a date, a boolean, a null or a merge key. */
const TYPED = /^(?:[-+.]?\d[\w.:+ -]*|[-+]?\.(?:inf|nan)|y|n|yes|no|on|off|true|false|null|~|<<|=|)$/i;

function normalizeNode(node: YamlNode | null | undefined): unknown {
  if (!node) return null;
  if ("key" in node) return [normalizeNode(node.key), normalizeNode(node.value as YamlNode)];
  const { anchor, tag, items, type, source = "" } = node;
  // An empty map and an empty list differ only in how they print.
  if (items) return { anchor, tag, items: items.length === 0 ? String(node) : items.map(normalizeNode) };
  if (type === undefined) return { alias: source };
  const isTyped = type === "PLAIN" && TYPED.test(source);
  return isTyped && source === "" && !anchor && !tag ? null : { anchor, tag, source, isTyped };
}

/** The data and the comments of each document in a YAML stream. Undefined when one does not parse. */
export function normalizeYaml(text: string): string | undefined {
  const documents: unknown[] = [];
  for (const part of text.split(/^(?=---(?:\s|$))/m)) {
    const { contents, errors } = parseDocument(part, { logLevel: "silent", prettyErrors: false, uniqueKeys: false });
    if (errors.length > 0) return undefined;
    const root = contents as YamlNode | null;
    const comments = commentsOf(part, root).map(({ text, scalarsBefore }) => [scalarsBefore, oneLine(text)]);
    documents.push([normalizeNode(root), comments]);
  }
  return JSON.stringify(documents);
}
