import { withEscapes } from "../base/text.ts";

/** The source of a regular expression that matches this text. */
export function literalSource(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** A rule's pattern that matches this text. Curly quotes are escaped, since in a rule they look like a slip. */
export function escapePattern(text: string): string {
  return withEscapes(literalSource(text), /[‘’“”\uFFFD]/g);
}
