import { isYes } from "../../../core/model/rules/document.ts";
import { hasRulesFlag } from "../../../core/model/rules/rulebook.ts";
import { ok, type ParseResult, valueOr } from "../../../lib/base/result.ts";
import { oneLine, unique } from "../../../lib/base/text.ts";
import { isKeyMap } from "../../../lib/formats/key-map.ts";
import { readDocument, splitFrontMatter, writeDocument } from "../../../lib/formats/markdown/front-matter.ts";
import { splitList } from "../../../lib/formats/values.ts";
import type { YamlValue } from "../../../lib/formats/yaml/fast-reader.ts";
import type { Tool } from "../../../tools/clients/files/foreign-rules.ts";
import type { TriggerRow } from "./trigger-table.ts";

const GLOB_KEYS = ["paths", "path", "globs", "glob", "applyto", "filematchpattern"];
/** Values of `trigger:` that, in other tools, say how a rule is loaded rather than when it applies. */
const MODES = /^(?:always(?:[_-]?on)?|manual|glob|model[_-]decision)$/i;

/** Quotes the front matter that other tools accept and YAML doesn't: bare globs, and text with a colon or a hash. */
function asStrictYaml(source: string): string {
  const split = valueOr(splitFrontMatter(source));
  if (split?.yaml === undefined) return source;
  const lines = split.yaml.split("\n");
  const strict = lines.map((line, at) => {
    const [, key = "", value = ""] = /^(\w+): *(.*)$/.exec(line.trimEnd()) ?? [];
    const goesOn = /^\s+\S/.test(lines[at + 1] ?? "");
    if (value !== "" && !goesOn && GLOB_KEYS.includes(key.toLowerCase())) {
      const list = value.replace(/ +#.*/, "").replace(/^\[(.*)\]$/, "$1");
      return `${key}: ${JSON.stringify(splitList(list.replace(/["']/g, "")))}`;
    }
    if (/^(?:description|title|name|trigger)$/i.test(key) && /^[^"'|>]/.test(value) && !goesOn)
      return `${key}: ${JSON.stringify(value)}`;
    return line.replace(/^(\s*- +)(\*.*)$/, (_, dash: string, glob: string) => dash + JSON.stringify(glob.trim()));
  });
  return `${"\n".repeat(split.yamlLine - 1)}---\n${strict.join("\n")}---\n${split.body}`;
}

function textOf(value: YamlValue | undefined): string | undefined {
  return (typeof value === "string" && oneLine(value)) || undefined;
}

/** Converts a rule's front matter to ours, and keeps its body. A rule in our format with no table row is unchanged. */
export function convertRule(tool: Tool, source: string, rows: readonly TriggerRow[]): ParseResult<string> {
  const document = readDocument(asStrictYaml(source));
  if (!document.ok) return document;
  const { fields, body } = document.value;
  const { title, trigger, description, always, alwaysapply, inclusion, ...others } = fields;
  const mode = MODES.exec(textOf(trigger) ?? "")?.[0];
  const rowTrigger = unique(rows.map((row) => row.trigger).filter(Boolean)).join("; ") || undefined;
  if (
    tool === "agent" &&
    rows.length === 0 &&
    !mode &&
    alwaysapply === undefined &&
    !("applyto" in fields) &&
    readDocument(source).ok
  )
    return ok(source);

  const paths = unique(
    GLOB_KEYS.flatMap((key) => [fields[key] ?? []].flat()).flatMap((glob) => splitList(textOf(glob) ?? "")),
  );
  const isAlways =
    isYes(always) ||
    (rows.length === 0 && (/^always/i.test(mode ?? "") || isYes(alwaysapply))) ||
    (["claude", "cline", "single"].includes(tool) && paths.length === 0) ||
    (tool === "kiro" && (textOf(inclusion) ?? "always") === "always") ||
    (tool === "copilot" && paths.some((glob) => glob === "**" || glob === "**/*"));
  const when = rowTrigger ?? (mode ? undefined : textOf(trigger)) ?? textOf(description);
  const converted = {
    title: rows[0]?.title || textOf(title),
    trigger: when ?? (paths.length > 0 && !isAlways ? `Working on ${paths.join(", ")}` : undefined),
    description: textOf(description) === when ? undefined : textOf(description),
    always: isAlways || undefined,
    paths,
    inclusion: tool === "kiro" ? undefined : inclusion,
    ...Object.fromEntries(Object.entries(others).filter(([key]) => !GLOB_KEYS.includes(key))),
  } as const;
  const text = writeDocument(converted, body);
  return ok(text.startsWith("---\n---\n") ? body : text);
}

/** Whether a project file enables its rules, with `has_rules: true` or with `rules: true` under `agent:`. */
export function saysHasRules(projectFile: string | undefined): boolean {
  const agent = valueOr(readDocument(projectFile ?? ""))?.fields.agent;
  return hasRulesFlag(projectFile) || (isKeyMap(agent) && isYes(agent.rules));
}
