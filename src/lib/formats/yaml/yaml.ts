import { parseAllDocuments, parseDocument } from "yaml";
import { LIMITS } from "../../base/limits.ts";
import { ok, type ParseResult, parseError } from "../../base/result.ts";
import { unlessTooDeep } from "../../base/runaway.ts";
import { PARSE_OPTIONS, readSimpleYaml, type YamlMap, type YamlValue } from "./fast-reader.ts";
import { faultAtLine, firstYamlError, syntaxFault } from "./syntax-fault.ts";

function nestsTooDeeply(text: string): boolean {
  let depth = 0;
  for (const character of text) {
    if (character === "[" || character === "{") depth++;
    else if (character === "]" || character === "}") depth = Math.max(0, depth - 1);
    if (depth > LIMITS.yamlDepth) return true;
  }
  return new RegExp(`^ *(?:[-?] +){${LIMITS.yamlDepth}}`, "m").test(text);
}

function asValue(parsed: unknown, depth: number): YamlValue {
  if (depth > LIMITS.yamlDepth) throw new Error(`it nests more than ${LIMITS.yamlDepth} deep`);
  if (Array.isArray(parsed)) return parsed.map((item) => asValue(item, depth + 1));
  if (parsed === null || parsed === undefined) return "";
  if (typeof parsed !== "object") return String(parsed);
  return Object.fromEntries(Object.entries(parsed).map(([key, item]) => [key, asValue(item, depth + 1)]));
}

/** Reads a YAML map in which every scalar is a string, so that IDs and dates stay as they were typed. */
export function readYaml(text: string): ParseResult<YamlMap> {
  if (text.length > LIMITS.yamlBytes) return parseError(`the YAML is over ${LIMITS.yamlBytes / 1024} KiB.`);
  const simple = readSimpleYaml(text);
  return simple ? ok(simple) : readFullYaml(text);
}

export function readFullYaml(text: string): ParseResult<YamlMap> {
  const document = nestsTooDeeply(text) ? undefined : unlessTooDeep(() => parseDocument(text, PARSE_OPTIONS));
  if (!document) return parseError(`the YAML nests more than ${LIMITS.yamlDepth} deep.`);
  const error = firstYamlError(document);
  if (error) return syntaxFault(text, error);
  try {
    // The parser counts the anchor too.
    const value = asValue(document.toJS({ maxAliasCount: LIMITS.yamlAliases + 1 }), 0);
    if (value === "") return ok({});
    if (typeof value === "string" || Array.isArray(value)) return parseError("expected `key: value` lines.");
    return ok(value);
  } catch (thrown) {
    const alias = text.split("\n").findIndex((line) => /(?:[:,-]\s|\[)\s?\*/.test(line));
    if ((thrown as Error).message.startsWith("Excessive alias"))
      return parseError(
        `the YAML has more than ${LIMITS.yamlAliases} aliases, once each is written out.`,
        alias + 1 || 1,
      );
    const at = Math.max(alias, 0);
    return faultAtLine(text.split("\n")[at] ?? "", at + 1, (thrown as Error).message);
  }
}

/** The line where a later, non-empty YAML document starts. `readYaml` reads only the first. */
export function lineOfLaterDocument(text: string): number | undefined {
  if (!/^(?:---|\.\.\.)/m.test(text)) return undefined;
  const [, ...later] = parseAllDocuments(text, PARSE_OPTIONS);
  const filled = later.find(({ contents }) => contents && contents.range[1] > contents.range[0]);
  return filled && text.slice(0, filled.range[0]).split("\n").length;
}

/** The line of a key, or of its nearest parent that can be found. */
export function lineOfKey(text: string, keys: readonly PropertyKey[]): number {
  const lines = text.toLowerCase().split("\n");
  let found = 0;
  for (const key of keys) {
    const label = `${String(key).toLowerCase()}:`;
    const at = lines.findIndex((line, index) => index >= found && line.replace(/^[\s-]+/, "").startsWith(label));
    if (at >= 0) found = at;
  }
  return found + 1;
}

/** Whether two YAML texts have the same data and comments, ignoring indentation and quoting. */
export function sameYaml(a: string, b: string): boolean {
  const meaningOf = (text: string): string => JSON.stringify([readYaml(text), text.match(/(?<=^|\s)#.*\S/gm)]);
  return readYaml(a).ok && meaningOf(a) === meaningOf(b);
}
