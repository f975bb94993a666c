import { oneLine, printable } from "../../base/text.ts";

const CODE_SPAN_OR_MARKUP = /(?<!`)`[^`\\]{1,200}`(?!`)|[\\`*_[\]<>&~|$]/g;

/** One line of Markdown that shows the text as typed. Simple `code spans` stay code. */
export function inlineText(text: string): string {
  return printable(oneLine(text)).replace(CODE_SPAN_OR_MARKUP, (found) =>
    found.length > 1 ? found.replaceAll("|", "\\|") : `\\${found}`,
  );
}

/** Percent-encodes a path, so that no file name can break out of a Markdown link. */
export function linkTarget(path: string): string {
  return path.replace(/[^\w./-]/gu, (character) =>
    [...Buffer.from(character)].map((byte) => `%${byte.toString(16).toUpperCase().padStart(2, "0")}`).join(""),
  );
}

/** Wraps text in a code fence that is longer than any run of backticks in it. */
export function fenced(text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${printable(text).trimEnd()}\n${fence}`;
}

/** Quotes a text as typed, in a block quote. Code stays code, and all other markup is escaped. */
export function quotedText(text: string): string {
  const blocks = text.split(/^ {0,3}```.*$/m).map((part, at) => {
    if (at % 2 === 1) return fenced(part.replace(/^\n/, ""));
    const lines = part.trim().split("\n").map(inlineText);
    return lines.map((line) => line.replace(/^(?:[#=+]|-(?! ))/, "\\$&")).join("\n");
  });
  return blocks.filter(Boolean).join("\n\n").replace(/^/gm, "> ").replace(/^> $/gm, ">");
}

/** A code span that shows one line exactly as typed, whatever backticks it holds. */
export function codeSpan(text: string): string {
  const mark = "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0) + 1);
  // Two marks with nothing between them would open a span, and pair with a later text's backticks.
  const gap = /^[` ]|[` ]$|^$/.test(text) ? " " : "";
  return `${mark}${gap}${printable(text).replaceAll("\n", " ")}${gap}${mark}`;
}
