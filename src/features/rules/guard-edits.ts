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
  type GuardOptions,
  guardItemsOf,
  requireGuardsFor,
  type TypedGuard,
  takesExceptions,
  takesSamples,
  typedGuardsOf,
  typedSettingsOf,
} from "./typed-guards.ts";

/** The options of `rule edit`. A guard is named by its number, by `KIND:VALUE`, or by a kind that it alone has. */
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

/** In the order of `readGuards`, but unchecked, so that an invalid guard can be replaced or removed. */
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

/** The items that stand in place of a guard's own, once the guard is taken out of it. */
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
  // A key that is no setting and no kind stays, so that the rule is refused for it and nothing is dropped in silence.
  const unknown = old.item.fields.filter(({ key, kind }) => !kind && !SETTING_KEYS.includes(key));
  const item = { [guard.kind]: guard.value, ...settingsAfter(old, guard, settings), ...asWritten(unknown) };
  return replaceInField(text, "enforce", old.itemIndex, [...itemsWithout(old), item]);
}

/** The number of the guard that `--guard` names, or that settings without a guard can only mean. */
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

/** Adds the guards that are new. One that the rule already has gets the settings that were typed beside it. */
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
  // A rule that has so far taken no exception gets no guard that does, unless that is asked for.
  const excusable = guards.filter(takesExceptions);
  const isStrict = excusable.length > 0 && !excusable.some((guard) => settingsAfter(guard, guard, {}).exceptions);
  if (edits.removeGuard) {
    if (indexToChange(guards, edits) !== undefined)
      throw usageError("Removing a guard changes the others' numbers, so change one with a second command.");
    // From the last, so that each number still means the guard that it did.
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
