import { usageError } from "../../../lib/base/errors.ts";
import { addTo, oneLine } from "../../../lib/base/text.ts";
import type { YamlMap, YamlValue } from "../../../lib/formats/yaml/fast-reader.ts";
import { isOwnKey } from "./entry.ts";

/** Splits what `--field` was given. The value may be empty, and may hold more "=". */
export function splitField(typed: string): [key: string, value: string] {
  const [, key, value = ""] = /^\s*(\p{L}[\p{L}\p{N}_. -]*)=(.*)$/su.exec(oneLine(typed)) ?? [];
  if (key === undefined) throw usageError(`--field takes KEY=VALUE, as in severity=high, not "${typed}".`);
  return [key.trimEnd(), value.trimStart()];
}

/** The fields that `add --field` keeps. A key that is given twice holds a list. */
export function fieldsFrom(typed: readonly string[], { mayBeEmpty }: { mayBeEmpty: boolean }): YamlMap {
  const values = new Map<string, string[]>();
  for (const [key, value] of typed.map(splitField)) {
    if (isOwnKey(key))
      throw usageError(`"${key}" is a key of every entry, and no field. Use its own flag, or another name.`);
    if (value === "" && !mayBeEmpty)
      throw usageError(`The field "${key}" has no value. Only --corrects takes a field away.`);
    addTo(values, key, value);
  }
  return Object.fromEntries([...values].map(([key, texts]) => [key, texts.length > 1 ? texts : (texts[0] ?? "")]));
}

export function textsOf(value: YamlValue | undefined): string[] {
  return [value ?? []].flat().map((item) => (typeof item === "string" ? item : JSON.stringify(item)));
}

/** An entry's fields as a reader sees them. */
export function fieldTexts(extra: YamlMap): [key: string, text: string][] {
  return Object.entries(extra).map(([key, value]) => [key, textsOf(value).join(", ")]);
}

/** Whether each wanted key has one of the values wanted for it, ignoring case. An empty value asks for any. */
export function hasFields(extra: YamlMap, wanted: readonly (readonly [string, string])[]): boolean {
  const isSame = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();
  const has = ([key, value]: readonly [string, string]): boolean =>
    Object.entries(extra).some(
      ([own, held]) => isSame(own, key) && textsOf(held).some((text) => value === "" || isSame(text, value)),
    );
  return wanted.every(([key]) => wanted.some((one) => isSame(one[0], key) && has(one)));
}
