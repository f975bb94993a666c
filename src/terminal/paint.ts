import stringWidth from "string-width";
import { printable } from "../lib/base/text.ts";

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;

export type Paint = (style: keyof typeof STYLES, text: string) => string;

/** Returns a function that colours text. It also escapes control characters, so a file can't control the terminal. */
export function painterFor(stream: { isTTY?: boolean }): Paint {
  const colours = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  return (style, text) => (colours ? `\u001b[${STYLES[style]}m${printable(text)}\u001b[0m` : printable(text));
}

export function indented(text: string, indent = "  "): string {
  return text.replace(/^(?=.)/gm, indent);
}

/** The display width. The ASCII shortcut saves most runs from loading the Unicode tables. */
function widthOf(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : stringWidth(text);
}

/** Aligns all columns but the last. */
export function columns(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  const last = cells.reduce((most, row) => Math.max(most, row.length), 0) - 1;
  for (const row of cells)
    for (const [at, cell] of row.slice(0, last).entries()) widths[at] = Math.max(widths[at] ?? 0, widthOf(cell));
  const pad = (cell: string, at: number): string =>
    at < last ? cell + " ".repeat((widths[at] ?? 0) - widthOf(cell)) : cell;
  return cells.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}
