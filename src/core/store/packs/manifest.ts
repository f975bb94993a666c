import * as z from "zod/mini";
import { ok, type ParseResult, parseError } from "../../../lib/base/result.ts";
import { byText, unixText } from "../../../lib/base/text.ts";
import { essenceOfDocument } from "../../../lib/formats/equivalence/documents.ts";
import { tidyJson } from "../../../lib/formats/tidy-json.ts";
import { checksum } from "../../../lib/system/checksum.ts";
import type { Texts } from "../../model/rules/rulebook.ts";

export const MANIFEST_NAME = "pack.json";
export const PACK_FORMAT = 1;

const schema = z.object({
  format: z.number(),
  /** The address, without a password. A relative folder is relative to the top of the repository. */
  source: z.string(),
  /** The branch, tag or commit to follow. Without one, the source's default branch. */
  ref: z.optional(z.string()),
  commit: z.string().check(z.regex(/^[\da-f]{40,64}$/)),
  /** The source's folder whose rules are taken, in place of its workspace's. */
  project: z.optional(z.string()),
  /** The rules that were asked for by name. Without any, all are taken. */
  rules: z.optional(z.array(z.string())),
  /** Each file's `checksumsOf`, by its path in the pack's folder. */
  files: z.record(z.string(), z.string()),
});

export type PackManifest = z.infer<typeof schema>;

/** Throws nothing: a gate must be able to judge the change that repairs a damaged file. */
export function readManifest(text: string): ParseResult<PackManifest> {
  try {
    const data: unknown = JSON.parse(unixText(text));
    const { format } = z.object({ format: z.number() }).parse(data);
    return format > PACK_FORMAT
      ? parseError(`has format ${format}, and this release reads format ${PACK_FORMAT}. Upgrade Ledgerline`)
      : ok(schema.parse(data));
  } catch {
    return parseError("is damaged or in conflict");
  }
}

export function manifestText(manifest: PackManifest): string {
  const files = Object.fromEntries(Object.entries(manifest.files).sort(([a], [b]) => byText(a, b)));
  return tidyJson(JSON.parse(JSON.stringify(schema.parse({ ...manifest, files }))));
}

const digest = (text: string): string => checksum(text).slice(0, 16);

/** Two checksums: of the text, which is quick to compare, and of what a formatter leaves of it. */
export function checksumsOf(text: string): string {
  return `${digest(unixText(text))} ${digest(essenceOfDocument(text))}`;
}

function matchesChecksums(text: string, checksums: string): boolean {
  const [exact, essence] = checksums.split(" ");
  return digest(unixText(text)) === exact || digest(essenceOfDocument(text)) === essence;
}

/** Whether a file of a pack's folder is one that we read. Others, such as .DS_Store, change nothing. */
export function isPackContent(file: string): boolean {
  return file === MANIFEST_NAME || /^(?:rules|entries)\/.*\.md$/is.test(file);
}

export interface PackDamage {
  /** Relative to the pack's folder. */
  file: string;
  /** Completes "This file …". */
  cause: string;
}

/** How a pack's files differ from what its manifest records. */
export function packDamageIn(texts: Texts): PackDamage[] {
  if (!texts.has(MANIFEST_NAME)) return [{ file: MANIFEST_NAME, cause: "is missing" }];
  const manifest = readManifest(texts.get(MANIFEST_NAME) ?? "");
  if (!manifest.ok) return [{ file: MANIFEST_NAME, cause: manifest.problem.cause }];
  const recorded = new Map(Object.entries(manifest.value.files));
  const causeOf = (file: string): string | undefined => {
    const [text, checksums] = [texts.get(file), recorded.get(file)];
    if (checksums === undefined) return "was added by hand";
    if (!texts.has(file)) return "is missing";
    if (text === undefined) return "is a link";
    return matchesChecksums(text, checksums) ? undefined : "was edited";
  };
  return [...new Set([...recorded.keys(), ...texts.keys()])].sort(byText).flatMap((file) => {
    const cause = file === MANIFEST_NAME ? undefined : causeOf(file);
    return cause ? [{ file, cause }] : [];
  });
}
