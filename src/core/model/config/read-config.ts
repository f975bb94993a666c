import { cannotVerify } from "../../../lib/base/errors.ts";
import { ok, type ParseResult, parseError } from "../../../lib/base/result.ts";
import { closestWord } from "../../../lib/base/spelling.ts";
import { unixText } from "../../../lib/base/text.ts";
import { splitList } from "../../../lib/formats/values.ts";
import type { YamlMap, YamlValue } from "../../../lib/formats/yaml/fast-reader.ts";
import { lineOfKey, readYaml } from "../../../lib/formats/yaml/yaml.ts";
import { CONFIG_FORMAT, CONFIG_PATH, DEFAULT_POLICY } from "./policy.ts";
import { configSchema, type Policy } from "./schema.ts";

/** The policy as a flat map, with dotted keys such as `ledger.dir`. */
export function settingsOf(policy: Policy): Map<string, string | string[]> {
  const tests = policy.tests.map((entry) => JSON.stringify(entry));
  return new Map(
    Object.entries({ ...policy, tests }).flatMap(([key, value]): [string, string | string[]][] =>
      typeof value === "string" || Array.isArray(value)
        ? [[key, value]]
        : Object.entries<string | string[] | boolean>(value).map(([inner, item]) => [
            `${key}.${inner}`,
            Array.isArray(item) ? item : String(item),
          ]),
    ),
  );
}

const DEFAULTS = settingsOf(DEFAULT_POLICY);

/** A key with no value counts as absent, and one string may stand for a list. */
function normalizeSettings(map: YamlMap, parent = ""): YamlMap {
  const pairs = Object.entries(map).flatMap(([key, value]): [string, YamlValue][] => {
    const name = parent + key;
    if (value === "" && (DEFAULTS.has(name) || Object.hasOwn(DEFAULT_POLICY, name))) return [];
    if (name === "tests") return [[key, Array.isArray(value) ? value.map(normalizeTestCommand) : value]];
    // YAML also writes "True" and "TRUE".
    if (name === "agents.mayDecide" && typeof value === "string") return [[key, value.toLowerCase()]];
    // A pattern may hold commas.
    if (name === "merges.exemptSubjects" && typeof value === "string") return [[key, [value]]];
    if (typeof value === "string") return [[key, Array.isArray(DEFAULTS.get(name)) ? splitList(value) : value]];
    return [[key, Array.isArray(value) ? value : normalizeSettings(value, `${name}.`)]];
  });
  return Object.fromEntries(pairs);
}

function normalizeTestCommand(item: YamlValue): YamlValue {
  if (typeof item === "string" || Array.isArray(item)) return item;
  const given = Object.fromEntries(Object.entries(item).filter(([, value]) => value !== ""));
  return typeof given.files === "string" ? { ...given, files: [given.files] } : given;
}

function unknownKeyMessage(path: string[]): string {
  if (path[0] === "tests") return `unknown key "${path.join(".")}". The keys are: runner, run, in, files, report.`;
  const [section, inner] = path.join(".").split(".");
  if (path.length === 1 && DEFAULTS.has(path.join()))
    return `"${path.join()}" must be written on two lines: "${section}:", and "${inner}:" indented below it.`;
  const known = ["format", ...Object.keys(DEFAULT_POLICY), ...DEFAULTS.keys()];
  const lastOf = (name: string): string => name.split(".").at(-1) ?? name;
  const nearLast = closestWord(path.at(-1) ?? "", known.map(lastOf));
  const meant = closestWord(path.join("."), known) ?? known.find((name) => lastOf(name) === nearLast);
  const help = meant ? `Did you mean "${meant}"?` : `The keys are: format, ${[...DEFAULTS.keys()].join(", ")}.`;
  return `unknown key "${path.join(".")}". ${help}`;
}

function normalizePath(path: string): string {
  return path
    .split("/")
    .filter((part) => part !== "" && part !== ".")
    .join("/");
}

/** Parses the config. Throws if its format is newer than ours, since guessing could pass what it forbids. */
export function readConfig(source: string): ParseResult<Policy> {
  const text = unixText(source);
  const yaml = readYaml(text);
  if (!yaml.ok) return yaml;
  if (Number(yaml.value.format) > CONFIG_FORMAT) {
    throw cannotVerify(
      `${CONFIG_PATH} has format ${yaml.value.format}, and this release reads format ${CONFIG_FORMAT}. Upgrade Ledgerline.`,
    );
  }
  const parsed = configSchema.safeParse(normalizeSettings(yaml.value));
  if (!parsed.success) {
    const issue = parsed.error.issues[0];
    const path = (issue?.path ?? []).filter((part) => typeof part === "string");
    if (issue?.code !== "unrecognized_keys") {
      return parseError(`"${path.join(".")}" ${issue?.message}.`, lineOfKey(text, path));
    }
    const keyPath = [...path, issue.keys[0] ?? ""];
    return parseError(unknownKeyMessage(keyPath), lineOfKey(text, keyPath));
  }
  const { format: _format, ...config } = parsed.data;
  const ledger = { ...DEFAULT_POLICY.ledger, ...config.ledger };
  const kernel = { ...DEFAULT_POLICY.kernel, ...config.kernel };
  return ok({
    ...DEFAULT_POLICY,
    ...config,
    ledger: { ...ledger, dir: normalizePath(ledger.dir), prefix: ledger.prefix.toUpperCase() },
    merges: { ...DEFAULT_POLICY.merges, ...config.merges },
    agents: { mayDecide: config.agents?.mayDecide === "true" },
    tests: (config.tests ?? []).map((entry) => ({
      ...entry,
      in: normalizePath(entry.in ?? ""),
      files: (entry.files ?? []).map(normalizePath),
    })),
    kernel: {
      files: kernel.files.map(normalizePath),
      rfcs: normalizePath(kernel.rfcs),
      version: normalizePath(kernel.version),
    },
  });
}
