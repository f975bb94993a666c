import * as z from "zod/mini";
import { ok, type ParseResult, parseError } from "../../lib/base/result.ts";
import { didYouMean } from "../../lib/base/spelling.ts";
import { lineOfField, type ParsedDocument } from "../../lib/formats/markdown/front-matter.ts";
import type { FileAct, GuardKind } from "./guard-kind.ts";
import { forbid } from "./kinds/forbid.ts";
import { forbidCommand } from "./kinds/forbid-command.ts";
import { forbidMatch } from "./kinds/forbid-match.ts";
import { forbidText } from "./kinds/forbid-text.ts";
import { requireText } from "./kinds/require-text.ts";
import { verify } from "./kinds/verify.ts";
import { type GuardSettings, SETTING_KEYS, settingsSchema } from "./settings.ts";

/** A rule's guards are served and judged in this order. */
export const GUARD_KINDS = [forbid, forbidText, forbidMatch, requireText, verify, forbidCommand] as const;

type GuardOf<Kind> = Kind extends GuardKind<infer Key, infer Value> ? { kind: Key; value: Value } : never;

/** One item under a rule's `enforce`. */
export type Guard = GuardOf<(typeof GUARD_KINDS)[number]> & GuardSettings;

export const GUARD_KEYS: readonly string[] = GUARD_KINDS.map(({ key }) => key);

export function kindOfGuard({ kind }: Pick<Guard, "kind">): GuardKind<Guard["kind"], Guard["value"]> {
  return GUARD_KINDS[GUARD_KEYS.indexOf(kind)] as GuardKind<Guard["kind"], Guard["value"]>;
}

/** A rule's guards by kind, as `rule list --format json` prints them. */
export interface Enforcement {
  forbid: FileAct[];
  forbidText: string[];
  forbidMatch: string[];
  requireText: string[];
  verify: string[];
  forbidCommand: string[];
}

export function summarizeGuards(guards: readonly Guard[]): Enforcement {
  return {
    forbid: guards.flatMap((guard) => (guard.kind === "forbid" ? guard.value : [])),
    forbidText: guards.flatMap((guard) => (guard.kind === "forbid-text" ? guard.value : [])),
    forbidMatch: guards.flatMap((guard) => (guard.kind === "forbid-match" ? guard.value : [])),
    requireText: guards.flatMap((guard) => (guard.kind === "require-text" ? guard.value : [])),
    verify: guards.flatMap((guard) => (guard.kind === "verify" ? guard.value : [])),
    forbidCommand: guards.flatMap((guard) => (guard.kind === "forbid-command" ? guard.value : [])),
  };
}

const itemsSchema = z.array(z.record(z.string(), z.unknown()));

function unknownKeyCause(key: string): string {
  const known = `${GUARD_KEYS.slice(0, -1).join(", ")} and ${GUARD_KEYS.at(-1)}`;
  return `"enforce" has no "${key}". It takes ${known}.${didYouMean(key, [...GUARD_KEYS, ...SETTING_KEYS])}`;
}

/** Undefined where the document has no `enforce`. */
export function readGuards(document: ParsedDocument): ParseResult<Guard[] | undefined> {
  const given = document.fields.enforce;
  if (given === undefined || given === "") return ok(undefined);
  const items = itemsSchema.safeParse([given].flat());
  if (!items.success)
    return parseError('"enforce" lists items such as `- forbid: [edit]`.', lineOfField(document, ["enforce"]));
  const guards: Guard[] = [];
  for (const item of items.data) {
    const pairs = Object.entries(item).map(([typed, value]) => ({
      typed,
      key: typed.toLowerCase().replace("_", "-"),
      value,
    }));
    const kinds = pairs.filter(({ key }) => !SETTING_KEYS.includes(key));
    const settings = settingsSchema.safeParse(Object.fromEntries(pairs.map(({ key, value }) => [key, value])));
    const failure = (cause: string, key: PropertyKey = ""): ParseResult<never> =>
      parseError(cause, lineOfField(document, ["enforce", key]));
    if (!settings.success) return failure(settings.error.issues[0]?.message ?? "", settings.error.issues[0]?.path[0]);
    if (kinds.length === 0 && pairs[0])
      return failure(
        `"${pairs[0].key}" belongs to a guard, so it takes no dash of its own. Indent it under one.`,
        pairs[0].typed,
      );
    for (const { typed, key, value } of kinds) {
      const values = GUARD_KINDS.find((kind) => kind.key === key)?.schema.safeParse(value);
      if (!values?.success) return failure(values?.error.issues[0]?.message ?? unknownKeyCause(key), typed);
      const scope = settings.data.in?.length ? settings.data.in : undefined;
      guards.push(...values.data.map((one) => ({ kind: key, value: one, ...settings.data, in: scope }) as Guard));
    }
  }
  return ok(guards.sort((a, b) => GUARD_KEYS.indexOf(a.kind) - GUARD_KEYS.indexOf(b.kind)));
}
