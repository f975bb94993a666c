import { literalSource } from "../../../lib/formats/escape-pattern.ts";
import { POSIX_CLASSES } from "../../../lib/formats/globs/posix-classes.ts";

/** A pattern in pieces, each an escape, a class, a group's opening, a repeat or one character. */
export interface PatternTokens {
  tokens: string[];
  flags: string;
}

const TOKEN = new RegExp(
  [
    /\\Q.*?(?:\\E|$)/,
    /\\[pP](?:\{[^}]*\}|[LMNPSZC])|\\[xu]\{[\da-fA-F]+\}|\\x[\da-fA-F]{2}|\\u[\da-fA-F]{4}|\\k<\w+>|\\c[A-Za-z]|\\./,
    /\[(?:\[:[\w<>^]+:\]|\\.|[^\]\\])*\]/,
    /\(\?#[^)]*\)|\(\?P=\w+\)|\(\?(?:P?<\w+>|<?[=!]|:)/,
    /(?:[*+?]|\{(?:\d+,?\d*|,\d+)\})\??/,
    /./,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gsu",
);
const CLASS_MEMBER = /\[:\w+:\]|\\[pP](?:\{[^}]*\}|[LMNPSZC])|\\[xu]\{[\da-fA-F]+\}|\\.|./gsu;
const INLINE_FLAGS = /^(\^?)\(\?([imsux]+)\)/;

export const IN_SLASHES = /^\/((?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\[])+)\/([gimsu]*)$/s;
/** Tells a /regex/ literal from a path between slashes, such as /api/. */
const NOT_A_PATH = /^\^|\$$| |\\[sb(]/;

const ESCAPES = new Map(Object.entries({ "\\h": " \\t", "\\e": "\\x1b", "\\a": "\\x07" }));
const IN_A_FILE = { "\\A": "(?<![^])", "\\z": "(?![^])", "\\Z": "(?=\\r?\\n?(?![^]))", "\\n": "(?:\\r?\\n)" };
const IN_A_LINE = { "\\A": "^", "\\z": "$", "\\Z": "$" };
const ANYWHERE = { "\\R": "(?:\\r\\n?|\\n)", "[[:<:]]": "\\b(?=\\w)", "[[:>:]]": "\\b(?<=\\w)" };

export function isRepeat(token: string | undefined): boolean {
  return /^(?:[*+?]|\{.)/.test(token ?? "");
}

/** Splits a pattern into tokens, after removing a trailing newline, surrounding slashes and inline flags. */
export function tokensOf(pattern: string): PatternTokens {
  let text = pattern.replace(/(?<=[^\n])\n+$/, "");
  let flags = "";
  const [, inside, after = ""] = IN_SLASHES.exec(text) ?? [];
  if (inside && NOT_A_PATH.test(inside)) [text, flags] = [inside, after];
  for (let found = INLINE_FLAGS.exec(text); found; found = INLINE_FLAGS.exec(text))
    [text, flags] = [text.replace(INLINE_FLAGS, "$1"), flags + found[2]];
  const all: string[] = text.replace(/\|\n\s*|\n\s*\|?/g, (gap) => (gap.includes("|") ? "|" : gap)).match(TOKEN) ?? [];
  let isComment = false;
  const tokens = all.filter((token) => {
    if (flags.includes("x")) isComment = token === "#" || (isComment && token !== "\n");
    return !isComment && !token.startsWith("(?#") && !(flags.includes("x") && /^\s$/.test(token));
  });
  return { tokens: tokens.map((token) => (token === "\n" ? "\\n" : token)), flags };
}

/** Splits the tokens at each top-level "|". */
export function alternativesOf(tokens: readonly string[]): string[][] {
  const alternatives: string[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    if (token.startsWith("(") && !token.endsWith(")")) depth++;
    if (token === ")") depth--;
    if (token === "|" && depth === 0) alternatives.push([]);
    else alternatives.at(-1)?.push(token);
  }
  return alternatives;
}

/** Turns a `\n` at either end of a pattern into `^` or `$`, since a single line has no newline to match. */
export function withLineEdges(alternative: readonly string[]): string[] {
  const tokens = [...alternative];
  if (tokens.length > 1 && tokens.at(-1) === "\\n") {
    const before = ["\\r?", "\\r"].findIndex((text, at) => tokens.slice(at - 3, -1).join("") === text);
    tokens.splice(before < 0 ? -1 : before - 3, 3, "$");
  }
  if (tokens.length > 1 && tokens[0] === "\\n" && !isRepeat(tokens[1])) tokens[0] = "^";
  return tokens;
}

/** Removes or anchors a leading repeat such as `.*`, which is retried at every character and can take minutes. */
function withoutLeadingRepeat(tokens: readonly string[], wholeFile: boolean): readonly string[] {
  const [first = "", repeat = "", ...rest] = tokens;
  // Whole-file matches are counted, so anchor the repeat at the start of a line, where it would begin anyway.
  if (wholeFile) return first === "." && /^[*+]$/.test(repeat) ? ["^", ...tokens] : tokens;
  if (tokens.slice(0, 4).join("") === "(.*)" && !tokens.some((token) => /^\\[1-9]/.test(token)))
    return ["(", ...tokens.slice(3)];
  if (!/^(?:\.|\\[dswDSW]|\[.+)$/s.test(first) || !/^[*+]\??$/.test(repeat) || isRepeat(rest[0])) return tokens;
  return repeat.startsWith("*") ? withoutLeadingRepeat(rest, wholeFile) : [first, ...rest];
}

function propertySource(token: string): string {
  const [, letter, not, name = ""] = /^\\([pP])\{?(\^?)([^}]*)/.exec(token) ?? [];
  const start = (letter === "P") === (not === "^") ? "\\p" : "\\P";
  try {
    return new RegExp(`${start}{${name}}`, "u").source;
  } catch {
    // Go and PCRE name a script alone, as in \p{Greek}.
    return `${start}{Script=${name}}`;
  }
}

/** With the flag u, JavaScript refuses a needless backslash, as in \" or \-. */
function escapeSource(token: string, isUnicode: boolean): string {
  if (/^\\[pP]./.test(token)) return propertySource(token);
  if (token.startsWith("\\x{")) return `\\u${token.slice(2)}`;
  return isUnicode && /^\\\W$/su.test(token) ? `\\u{${token.codePointAt(1)?.toString(16)}}` : token;
}

function classSource(token: string, isUnicode: boolean): string {
  // grep refuses [:space:] without its outer brackets, since nobody means those five letters.
  const inside = POSIX_CLASSES.has(/^\[:(\w+):\]$/.exec(token)?.[1] ?? "") ? token : token.slice(1, -1);
  const members: string[] = inside.match(CLASS_MEMBER) ?? [];
  const isSet = (member = ""): boolean => /^(?:\[:|\\[dswhpDSWP])/.test(member);
  const sources = members.map((member, at) => {
    if (member === "-" && (isSet(members[at - 1]) || isSet(members[at + 1]))) return "\\-";
    if (member.startsWith("[:")) return POSIX_CLASSES.get(member.slice(2, -2)) ?? member;
    return ESCAPES.get(member) ?? escapeSource(member, isUnicode);
  });
  return `[${sources.join("")}]`;
}

function tokenSource(tokens: readonly string[], at: number, isUnicode: boolean): string {
  const [before = "", token = "", next = ""] = [tokens[at - 1], tokens[at], tokens[at + 1]];
  if (token.startsWith("\\Q")) return literalSource(token.replace(/^\\Q|\\E$/g, ""));
  if (ESCAPES.has(token)) return `[${ESCAPES.get(token)}]`;
  if (token.startsWith("\\")) return escapeSource(token, isUnicode);
  if (token.startsWith("[") && token.length > 1) return classSource(token, isUnicode);
  if (token.startsWith("(?P=")) return `\\k<${token.slice(4, -1)}>`;
  // In the middle of a pattern these can't match as anchors, so take them literally, as grep does in $HOME.
  if ((token === "$" && /^[\w{]$/.test(next)) || (token === "^" && /^[\w "':=]$/.test(before))) return `\\${token}`;
  if (/^[{}\]]$/.test(token)) return `\\${token}`;
  return token.replace("(?P<", "(?<").replace("{,", "{0,");
}

/** Translates a pattern to JavaScript's syntax, accepting the spellings of grep, PCRE, Python and Go. */
export function translatePattern(pattern: string, wholeFile: boolean): { source: string; flags: string } {
  const { tokens, flags } = tokensOf(pattern);
  const isUnicode =
    flags.includes("u") ||
    tokens.some((token) => /^\[.*[^\0-\uFFFF]|^(?:\[(?:\\.|[^\\])*?)?\\(?:[pP][{LMNPSZC]|[xu]\{)/su.test(token));
  const spellings = new Map(Object.entries({ ...ANYWHERE, ...(wholeFile ? IN_A_FILE : IN_A_LINE) }));
  const sources = alternativesOf(tokens).map((alternative) => {
    const quick = withoutLeadingRepeat(wholeFile ? alternative : withLineEdges(alternative), wholeFile);
    return quick.map((token, at) => spellings.get(token) ?? tokenSource(quick, at, isUnicode)).join("");
  });
  const kept = [..."is"].filter((flag) => flags.includes(flag)).join("");
  return { source: sources.join("|"), flags: `${wholeFile ? "gm" : ""}${kept}${isUnicode ? "u" : ""}` };
}
