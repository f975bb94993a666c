import { withEscapes } from "../base/text.ts";

/** The source of a regular expression that matches this text. */
export function literalSource(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** A rule pattern that matches this text literally. Curly quotes are escaped, so they don't look like a paste error. */
export function escapePattern(text: string): string {
  return withEscapes(literalSource(text), /[‘’“”\uFFFD]/g);
}
