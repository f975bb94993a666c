export type YamlValue = string | YamlValue[] | YamlMap;
export interface YamlMap {
  [key: string]: YamlValue;
}

/** "failsafe" reads every scalar as a string. Pretty errors are off, since each would rescan the whole text. */
export const PARSE_OPTIONS = { schema: "failsafe", logLevel: "silent", prettyErrors: false } as const;

const PAIR = /^([A-Za-z][\w-]{0,80}):(?: +(.*))?$/;
const QUOTED = /^"([^"\\]*)"$|^'([^']*(?:''[^']*)*)'$/;
const PLAIN = /^[^\s\-?:,[\]{}#&*!|>'"%@`][^#]*$/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they need the full parser
const UNUSUAL = /[\u0000-\u0009\u000b-\u001f\u007f-\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]/;

function scalar(text: string): string | undefined {
  const quoted = QUOTED.exec(text);
  if (quoted) return quoted[1] ?? quoted[2]?.replaceAll("''", "'");
  return PLAIN.test(text) && !text.includes(": ") && !text.endsWith(":") ? text : undefined;
}

function value(text: string): YamlValue | undefined {
  if (!text.startsWith("[")) return scalar(text);
  if (!text.endsWith("]")) return undefined;
  const inside = text.slice(1, -1).trim();
  if (/[[\]{}]/.test(inside)) return undefined;
  const items = inside === "" ? [] : inside.split(",").map((item) => scalar(item.trim()));
  return items.every((item) => item !== undefined) ? items : undefined;
}

/**
 * Reads the plain YAML that nearly every entry and config uses, and returns undefined for anything else. This saves
 * hooks from loading the full parser, and is many times faster on a large ledger.
 */
export function readSimpleYaml(text: string): YamlMap | undefined {
  if (UNUSUAL.test(text)) return undefined;
  const top: YamlMap = {};
  // The last top-level key, if it can take nested lines. `start` is the indent, and any dash, that they must share.
  let open: { key: string; start?: string; map: YamlMap; list: YamlValue[] } | undefined;
  for (const line of text.split("\n")) {
    const content = line.trim();
    if (content === "" || content.startsWith("#")) continue;
    const start = /^ *(?:- )?/.exec(line)?.[0] ?? "";
    const rest = line.slice(start.length).trimEnd();
    const [, key, written = ""] = PAIR.exec(rest) ?? [];
    const parsed = key === undefined ? scalar(rest) : written === "" ? "" : value(written);
    if (parsed === undefined || (key === undefined && !start.endsWith("- "))) return undefined;
    if (start === "") {
      if (key === undefined || key in top) return undefined;
      top[key] = parsed;
      open = written === "" ? { key, map: {}, list: [] } : undefined;
      continue;
    }
    if (!open || (open.start ?? start) !== start || (key !== undefined && key in open.map)) return undefined;
    open.start = start;
    if (start.endsWith("- ")) open.list.push(key === undefined ? parsed : { [key]: parsed });
    else open.map[key ?? ""] = parsed;
    top[open.key] = start.endsWith("- ") ? open.list : open.map;
  }
  return top;
}
