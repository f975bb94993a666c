import type { TextMatch } from "./guard-kind.ts";
import { tokensOf } from "./patterns/pattern-dialects.ts";

const WINDOW = 1000;
const NO_MATCH: TextMatch[] = [];

export function hasLongLine(text: string): boolean {
  return text.length > 2 * WINDOW && text.split("\n").some((line) => line.length > 2 * WINDOW);
}

/** Whether a pattern has a gap such as `.*` inside it, so that its shortest match may be longer than a window. */
export function spansWindows(pattern: string): boolean {
  const { tokens } = tokensOf(pattern);
  const isGap = (token: string, at: number): boolean =>
    /^(?:\.|\\[SWD]|\[\^.*|\[.*\\[SWD].*|\))$/s.test(token) &&
    /^(?:[*+]|\{\d*,(?:\d{3,})?\})/.test(tokens[at + 1] ?? "");
  return tokens.some((token, at) => at > 0 && at + 2 < tokens.length && isGap(token, at));
}

/** The first match, or with flag `g` every match. */
export function searchText(expression: RegExp, text: string): TextMatch[] {
  expression.lastIndex = 0;
  let match = expression.exec(text);
  if (!match) return NO_MATCH;
  // `matchAll` copies the expression for each text, and is several times slower.
  const found: TextMatch[] = [];
  for (; match; match = expression.global ? expression.exec(text) : null) {
    found.push({ index: match.index, text: match[0] });
    if (match[0] === "") expression.lastIndex += (text.codePointAt(match.index) ?? 0) > 0xffff ? 2 : 1;
  }
  return found;
}

/**
 * Searches in windows, for a pattern such as `\w+X` that is quadratic in a line's length. Finds any match that fits in
 * 500 characters, and confirms it in the whole text, so that a window's edge never causes a false match.
 */
export function searchInWindows(expression: RegExp, text: string): TextMatch[] {
  const flags = expression.flags.replace("g", "");
  const [loose, exact] = [new RegExp(expression.source, `${flags}g`), new RegExp(expression.source, `${flags}y`)];
  const found: TextMatch[] = [];
  for (let at = 0; at < text.length && (expression.global || found.length === 0); ) {
    const start = Math.max(0, at - 1);
    loose.lastIndex = at - start;
    const candidate = loose.exec(text.slice(start, at + WINDOW));
    if (!candidate) {
      at += WINDOW / 2;
      continue;
    }
    const index = start + candidate.index;
    exact.lastIndex = index;
    const match = exact.exec(text);
    if (match) found.push({ index, text: match[0] });
    at = index + Math.max(1, match?.[0].length ?? Math.min(candidate[0].length, WINDOW / 2));
  }
  return found;
}
