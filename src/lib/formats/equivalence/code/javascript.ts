import { type ParserPlugin, parse } from "@babel/parser";
import { byText, oneLine } from "../../../base/text.ts";

type SyntaxNode = { type: string; start: number } & Record<string, unknown>;

/** In JSON a key needs its quotes and a number may have any precision, so every spelling counts. */
export type Dialect = "javascript" | "typescript" | "json" | "json5";

const PLUGINS: Record<Dialect, ParserPlugin[][]> = {
  javascript: [
    ["jsx", "flow"],
    ["jsx", "typescript"],
  ],
  typescript: [["typescript"], ["jsx", "typescript"]],
  json: [[]],
  json5: [[]],
};

const LAYOUT_KEYS = new Set(["start", "end", "loc", "range", "extra", "errors", "comments"]);
const WORD_NODES = /^(?:(?:JSX)?Identifier|NumericLiteral|BooleanLiteral|NullLiteral|TemplateElement|StringLiteral)$/;

function isNode(value: unknown): value is SyntaxNode {
  return typeof value === "object" && value !== null && "type" in value;
}

function parseProgram(text: string, dialect: Dialect): ReturnType<typeof parse> | undefined {
  const source = dialect.startsWith("json") ? `[${text}\n]` : text;
  for (const plugins of PLUGINS[dialect]) {
    try {
      // A snippet may return outside a function or declare a name twice, and the parser recovers from that.
      const file = parse(source, {
        sourceType: "module",
        errorRecovery: true,
        attachComment: false,
        plugins: [...plugins, "decorators", "decoratorAutoAccessors"],
      });
      // The parser also recovers from prose that is not code at all, which shows as a missing semicolon.
      if (!file.errors?.some(({ reasonCode }) => reasonCode === "MissingSemicolon")) return file;
    } catch {
      // Try the next set of plugins.
    }
  }
  return undefined;
}

/** The text of a JSX child, without the white space around line ends, which JSX drops. */
function jsxText(child: SyntaxNode): string | undefined {
  if (child.type === "JSXText")
    return String(child.value).replace(/^[ \t]*\n[ \t\n]*|(?<![ \t\n])[ \t]*\n[ \t\n]*$/g, "");
  return isNode(child.expression) && child.expression.value === " " ? " " : undefined;
}

/** Joins adjacent JSX texts, since a formatter moves spaces between text and `{" "}`. */
function joinJsxTexts(children: readonly SyntaxNode[]): (SyntaxNode | string)[] {
  const joined: (SyntaxNode | string)[] = [];
  for (const child of children) {
    const text = jsxText(child);
    if (text === undefined) joined.push(child);
    else if (text !== "") joined.push(`${typeof joined.at(-1) === "string" ? joined.pop() : ""}${text}`);
  }
  return joined.map((child) => (typeof child === "string" ? child.replace(/[ \t\n]+/g, " ") : child));
}

/** Flattens a chain of one logical operator, so that `a && (b && c)` equals `a && b && c`. */
function operandsOf(node: SyntaxNode, operator: unknown): SyntaxNode[] {
  return node.type === "LogicalExpression" && node.operator === operator
    ? [node.left as SyntaxNode, node.right as SyntaxNode].flatMap((side) => operandsOf(side, operator))
    : [node];
}

/** The node, with one spelling for each thing that a formatter may spell in several ways. */
function canonicalNode(node: SyntaxNode, dialect: Dialect): SyntaxNode {
  const { type, start, key, types } = node;
  if (dialect === "json") return { ...node, raw: (node.extra as SyntaxNode | undefined)?.raw };
  if (type === "TSParenthesizedType") return canonicalNode(node.typeAnnotation as SyntaxNode, dialect);
  if (Array.isArray(types) && types.length === 1 && /Union|Intersection/.test(type))
    return canonicalNode(types[0], dialect);
  if (type === "LogicalExpression")
    return { type, start, operator: node.operator, all: operandsOf(node, node.operator) };
  if (type === "RegExpLiteral") return { ...node, flags: [...String(node.flags)].sort().join("") };
  if (type === "BigIntLiteral") return { ...node, value: String(node.value).toLowerCase() };
  if (type === "JSXElement" || type === "JSXFragment")
    return { ...node, children: joinJsxTexts(node.children as SyntaxNode[]) };
  if (type === "JSXAttribute" && isNode(node.value) && node.value.type === "JSXExpressionContainer")
    return (node.value.expression as SyntaxNode).type === "StringLiteral"
      ? { ...node, value: node.value.expression }
      : node;
  const nameKey = type === "TSEnumMember" ? "id" : "key";
  const name = key ?? node[nameKey];
  if (!isNode(name) || node.computed || !/^(?:Identifier|StringLiteral|NumericLiteral)$/.test(name.type)) return node;
  return { ...node, [nameKey]: { type: "Identifier", start: name.start, name: String(name.name ?? name.value) } };
}

/** The syntax tree and the comments, without layout. Undefined when it does not parse. */
export function normalizeJavaScript(text: string, dialect: Dialect): string | undefined {
  const file = parseProgram(text, dialect);
  if (!file) return undefined;
  const wordStarts: number[] = [];
  const normalize = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.filter((item) => item?.type !== "EmptyStatement").map(normalize);
    if (!isNode(value)) return typeof value === "number" ? String(value) : value;
    const node = canonicalNode(value, dialect);
    if (WORD_NODES.test(node.type)) wordStarts.push(node.start);
    return Object.keys(node)
      .filter((key) => !LAYOUT_KEYS.has(key) && node[key] !== undefined)
      .sort(byText)
      .map((key) => [key, normalize(node[key])]);
  };
  const tree = normalize(file.program);
  wordStarts.sort((a, b) => a - b);
  // Record each comment's position among the words: "// wrong" above another line means something else.
  let wordsBefore = 0;
  const comments = (file.comments ?? []).map(({ start, value }) => {
    while ((wordStarts[wordsBefore] ?? Infinity) < (start ?? 0)) wordsBefore++;
    return [wordsBefore, oneLine(value)];
  });
  return JSON.stringify([tree, comments]);
}
