import { parseDocument, type YAMLError } from "yaml";
import { type ParseResult, parseError } from "../../base/result.ts";
import { unlessTooDeep } from "../../base/runaway.ts";
import { clip } from "../../base/text.ts";
import { PARSE_OPTIONS } from "./fast-reader.ts";

const NO_BREAK_SPACE = /^[ -]*(?:[\w-]+:)?\u00a0/;
/** How much text is parsed again in the search for a fault's line. */
const MOST_RETRIED_CHARACTERS = 30_000;

const QUOTE_IT = "If the value is plain text, put it in double quotes.";
const HINTS: [slip: RegExp, hint: string][] = [
  [/^\s*\t/, "Indent with spaces, not tabs."],
  [NO_BREAK_SPACE, "Type a plain space in place of the no-break space."],
  [/^```/, "Remove the code fence around it."],
  [/^(?:<{7}|={7}|>{7})/, "Resolve the merge conflict."],
  [/^ *-[a-z]/i, 'Put a space after the "-".'],
  [/^ *(?:- )?[\w-]+:[^\s/]/, 'Put a space after the ":".'],
  [/(?:^|[\s[,])\*/, 'Put quotes around a value that starts with "*".'],
  [/"[^"]*\\/, "Put a value that has a backslash in single quotes."],
];

/** An unknown tag is a warning to the parser, but it swallows the first word of `title: !important first`. */
export function firstYamlError({
  errors,
  warnings,
}: Record<"errors" | "warnings", YAMLError[]>): YAMLError | undefined {
  return errors[0] ?? warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
}

function faultIn(text: string): string | undefined {
  const document = unlessTooDeep(() => parseDocument(text, PARSE_OPTIONS));
  return document ? firstYamlError(document)?.message : "it nests too deeply";
}

/** The line where the parser gave up, counted from 1. It may point at the blank line above. */
export function lineOfYamlError(text: string, { pos: [start] }: YAMLError): number {
  return text.slice(0, start + Math.max(0, text.slice(start).search(/\S/))).split("\n").length;
}

function hintFor(line: string): string | undefined {
  return HINTS.find(([slip]) => slip.test(line))?.[1];
}

/**
 * The parser often gives up some lines after a slip. The slip is a line without which the text parses: one that looks
 * like a known slip, or else the nearest.
 */
function findSlip(text: string, error: YAMLError): number | undefined {
  const lines = text.split("\n");
  const end = Math.max(lineOfYamlError(text, error), text.slice(0, error.pos[1]).trimEnd().split("\n").length);
  const filled = lines.flatMap((line, at) => (/^\s*[^\s#]/.test(line) ? at : []));
  const last = filled.find((at) => at + 1 >= end) ?? end;
  const nearestFirst = filled.filter((at) => at <= last).reverse();
  const slip = [...nearestFirst.filter((at) => hintFor(lines[at] ?? "")), ...nearestFirst]
    .slice(0, MOST_RETRIED_CHARACTERS / text.length)
    .find((at) => faultIn(lines.toSpliced(at, 1).join("\n")) === undefined);
  return slip === undefined ? undefined : slip + 1;
}

export function faultAtLine<T>(
  source: string,
  line: number,
  message: string,
  usualHint: string = QUOTE_IT,
): ParseResult<T> {
  const cause = message.split("\n")[0]?.replace(/ at line \d+.*$/, "");
  const hint = hintFor(source) ?? usualHint;
  return parseError(`bad YAML in \`${clip(source.trim(), 60)}\`: ${cause}. ${hint}`, line);
}

/** Names the line to mend, what is wrong with it, and how to mend it. */
export function syntaxFault<T>(text: string, error: YAMLError): ParseResult<T> {
  const lines = text.trimEnd().split("\n");
  // An unclosed quote or bracket is reported at the end of the text, so keep the line number in range.
  const reported = Math.min(lineOfYamlError(text, error), lines.length);
  if (error.code === "DUPLICATE_KEY") return parseError("this key is given twice. Keep one.", reported);
  // Pasted text has a no-break space in many lines, so leaving one out mends nothing.
  const spaced = lines.slice(0, reported).findIndex((one) => !one.startsWith("#") && NO_BREAK_SPACE.test(one));
  const slip = spaced < 0 ? findSlip(text, error) : spaced + 1;
  const line = slip ?? reported;
  const source = lines[line - 1] ?? "";
  const own = faultIn(source.trim());
  if (own === undefined) {
    const cause = slip === undefined ? error.message : "it doesn't fit the lines around it";
    return faultAtLine(source, line, cause, "Check its indent and colon, and the line above.");
  }
  const isOpen = /Missing closing|end with a/.test(own);
  return faultAtLine(source, line, own, isOpen ? `Close the quote or bracket. ${QUOTE_IT}` : QUOTE_IT);
}
