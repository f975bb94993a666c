import * as z from "zod/mini";
import { ok, type ParseResult, parseError } from "../../base/result.ts";
import { oneLine } from "../../base/text.ts";
import { splitList } from "../values.ts";
import type { YamlMap } from "../yaml/fast-reader.ts";
import { fieldCutByHash, lineOfField, type ParsedDocument } from "./front-matter.ts";

export const textField = z.pipe(
  z.string({ error: ({ input }) => (input === undefined ? "is missing" : "must be text, in quotes if need be") }),
  z.transform(oneLine),
);

/** A list, or one string that stands for a list. */
export const listField = z.pipe(
  z.optional(z.union([z.string(), z.array(z.string())], { error: 'must be a list, such as ["a", "b"]' })),
  z.transform((value): string[] =>
    typeof value === "string" ? splitList(value) : (value ?? []).map((item) => item.trim()).filter(Boolean),
  ),
);

interface FieldOptions {
  /** Alternative spellings of keys, so that a common typo doesn't lose the value. */
  aliases: Record<string, string>;
  /** Keys that hold a sentence, which " #" must not cut short. */
  prose: readonly string[];
}

export function readFields<T>(
  document: ParsedDocument,
  schema: z.ZodMiniType<T>,
  options: FieldOptions,
): ParseResult<T> {
  const cut = fieldCutByHash(document, options.prose);
  if (cut) {
    const cause = `YAML drops everything after " #" in "${cut}". Put the value in double quotes.`;
    return parseError(cause, lineOfField(document, [cut]));
  }
  const fields: YamlMap = { ...document.fields };
  for (const [alias, key] of Object.entries(options.aliases)) {
    const value = fields[alias];
    if (value !== undefined) fields[key] ??= value;
  }
  const parsed = schema.safeParse(fields);
  if (parsed.success) return ok(parsed.data);
  const { path = [], message = "" } = parsed.error.issues[0] ?? {};
  const key = path.filter((part) => typeof part === "string").join(".");
  return parseError(`"${key}" ${message}.`, lineOfField(document, path));
}
