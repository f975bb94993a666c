import { lazy } from "../../../lib/base/lazy.ts";
import type { Problem } from "../../../lib/base/result.ts";
import { clip, oneLine, printable } from "../../../lib/base/text.ts";
import { lineOfField, type ParsedDocument } from "../../../lib/formats/markdown/front-matter.ts";
import { linesOutsideFencesAndComments } from "../../../lib/formats/markdown/markdown.ts";
import type { YamlValue } from "../../../lib/formats/yaml/fast-reader.ts";
import { droppedMarkProblem } from "../../../lib/formats/yaml/lost-text.ts";
import { GUARD_KEYS } from "../../guards/registry.ts";
import { SETTING_KEYS } from "../../guards/settings.ts";

/*
 * Finds text that looks like a guard in a place where guards are not read. Front matter may hold other tools' keys and
 * a body any prose, so neither is a parse error. Such a guard is reported but never run, since it would then apply to
 * old history too.
 */

/** Matches leading indents, bullets and quotes, but not a backtick (code in prose) or "#" (a comment). */
const LEAD = "^[^\\p{L}\\p{N}`#]*";
const SIGN = "[\"']?\\s*[:：=]";
/** The guard keys with a hyphen, which only we use. "verify" and "forbid" are also everyday words. */
const OWN_KEYS = GUARD_KEYS.filter((key) => key.includes("-")).map((key) => key.replaceAll("-", "[-_‐‑–]?"));
const GUARD = `(?:(?:${OWN_KEYS.join("|")})${SIGN}|forbid${SIGN}[\\s["']*(?:add|edit|delete)\\b(?! \\w))`;
const OPENER = `(?:enforce\\p{L}*|guards?)${SIGN}`;
const guardLine = lazy(() => new RegExp(`${LEAD}(?:${OPENER}[^\\p{L}\`]*)?${GUARD}`, "iu"));
const openerLine = lazy(() => new RegExp(`${LEAD}${OPENER}\\s*$`, "u"));
const everydayLine = lazy(() => new RegExp(`${LEAD}(?:verify|forbid)${SIGN}`, "u"));
const flowLine = lazy(() => new RegExp(`${LEAD}${OPENER}\\s*[[{][^\\p{L}]*verify${SIGN}`, "u"));
const FIELD_LINE = /^\s*(?:paths?|globs?|trigger|always|actions):/;
const DELIMITER_LINE = /^[\s\p{Cf}]*[\p{Pd}−+]+\s*$/u;
/** The words of a fast pre-check, which lets most bodies skip the line-by-line search. */
const GUARD_WORDS = [...new Set(GUARD_KEYS.map((key) => key.split("-")[0]))];
const MAY_HOLD_GUARD = new RegExp(GUARD_WORDS.join("|"), "i");
const KEY_WORDS = [...GUARD_WORDS, "path", "glob", "trigger", "always", "actions"];
const MAY_HOLD_KEY = new RegExp(`(?:${KEY_WORDS.join("|")})\\S{0,9}\\s?[:：=]`, "i");
const ODD_SPACE = /[^\S \t]/;

function quoted(text: string): string {
  return `\`${clip(printable(oneLine(text)), 80)}\``;
}

/** The guard-like lines in one field. `isListed` says that the key is in a position where a guard would be. */
function guardsInField(key: string, value: YamlValue, isListed: boolean): string[] {
  const line = `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`;
  if (!MAY_HOLD_GUARD.test(line)) return [];
  if (guardLine().test(`${key}: ${[value].flat()[0]}`) || (isListed && everydayLine().test(line))) return [line];
  const listsGuards = Array.isArray(value) || openerLine().test(`${key}:`);
  return [value].flat().flatMap((item): string[] =>
    // A multi-line string swallows any guards that are indented below it.
    typeof item === "string"
      ? item.split("\n").filter((one) => /^\s*-/.test(one) && guardLine().test(one))
      : Object.entries(item).flatMap(([inner, held]) => guardsInField(inner, held, listsGuards)),
  );
}

function findInFrontMatter(document: ParsedDocument): Problem[] {
  const { enforce = [], ...others } = document.fields;
  // A guard under another key is fine if "enforce" includes it through a YAML alias.
  const read = lazy(() => new Set(guardsInField("enforce", enforce, false)));
  return Object.entries(others).flatMap(([key, value]) => {
    const lost = guardsInField(key, value, true).filter((guard) => !read().has(guard));
    if (ODD_SPACE.test(key[0] ?? "")) {
      const at = document.yaml?.split("\n").findIndex((line) => line.toLowerCase().startsWith(key)) ?? 0;
      const cause = `${quoted(lost[0] ?? key)} is indented with no-break spaces, so it is not read. Type plain spaces.`;
      return [{ cause, line: document.yamlLine + at + 1 }];
    }
    return lost.map((guard) => ({
      cause: `${quoted(guard)} is not read as a guard. Guards are listed under "enforce:", and this has "${key}:".`,
      line: lineOfField(document, [key]),
    }));
  });
}

function findInBody({ yaml, body, bodyLine }: ParsedDocument): Problem[] {
  if (!MAY_HOLD_KEY.test(body)) return [];
  // A file that starts with a code fence was probably pasted with it, so look inside.
  const isWrapped = yaml === undefined && /^\s*(?:```|~~~)/.test(body);
  const lines = isWrapped ? body.split("\n") : linesOutsideFencesAndComments(body);
  const firstIndex = (pattern: RegExp): number => lines.findIndex((line) => pattern.test(line)) >>> 0;
  const [opener, delimiter] = [firstIndex(openerLine()), firstIndex(DELIMITER_LINE)];
  let found = lines.flatMap((line, at) =>
    guardLine().test(line) || flowLine().test(line) || (at > opener && everydayLine().test(line)) ? [at] : [],
  );
  if (found.length === 0 && yaml === undefined)
    found = lines.flatMap((line, at) => (at > delimiter && FIELD_LINE.test(line) ? [at] : [])).slice(0, 1);
  const why =
    yaml === undefined
      ? "the file has no front matter. That starts on the first line, between two lines of three plain hyphens, `---`. Move what is above it, such as a comment, below it"
      : "it is below the `---` that closes the front matter. Move it above";
  return found.map((at) => ({
    cause: `${quoted(lines[at] ?? "")} is not read, since ${why}. To quote it instead, put it in a code fence.`,
    line: bodyLine + at,
  }));
}

/** One unquoted item in brackets that is made of ranges, such as `0-9a-f`, or has no letter or digit. */
const CLASS_AS_LIST =
  /^[ -]*(?:forbid|require)[-_]\w+: +(\[\^?(?:(?:(?:\\\w+|[^\s\\"',])-(?:\\\w+|[^\s\\"',])_?){1,9}|[^\w\s"',\]]{2,99})\]) *$/im;

/** A guard that is read, but not as it was typed. */
function findMisread(document: ParsedDocument): Problem[] {
  const { yaml = "", yamlLine, fields } = document;
  const strays = SETTING_KEYS.filter((key) => fields.enforce && key in fields).map((key) => ({
    cause: `"${key}" is not indented under a guard, so it is not read. Indent it as far as the guard's own key.`,
    line: lineOfField(document, [key]),
  }));
  const listed = yaml.includes(": [") ? CLASS_AS_LIST.exec(yaml) : undefined;
  const asList = listed && {
    cause: `YAML takes ${quoted(listed[1] ?? "")} for a list, and drops its brackets. Put the pattern in single quotes.`,
    line: yaml.slice(0, listed.index).split("\n").length,
  };
  const lost = [droppedMarkProblem(yaml), asList].flatMap((one) => (one ? { ...one, line: yamlLine + one.line } : []));
  return [...strays, ...lost];
}

export function findUnreadGuards(document: ParsedDocument): Problem[] {
  return [...findInFrontMatter(document), ...findMisread(document), ...findInBody(document)];
}

/** Whether a file that can't be read at all is meant to have guards. */
export function mentionsGuards(text: string): boolean {
  return text
    .split(/[\r\n]/)
    .some((line) => openerLine().test(line) || guardLine().test(line) || flowLine().test(line));
}
