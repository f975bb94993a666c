import * as z from "zod/mini";
import { ok, type ParseResult, type Problem, parseError } from "../../../lib/base/result.ts";
import { isOneTypoFrom } from "../../../lib/base/spelling.ts";
import { oneLine } from "../../../lib/base/text.ts";
import { leavesFolder, tidyGlobs } from "../../../lib/formats/globs/glob-list.ts";
import { listField, readFields, textField } from "../../../lib/formats/markdown/fields.ts";
import { lineOfField, type ParsedDocument, readDocument } from "../../../lib/formats/markdown/front-matter.ts";
import { newDocumentProblem } from "../../../lib/formats/markdown/new-document.ts";
import { isId } from "../../../lib/formats/values.ts";
import type { YamlValue } from "../../../lib/formats/yaml/fast-reader.ts";
import { readGuards } from "../../guards/read-guards.ts";
import { GUARD_KEYS, type Guard } from "../../guards/registry.ts";
import { idInPack, normalizeId, packOfId } from "../packs/names.ts";
import { hideSecrets, type StoredSecret } from "../stored-secrets.ts";
import type { DocumentLocation } from "./locations.ts";
import { findUnreadGuards } from "./unread-guards.ts";

/** A rule, a piece of knowledge, a proposal, a role's contract or a skill. */
export interface AgentDocument extends DocumentLocation {
  path: string;
  title: string;
  trigger: string;
  /** Globs, relative to the document's project. */
  paths: string[];
  /** Maps a glob whose brackets are part of a real name, such as `app/[id]`, to its escaped form. Set by the loader. */
  literalGlobs?: ReadonlyMap<string, string>;
  /** Globs such as "src lib" that were read as several paths. A file with the whole name would change that. */
  splitGlobs?: string[];
  actions: string[];
  always: boolean;
  from: string[];
  guards: Guard[];
  /** Whether its front matter has an `enforce` list, which may be empty. */
  hasEnforce?: true;
  topic?: string;
  claim?: string;
  isFinding?: boolean;
  /** A fingerprint of the files under a finding's `paths`, as they were when it was written. */
  filesVersion?: string;
  date?: string;
  supersededBy?: string;
  /** A possible mistake in the file, which is only warned of. The document still applies. */
  doubt?: Problem;
  /** Text that looks like a guard but is not read as one. The rest of the document still applies. */
  unread?: Problem[];
  /** The secrets in the file, if any. Hidden in its text, but not in its paths and guards, which must still match. */
  secrets?: StoredSecret[];
  /** The body. A cached document holds the body and its atoms as JSON, parsed only if the document is served. */
  content: string | { json: string };
}

export function bodyOf({ content }: AgentDocument): string {
  return typeof content === "string" ? content : JSON.parse(content.json)[0];
}

export function isYes(value: YamlValue | undefined): boolean {
  return typeof value === "string" && /^(?:true|yes|on)$/i.test(value.trim());
}

const optionalText = z.optional(textField);
const schema = z.object({
  title: optionalText,
  description: optionalText,
  trigger: optionalText,
  paths: listField,
  actions: listField,
  always: z.optional(textField.check(z.regex(/^(?:true|yes|on|false|no|off|)$/i, { error: "must be true or false" }))),
  from: listField.check(
    z.refine((ids) => ids.every((id) => isId(id) || packOfId(normalizeId(id))), {
      error: "must list IDs, such as [INC-7K3QXM]",
    }),
  ),
  topic: optionalText,
  claim: optionalText,
  tied: optionalText,
  by: optionalText,
  files_version: optionalText,
  date: optionalText,
  superseded_by: optionalText,
});

const ALIASES = { path: "paths", glob: "paths", globs: "paths", action: "actions", triggers: "trigger" };

/** Refuses a near miss of one of our keys, which would silently disable the rule. Other tools' keys are allowed. */
function misspeltKey(document: ParsedDocument): ParseResult<never> | undefined {
  for (const key of Object.keys(document.fields).filter((one) => !Object.hasOwn(ALIASES, one))) {
    const line = lineOfField(document, [key]);
    if (GUARD_KEYS.includes(key)) return parseError(`"${key}" belongs in a list under "enforce:".`, line);
    const meant = ["paths", "enforce", "actions", "always", "trigger"].find((known) => isOneTypoFrom(key, known));
    if (meant) return parseError(`unknown key "${key}". Did you mean "${meant}"?`, line);
  }
  return undefined;
}

/** Finds bytes that were not UTF-8. A path or a pattern saved in a legacy encoding would match nothing. */
function lostCharacter({ yaml = "", yamlLine }: ParsedDocument): Problem | undefined {
  const at = yaml.split("\n").findIndex((line) => line.includes("\uFFFD"));
  return at < 0
    ? undefined
    : { cause: "a character of this line is lost. Save the file as UTF-8.", line: yamlLine + at + 1 };
}

/** Release 0.2.0 stored a finding's text as its claim when none was stated. */
function repeatsBody(claim: string | undefined, body: string): boolean {
  const plain = (text: string): string => oneLine(text).replace(/^fix: */i, "");
  return claim !== undefined && plain(claim) === plain(body);
}

export function readAgentDocument(path: string, location: DocumentLocation, text: string): ParseResult<AgentDocument> {
  if (!path.endsWith(".md")) return parseError("its name must end in .md.");
  const document = readDocument(text);
  if (!document.ok) return document;
  const parsed = readFields(document.value, schema, { aliases: ALIASES, prose: ["title", "trigger", "claim"] });
  if (!parsed.ok) return parsed;
  const binds = location.kind === "rule" || location.kind === "proposal";
  const guards = (binds && (misspeltKey(document.value) ?? readGuards(document.value))) || ok(undefined);
  if (!guards.ok) return guards;
  const fields = parsed.value;
  const { body } = document.value;
  if (
    binds &&
    document.value.yaml === undefined &&
    /^\s*(?:\w+:.*\n)*?(?:enforce|paths|trigger):[\s\S]*?\n---/.test(body.slice(0, 2000))
  ) {
    return parseError("its front matter must open with a line that holds only `---`.");
  }
  if (fields.paths.some(leavesFolder)) {
    return parseError('"paths" can\'t reach outside its own folder with "..".', lineOfField(document.value, ["paths"]));
  }
  const title = fields.title || /^# +(.+)/m.exec(body)?.[1]?.trim() || location.name;
  const unread = binds ? findUnreadGuards(document.value) : [];
  const words = {
    title,
    trigger: fields.trigger || fields.description || title,
    topic: fields.topic || undefined,
    claim: isYes(fields.tied) || !repeatsBody(fields.claim, body) ? fields.claim || undefined : undefined,
    content: body,
  };
  const shown = hideSecrets(words, text);
  return ok({
    ...location,
    ...shown,
    path,
    paths: tidyGlobs(fields.paths),
    actions: fields.actions.map((action) => action.toLowerCase()),
    always: isYes(fields.always),
    // The packs of a pack's source stay behind, so their IDs mean nothing here.
    from: fields.from
      .map(normalizeId)
      .flatMap((id) => (location.pack && packOfId(id) ? [] : idInPack(location.pack, id))),
    guards: guards.value ?? [],
    hasEnforce: guards.value && true,
    topic: shown.topic?.toLowerCase(),
    isFinding: fields.by?.toLowerCase() === "agent" || undefined,
    filesVersion: fields.files_version || undefined,
    date: fields.date || undefined,
    supersededBy: fields.superseded_by || undefined,
    doubt: binds && unread.length === 0 ? (newDocumentProblem(text) ?? lostCharacter(document.value)) : undefined,
    unread: unread.length > 0 ? unread : undefined,
  });
}
