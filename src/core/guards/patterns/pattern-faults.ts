import { POSIX_CLASSES } from "../../../lib/formats/globs/posix-classes.ts";
import { alternativesOf, IN_SLASHES, isRepeat, tokensOf, withLineEdges } from "./pattern-dialects.ts";

/** Whether every way through these tokens must match a line end. */
function needsLineEnd(tokens: readonly string[]): boolean {
  const opened: number[] = [];
  return tokens.some((token, at) => {
    if (token.startsWith("(") && !token.endsWith(")")) opened.push(at);
    const start = token === ")" ? opened.pop() : undefined;
    if (opened.length > 0 || /^(?:[*?]|\{[0,])/.test(tokens[at + 1] ?? "")) return false;
    if (start === undefined) return token === "\\n" || token === "\\R";
    return !tokens[start]?.endsWith("!") && alternativesOf(tokens.slice(start + 1, at)).every(needsLineEnd);
  });
}

function tokenFault(token: string, at: number, tokens: readonly string[]): string | undefined {
  if (token === "[]") return "has [], which matches nothing. For the brackets themselves, write \\[\\].";
  const posix = token.startsWith("[") ? /.\[:([\w^]+):\]/.exec(token) : undefined;
  if (posix && !POSIX_CLASSES.has(posix[1] ?? "")) return `has [:${posix[1]}:], and there is no such class.`;
  const isMisplaced =
    (token === "\\A" && /^[\w:]$/.test(tokens[at - 1] ?? "")) ||
    (/^\\[zZ]$/.test(token) && /^\w$/.test(tokens[at + 1] ?? ""));
  if (isMisplaced || /^\\[^\W\dbBdDsSwWfnrtvAzZRhea_]$/.test(token))
    return `has ${token}, which means nothing there. For a backslash, write two.`;
  if (token === "\\\\" && /^[dsw]$/.test(tokens[at + 1] ?? "") && isRepeat(tokens[at + 2]))
    return `has \\\\${tokens[at + 1]}, which looks for a backslash. In single quotes, write only one. If you mean it, write [\\\\].`;
  if (/^[“”‘’]$/.test(token) && tokens.some((other) => /^\w$/.test(other)))
    return `has the curly quote ${token}. Type a straight one. If you mean it, write [${token}].`;
  return undefined;
}

/** Why a valid pattern probably doesn't do what was meant, with the fix. The text continues "its pattern …". */
export function patternFault(pattern: string, wholeFile: boolean): string | undefined {
  const { tokens } = tokensOf(pattern);
  const text = tokens.join("");
  if (IN_SLASHES.test(text) && text === pattern.trimEnd())
    return `looks for its slashes too. Leave them out. If you mean them, write [/]${text.slice(1)}`;
  if (/^r(["']).+\1$/.test(text)) return "is in Python's quotes. Write only what is between them.";
  const hasDoubleBar = tokens.some((token, at) => token === "|" && tokens[at + 1] === "|");
  if (hasDoubleBar || (tokens.includes("|") && alternativesOf(tokens).some(({ length }) => length === 0)))
    return "has an empty choice beside a |, which matches everywhere. Take that bar out. For the character itself, write [|].";
  if (!wholeFile && alternativesOf(tokens).map(withLineEdges).some(needsLineEnd))
    return "needs a line end, and is tried on one line at a time. To span lines, use forbid-match. For several patterns, make a list.";
  if (/\w\\\|\w|\\\{\d+,?\d*\\\}/.test(text))
    return "has grep's \\| or \\{n\\}, which here are those characters. Leave the backslashes out. If you mean them, write [|] or [{].";
  if (/\\<\w+\\>/.test(text))
    return "has grep's \\< and \\>, which here are those characters. For the edge of a word, write \\b. If you mean them, write < and >.";
  return tokens.map(tokenFault).find(Boolean);
}

/** What to write in place of something that JavaScript's patterns lack. */
export function syntaxAdvice(pattern: string): string {
  if (/\(\?-?[imsx]+(?:-[imsx]+)?[:)]/.test(pattern.slice(1)) || /^\(\?[imsx]+:/.test(pattern))
    return "A flag such as (?i) goes at the start, and holds for the whole pattern.";
  if (/\(\?>|[^\\][*+?]\+/.test(pattern))
    return "Write a plain group or repeat: there are no atomic or possessive ones.";
  if (pattern.startsWith("*")) return "It is a regular expression, not a glob: any text is .* and a dot is \\.";
  return "To look for one of ( ) [ * + ? itself, put a backslash before it.";
}
