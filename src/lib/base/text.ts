import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { withoutSecrets } from "./secrets.ts";

/** Drops a byte-order mark and makes every line end LF. */
export function unixText(text: string): string {
  const bare = text.startsWith("\uFEFF") ? text.slice(1) : text;
  return bare.includes("\r") ? bare.replace(/\r\n?/g, "\n") : bare;
}

/** Decodes as UTF-8, or as a byte-order mark says. To write an edited text back, use `spliceText`. */
export function decodeText(bytes: Buffer): string {
  return legacyHookDecode(bytes);
}

export function oneLine(text: string): string {
  return (/[^\S ]| {2}/.test(text) ? text.replace(/\s+/g, " ") : text).trim();
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const CONTROLS = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

/** Replaces control characters and bidirectional overrides, which could make terminal output misleading. */
export function printable(text: string): string {
  return text.replace(/\r\n/g, "\n").replace(CONTROLS, "\uFFFD");
}

export function clip(whole: string, length: number): string {
  // Hide secrets first: a truncated one would no longer be recognised.
  const text = whole.length > length ? withoutSecrets(whole) : whole;
  if (text.length <= length) return text;
  return `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function counted(count: number, singular: string, plural = `${singular}s`): string {
  return `${count} ${count === 1 ? singular : plural}`;
}

/** The first few items, and how many more there are. */
export function someOf(items: readonly string[], most = 5): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

/** Orders by code unit, so that no output depends on the locale. */
export function byText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

export function withoutAccents(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[đĐ]/g, "d")
    .replace(/ß/g, "ss")
    .normalize("NFC");
}

/** A file name part that is the same on every file system; empty when the title has no Latin letters. */
export function slugOf(title: string): string {
  const words =
    withoutAccents(title)
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const slug = words.join("-");
  return slug.length <= 50
    ? slug
    : slug
        .slice(0, 51)
        .replace(/-[^-]*$/, "")
        .slice(0, 50);
}

export function isoDay(date: Date): string {
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 10);
}

/** A quick 32-bit hash that needs no node:crypto. Each step is reversible, so a change to one 4-byte word always shows. */
export function fingerprint(content: string | Buffer): string {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  const words = new Int32Array(Math.ceil(bytes.length / 4));
  new Uint8Array(words.buffer).set(bytes);
  let hash = bytes.length;
  for (let at = 0; at < words.length; at++)
    hash = Math.imul((hash ^ (hash >>> 15)) + (words[at] as number), 0x2c1b3c6d);
  return (hash >>> 0).toString(36);
}

/** Replaces the matching characters with \uXXXX escapes. */
export function withEscapes(text: string, characters: RegExp): string {
  return text.replace(characters, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function addTo<T>(lists: Map<string, T[]>, key: string, item: T): void {
  const items = lists.get(key);
  if (items) items.push(item);
  else lists.set(key, [item]);
}
