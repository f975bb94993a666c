import { guardSummary } from "../../core/guards/guard-text.ts";
import {
  type EnforceField,
  type EnforceItem,
  enforceItemsOf,
  readGuards,
  sortByKind,
  valuesByKey,
} from "../../core/guards/read-guards.ts";
import { type GuardSettings, SETTING_KEYS } from "../../core/guards/settings.ts";
import { isYes } from "../../core/model/rules/document.ts";
import { usageError } from "../../lib/base/errors.ts";
import { valueOr } from "../../lib/base/result.ts";
import { unique } from "../../lib/base/text.ts";
import { appendToField, readDocument, replaceInField } from "../../lib/formats/markdown/front-matter.ts";
import { splitList } from "../../lib/formats/values.ts";
import type { WritableFields, WritableValue } from "../../lib/formats/yaml/write-yaml.ts";
import {
  allowsNoExceptions,
  type GuardOptions,
  guardItemsOf,
  requireGuardsFor,
  type TypedGuard,
  takesExceptions,
  takesSamples,
  typedGuardsOf,
  typedSettingsOf,
} from "./typed-guards.ts";

/** The options of `rule edit`. A guard is named by its number, by `KIND:VALUE`, or by `KIND` if that is unique. */
export interface GuardEdits extends GuardOptions {
  guard?: string;
  removeGuard?: string[];
}

/** A guard with its place in the file. One item of `enforce` may hold several, which then share its settings. */
interface WrittenGuard extends TypedGuard {
  item: EnforceItem;
  itemIndex: number;
  field: EnforceField;
  /** The guard's place among its field's values. */
  valueIndex: number;
}

function asWritten(fields: readonly EnforceField[]): WritableFields {
  return Object.fromEntries(fields.map(({ typedKey, value }) => [typedKey, value]));
}

function textsOf(value: WritableValue | undefined): string[] {
  return [value ?? []].flat().map(String);
}

/** The guards in the order of `readGuards`, but not validated, so that an invalid one can be replaced or removed. */
function writtenGuardsOf(text: string): WrittenGuard[] {
  const document = valueOr(readDocument(text));
  const guards = ((document && enforceItemsOf(document)) ?? []).flatMap((item, itemIndex) =>
    item.fields.flatMap((field): WrittenGuard[] => {
      const { kind } = field;
      if (!kind) return [];
      const texts = textsOf(field.value);
      const values = kind.choices ? [splitList(texts.join().toLowerCase())] : texts;
      return values.map((value, valueIndex) => ({ kind: kind.key, value, item, itemIndex, field, valueIndex }));
    }),
  );
  return sortByKind(guards);
}

function listText(guards: readonly WrittenGuard[]): string {
  const lines = guards.map((guard, at) => `\n  ${at + 1}  ${guard.kind}: ${guardSummary(guard)}`);
  return guards.length === 0 ? "This rule has none." : `This rule has:${lines.join("")}`;
}

function indexOfGuard(guards: readonly WrittenGuard[], typed: string): number {
  const [, kind, value] = /^([\w-]+)(?:[:=] ?(.*))?$/s.exec(typed) ?? [];
  const isNamed = (guard: WrittenGuard, at: number): boolean =>
    typed === String(at + 1) ||
    (kind === guard.kind &&
      (value === undefined ||
        (Array.isArray(guard.value)
          ? splitList(value).sort().join() === guard.value.toSorted().join()
          : value === guard.value)));
  const [first, ...others] = guards.flatMap((guard, at) => (isNamed(guard, at) ? [at] : []));
  if (first === undefined) throw usageError(`There is no guard "${typed}". ${listText(guards)}`);
  if (others.length > 0) throw usageError(`"${typed}" names several guards, so give a number. ${listText(guards)}`);
  return first;
}

/** What is left of a guard's `enforce` item without that guard: one item, or none. */
function itemsWithout({ item, field, value, valueIndex }: WrittenGuard): WritableFields[] {
  const values = Array.isArray(value) ? [] : textsOf(field.value).toSpliced(valueIndex, 1);
  if (values.length > 0) return [{ ...asWritten(item.fields), [field.typedKey]: values }];
  const others = item.fields.filter((other) => other !== field);
  return others.some(({ kind }) => kind) ? [asWritten(others)] : [];
}

/** A guard's settings after a change. Samples are added to those that it has, and an empty text clears a list. */
function settingsAfter({ item }: WrittenGuard, guard: TypedGuard, typed: GuardSettings): WritableFields {
  const old = valuesByKey(item);
  const samples = (key: "catches" | "spares"): WritableValue | undefined => {
    const given = typed[key];
    return given ? unique([...(given.includes("") ? [] : textsOf(old[key])), ...given.filter(Boolean)]) : old[key];
  };
  const exceptions = typed.exceptions ?? isYes(String(old.exceptions));
  return {
    in: typed.in?.filter(Boolean) ?? old.in,
    level: typed.level === "error" ? undefined : (typed.level ?? old.level),
    exceptions: (exceptions && takesExceptions(guard)) || undefined,
    ...(takesSamples(guard) && { catches: samples("catches"), spares: samples("spares") }),
  };
}

function withChangedGuard(text: string, old: WrittenGuard, guard: TypedGuard, settings: GuardSettings): string {
  // Unknown keys are kept, so that validation refuses the rule rather than dropping them silently.
  const unknown = old.item.fields.filter(({ key, kind }) => !kind && !SETTING_KEYS.includes(key));
  const item = { [guard.kind]: guard.value, ...settingsAfter(old, guard, settings), ...asWritten(unknown) };
  return replaceInField(text, "enforce", old.itemIndex, [...itemsWithout(old), item]);
}

/** The index of the guard that `--guard` names, or of the rule's only guard if just settings were given. */
function indexToChange(guards: readonly WrittenGuard[], edits: GuardEdits): number | undefined {
  if (edits.guard !== undefined) return indexOfGuard(guards, edits.guard);
  const [setting] = Object.keys(typedSettingsOf(edits));
  if (setting === undefined || typedGuardsOf(edits).length > 0 || guards.length === 0) return undefined;
  if (guards.length === 1) return 0;
  throw usageError(`Say which guard gets "${setting}", with --guard NUMBER. ${listText(guards)}`);
}

function withOneGuardChanged(text: string, old: WrittenGuard, edits: GuardEdits): string {
  const [settings, [replacement, ...more]] = [typedSettingsOf(edits), typedGuardsOf(edits)];
  if (more.length > 0) throw usageError("--guard replaces one guard with one. Add the others with a second command.");
  if (!replacement && Object.keys(settings).length === 0)
    throw usageError("Say what to change in that guard: a setting such as --level warn, or a guard in its place.");
  requireGuardsFor(settings, [replacement ?? old]);
  return withChangedGuard(text, old, replacement ?? old, settings);
}

/** Adds new guards. If the rule already has one of them, the given settings are applied to it. */
function withGuardsAdded(text: string, edits: GuardEdits, isStrict: boolean): string {
  const document = valueOr(readDocument(text));
  const items = guardItemsOf(
    isStrict ? { exceptions: false, ...edits } : edits,
    document && valueOr(readGuards(document)),
  );
  const settings = typedSettingsOf(edits);
  let changed = text;
  for (const typed of Object.keys(settings).length > 0 ? typedGuardsOf(edits) : []) {
    const old = writtenGuardsOf(changed).find(
      ({ kind, value }) => kind === typed.kind && textsOf(typed.value).some((one) => textsOf(value).includes(one)),
    );
    if (old) changed = withChangedGuard(changed, old, old, settings);
  }
  return items.length > 0 ? appendToField(changed, "enforce", items) : changed;
}

/** Removes, changes and adds guards in a rule's text. Only a guard that a flag names is changed or taken away. */
export function withGuardEdits(text: string, edits: GuardEdits): string {
  const guards = writtenGuardsOf(text);
  const isStrict = allowsNoExceptions(
    guards.map((one) => ({ ...one, exceptions: Boolean(settingsAfter(one, one, {}).exceptions) })),
  );
  if (edits.removeGuard) {
    if (indexToChange(guards, edits) !== undefined)
      throw usageError("Removing a guard changes the others' numbers, so change one with a second command.");
    // Remove from the end, so that the remaining indexes stay valid.
    const indexes = unique(edits.removeGuard.map((typed) => indexOfGuard(guards, typed))).sort((a, b) => b - a);
    const without = indexes.reduce((current, at) => {
      const old = writtenGuardsOf(current)[at] as WrittenGuard;
      return replaceInField(current, "enforce", old.itemIndex, itemsWithout(old));
    }, text);
    return withGuardsAdded(without, edits, isStrict);
  }
  const old = guards[indexToChange(guards, edits) ?? -1];
  return old ? withOneGuardChanged(text, old, edits) : withGuardsAdded(text, edits, isStrict);
}
