import * as z from "zod/mini";
import { ok, type ParseResult, parseError } from "../../../lib/base/result.ts";
import { slugOf, unique } from "../../../lib/base/text.ts";
import { listField, readFields, textField } from "../../../lib/formats/markdown/fields.ts";
import { lineOfField, readDocument, writeDocument } from "../../../lib/formats/markdown/front-matter.ts";
import { isDay, isId } from "../../../lib/formats/values.ts";
import type { YamlMap } from "../../../lib/formats/yaml/fast-reader.ts";
import { normalizeId, packOfId } from "../packs/names.ts";
import { hideSecrets, type StoredSecret } from "../stored-secrets.ts";
import { idOfPath } from "./id.ts";

export const RELATIONS = ["promotes", "supersedes", "withdraws", "recurs", "redacts", "corrects"] as const;
export type Relation = (typeof RELATIONS)[number];

/** An entry without its body. */
export interface EntrySummary {
  id: string;
  date: string;
  title: string;
  rule: string | undefined;
  paths: string[];
  tags: string[];
  relations: Partial<Record<Relation, string[]>>;
  /** The entry's fields: all other keys of its front matter. */
  extra: YamlMap;
  /** The secrets in the entry's file, if any. */
  secrets?: StoredSecret[];
}

export interface Entry extends EntrySummary {
  body: string;
}

const idList = z.pipe(
  listField,
  z.transform((items: string[]) => unique(items.map(normalizeId))),
);
const ids = idList.check(z.refine((items) => items.every(isId), { error: "must list IDs, such as [INC-7K3QXM]" }));
const idsHereOrInPacks = idList.check(
  z.refine((items) => items.every((id) => isId(id) || packOfId(id)), { error: "must list IDs, such as [INC-7K3QXM]" }),
);

const schema = z.object({
  id: textField.check(z.refine(isId, { error: "must look like INC-7K3QXM" })),
  date: textField.check(
    z.refine((text) => isDay(text.replace(/[T ]\d\d:\d\d.*$/, "")), { error: "must be a day, written as 2026-12-25" }),
  ),
  title: textField.check(z.refine((text) => text !== "", { error: "is empty" })),
  rule: z.optional(textField),
  paths: listField,
  tags: listField,
  promotes: ids,
  supersedes: ids,
  withdraws: ids,
  recurs: idsHereOrInPacks,
  redacts: ids,
});

const ALIASES = {
  rules: "rule",
  path: "paths",
  tag: "tags",
  promote: "promotes",
  supersede: "supersedes",
  supercedes: "supersedes",
  withdraw: "withdraws",
  recur: "recurs",
  redact: "redacts",
};

/** Whether a key of the front matter is one of ours, or a slip for one, and so can't be a field. */
export function isOwnKey(key: string): boolean {
  return [...Object.keys(schema.shape), ...Object.keys(ALIASES), ...RELATIONS].includes(key.toLowerCase());
}

/** Parses an entry, with its secrets hidden. `path` is relative to the ledger folder. */
export function readEntry(path: string, text: string): ParseResult<Entry> {
  const entry = readEntryAsWritten(path, text);
  return entry.ok ? ok(hideSecrets(entry.value, text)) : entry;
}

/** Parses an entry without hiding secrets, for code that writes it back or compares it with its source. */
export function readEntryAsWritten(path: string, text: string): ParseResult<Entry> {
  const document = readDocument(text);
  if (!document.ok) return document;
  if (document.value.yaml === undefined) {
    return parseError("it has no front matter. An entry starts with `---`, then id, date and title, then `---`.");
  }
  const fields = readFields(document.value, schema, { aliases: ALIASES, prose: ["title", "rule"] });
  if (!fields.ok) return fields;
  const { date, title, rule = "", paths, tags } = fields.value;
  const id = fields.value.id.toUpperCase();
  if (idOfPath(path) !== id) {
    const cause = path.includes("/")
      ? `its id is ${id}, so it must be named ${id}.md or ${id}-<slug>.md.`
      : `it belongs in a subfolder of the ledger, such as ${date.slice(0, 7)}/.`;
    return parseError(cause, lineOfField(document.value, ["id"]));
  }
  // In an entry from 0.2.0, "corrects" may be a field that holds any text.
  const corrects = ids.safeParse(document.value.fields.corrects).data ?? [];
  const named = { ...fields.value, corrects: corrects.filter((one) => one !== id) };
  const relations: Entry["relations"] = {};
  for (const relation of RELATIONS) {
    const targets = named[relation];
    if (targets.includes(id)) return parseError(`"${relation}" names itself.`, lineOfField(document.value, [relation]));
    if (targets.length > 0) relations[relation] = targets;
  }
  const unknown = Object.entries(document.value.fields).filter(
    ([key]) => !Object.hasOwn(schema.shape, key) && !Object.hasOwn(relations, key),
  );
  return ok({
    id,
    date: date.slice(0, 10),
    title,
    rule: /^(?:null|~)?$/.test(rule) ? undefined : rule,
    paths,
    tags,
    relations,
    extra: Object.fromEntries(unknown),
    body: document.value.body.replace(/^\n+/, "").trimEnd(),
  });
}

export function writeEntry({ id, date, title, rule, paths, tags, relations, extra, body }: Entry): string {
  return writeDocument({ id, date, title, rule, paths, tags, ...relations, ...extra }, body);
}

/** Where a new entry goes, relative to the ledger folder. Monthly folders keep git's trees small. */
export function entryPath({ id, date, title }: EntrySummary): string {
  const slug = slugOf(title);
  return `${date.slice(0, 7)}/${id}${slug === "" ? "" : `-${slug}`}.md`;
}
