export type YamlValue = string | YamlValue[] | YamlMap;
export interface YamlMap {
  [key: string]: YamlValue;
}

/** "failsafe" reads every scalar as a string. Pretty errors are off, since each would rescan the whole text. */
export const PARSE_OPTIONS = { schema: "failsafe", logLevel: "silent", prettyErrors: false } as const;

const PAIR = /^([A-Za-z][\w-]{0,80}):(?: +(.*))?$/;
const SINGLE_QUOTED = /'[^']*(?:''[^']*)*'/.source;
/** With only those escapes that JSON has too. */
const DOUBLE_QUOTED = /"[^"\\]*(?:\\["\\nt][^"\\]*)*"/.source;
const QUOTED = new RegExp(`^(?:${SINGLE_QUOTED}|${DOUBLE_QUOTED})$`);
const PLAIN = /^[^\s\-?:,[\]{}#&*!|>'"%@`][^#]*$/;
const LISTED = new RegExp(` *(?:${SINGLE_QUOTED}|${DOUBLE_QUOTED}) *(?=,|$)|[^,[\\]{}]+`, "g");
// biome-ignore lint/suspicious/noControlCharactersInRegex: they need the full parser
const UNUSUAL = /[\u0000-\u0009\u000b-\u001f\u007f-\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]/;

/** A guard's list of samples is four deep. */
const MOST_DEPTH = 6;

function scalar(text: string): string | undefined {
  if (QUOTED.test(text)) return text.startsWith('"') ? JSON.parse(text) : text.slice(1, -1).replaceAll("''", "'");
  return PLAIN.test(text) && !text.includes(": ") && !text.endsWith(":") ? text : undefined;
}

function scalarOrList(text: string): YamlValue | undefined {
  if (!text.startsWith("[")) return scalar(text);
  const inside = text.slice(1, -1).trim();
  const written = inside.match(LISTED) ?? [];
  if (!text.endsWith("]") || written.join(",") !== inside) return undefined;
  const items = written.map((item) => scalar(item.trim()));
  return items.every((item) => item !== undefined) ? items : undefined;
}

/** A value that is whole on its line, where a comment may follow it. */
function lineValue(text: string): YamlValue | undefined {
  const whole = scalarOrList(text);
  return whole === undefined && text.includes(" #") ? scalarOrList(text.slice(0, text.indexOf(" #")).trimEnd()) : whole;
}

interface Line {
  indent: number;
  text: string;
}

/** The unread lines are kept last first. Each reader takes those of its own indent, and leaves the rest. */
function takeMap(unread: Line[], indent: number, depth: number): YamlMap | undefined {
  const map: YamlMap = {};
  for (let line = unread.at(-1); line?.indent === indent; line = unread.at(-1)) {
    const [, key, written = ""] = PAIR.exec(line.text) ?? [];
    if (key === undefined || key in map) return undefined;
    unread.pop();
    const value = written === "" || written.startsWith("#") ? takeBelow(unread, indent, depth + 1) : lineValue(written);
    if (value === undefined) return undefined;
    map[key] = value;
  }
  return map;
}

function takeList(unread: Line[], indent: number, depth: number): YamlValue[] | undefined {
  const list: YamlValue[] = [];
  for (let line = unread.at(-1); line?.indent === indent && line.text.startsWith("- "); line = unread.at(-1)) {
    const text = line.text.slice(2);
    const opensMap = PAIR.test(text);
    unread.pop();
    if (opensMap) unread.push({ indent: indent + 2, text });
    const item = opensMap ? takeMap(unread, indent + 2, depth + 1) : lineValue(text);
    if (item === undefined) return undefined;
    list.push(item);
  }
  return list;
}

/** The value of a key that has none on its own line. A list may stand at the key's own indent. */
function takeBelow(unread: Line[], indent: number, depth: number): YamlValue | undefined {
  const next = unread.at(-1);
  if (depth > MOST_DEPTH) return undefined;
  if (next && next.indent >= indent && next.text.startsWith("- ")) return takeList(unread, next.indent, depth);
  return next && next.indent > indent ? takeMap(unread, next.indent, depth) : "";
}

/**
 * Reads the plain YAML that nearly every entry, rule and config uses, and returns undefined for anything else. Loading
 * the full parser costs a hook as much as starting Node, and it is many times slower on a large ledger.
 */
export function readSimpleYaml(source: string): YamlMap | undefined {
  if (UNUSUAL.test(source)) return undefined;
  const unread: Line[] = [];
  for (const line of source.split("\n").reverse()) {
    const text = line.trim();
    if (text !== "" && !text.startsWith("#")) unread.push({ indent: line.length - line.trimStart().length, text });
  }
  const top = takeMap(unread, 0, 1);
  return unread.length === 0 ? top : undefined;
}
