import { ok, type ParseResult, parseError } from "../../lib/base/result.ts";
import { didYouMean } from "../../lib/base/spelling.ts";
import { lineOfField, type ParsedDocument } from "../../lib/formats/markdown/front-matter.ts";
import type { YamlValue } from "../../lib/formats/yaml/fast-reader.ts";
import { type AnyGuardKind, GUARD_KEYS, type Guard, kindNamed } from "./registry.ts";
import { type GuardSettings, SETTING_KEYS, settingsSchema } from "./settings.ts";

/** One key of an item under `enforce`: a kind of guard, a setting, or a mistake. */
export interface EnforceField {
  /** In lower case, with hyphens. */
  key: string;
  /** As the file spells it, such as `Forbid_Text`. */
  typedKey: string;
  value: YamlValue;
  kind: AnyGuardKind | undefined;
}

/** One item under `enforce`, unchecked. The guards of an item share its settings. */
export interface EnforceItem {
  isMapping: boolean;
  fields: EnforceField[];
}

function itemOf(item: YamlValue): EnforceItem {
  if (typeof item === "string" || Array.isArray(item)) return { isMapping: false, fields: [] };
  const fields = Object.entries(item).map(([typedKey, value]) => {
    const key = typedKey.toLowerCase().replaceAll("_", "-");
    return { key, typedKey, value, kind: kindNamed(key) };
  });
  return { isMapping: true, fields };
}

/** The only reader of the `enforce` key. Undefined where the document has none. */
export function enforceItemsOf({ fields: { enforce } }: ParsedDocument): EnforceItem[] | undefined {
  return enforce === undefined || enforce === "" ? undefined : [enforce].flat().map(itemOf);
}

export function valuesByKey({ fields }: EnforceItem): Record<string, YamlValue> {
  return Object.fromEntries(fields.map(({ key, value }) => [key, value]));
}

/** A rule's guards are numbered by kind, and within a kind as they are written. */
export function sortByKind<One extends Pick<Guard, "kind">>(guards: readonly One[]): One[] {
  return guards.toSorted((a, b) => GUARD_KEYS.indexOf(a.kind) - GUARD_KEYS.indexOf(b.kind));
}

function unknownKeyCause(key: string): string {
  const known = `${GUARD_KEYS.slice(0, -1).join(", ")} and ${GUARD_KEYS.at(-1)}`;
  return `"enforce" has no "${key}". It takes ${known}.${didYouMean(key, [...GUARD_KEYS, ...SETTING_KEYS])}`;
}

/** A setting that its kind can't take, or that means nothing for any kind of its item and would be ignored. */
function uselessSetting({ fields }: EnforceItem, settings: GuardSettings): { key: string; cause: string } | undefined {
  const kinds = fields.flatMap(({ kind }) => kind ?? []);
  const isGiven = (wanted: string): boolean => fields.some(({ key }) => key === wanted);
  const useless = (key: string, why: string): { key: string; cause: string } => ({
    key,
    cause: `"${key}" means nothing beside "${kinds[0]?.key}": ${why}. Take it out.`,
  });
  const sample = ["catches", "spares"].find(isGiven);
  if (sample && !kinds.some(({ refuses }) => refuses))
    return useless(sample, "only a pattern can be tried on a sample");
  const [own] = kinds.flatMap(({ checkSettings }) => checkSettings?.(settings) ?? []);
  if (own) return own;
  if (isGiven("in") && kinds.every(({ judgeCommand }) => judgeCommand))
    return useless("in", "a command is refused wherever it runs");
  if (settings.exceptions && !kinds.some(({ judge }) => judge))
    return useless("exceptions", "only a file or a line can be excused");
  return undefined;
}

function readItem(item: EnforceItem, document: ParsedDocument): ParseResult<Guard[]> {
  const failure = (cause: string, key: PropertyKey = ""): ParseResult<never> =>
    parseError(cause, lineOfField(document, ["enforce", key]));
  const settings = settingsSchema.safeParse(valuesByKey(item));
  if (!settings.success) return failure(settings.error.issues[0]?.message ?? "", settings.error.issues[0]?.path[0]);
  const [first] = item.fields;
  const guardFields = item.fields.filter(({ key }) => !SETTING_KEYS.includes(key));
  if (first && guardFields.length === 0)
    return failure(
      `"${first.key}" belongs to a guard, so it takes no dash of its own. Indent it under one.`,
      first.typedKey,
    );
  const globs = settings.data.in?.length ? settings.data.in : undefined;
  const guards: Guard[] = [];
  for (const { key, typedKey, value, kind } of guardFields) {
    const values = kind?.schema.safeParse(value);
    if (!values?.success) return failure(values?.error.issues[0]?.message ?? unknownKeyCause(key), typedKey);
    guards.push(...values.data.map((one) => ({ kind: key, value: one, ...settings.data, in: globs }) as Guard));
  }
  const useless = uselessSetting(item, settings.data);
  return useless ? failure(useless.cause, useless.key) : ok(guards);
}

/** A document's guards, checked. Undefined where it has no `enforce`. */
export function readGuards(document: ParsedDocument): ParseResult<Guard[] | undefined> {
  const items = enforceItemsOf(document);
  if (!items) return ok(undefined);
  if (!items.every(({ isMapping }) => isMapping))
    return parseError('"enforce" lists items such as `- forbid: [edit]`.', lineOfField(document, ["enforce"]));
  const guards: Guard[] = [];
  for (const item of items) {
    const read = readItem(item, document);
    if (!read.ok) return read;
    guards.push(...read.value);
  }
  return ok(sortByKind(guards));
}
