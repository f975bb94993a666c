import fc from "fast-check";
import { expect, test } from "vitest";
import { firstInvalidLine, spliceText } from "../../../../src/lib/base/bytes.ts";
import { decodeText } from "../../../../src/lib/base/text.ts";
import { holds } from "../../../support/properties.ts";

const latin1 = (text) => Buffer.from(text, "latin1");
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");

test.each([
  ["UTF-8", Buffer.from("a\nJosé"), undefined],
  ["a U+FFFD of its own", Buffer.from("a\nJos\uFFFD"), undefined],
  ["UTF-16", utf16("a\nJosé"), undefined],
  ["Latin-1", latin1("a\nJosé\nb"), 2],
  ["Latin-1 below a U+FFFD", Buffer.concat([Buffer.from("Jos\uFFFD\n\n"), latin1("José")]), 3],
  ["half of a UTF-16 character", utf16("a\nbc").subarray(0, -1), 2],
])("the first line that is not text, in %s", (_, bytes, line) => {
  expect(firstInvalidLine(bytes)).toBe(line);
});

test.each([
  ["a dropped line that decodes alike", latin1("# Josè\nJosé\n"), (text) => text.slice(7), latin1("José\n")],
  ["an edit in the same line", latin1("[a] # café"), (text) => text.replace("a", "a, b"), latin1("[a, b] # café")],
  ["other line ends", latin1("é\r\nè\r\n"), (text) => text.replaceAll("\r", ""), latin1("é\nè\n")],
  ["a BOM", Buffer.from("\uFEFFa"), (text) => `b${text}`, Buffer.from("\uFEFFba")],
  ["UTF-16", utf16("José"), (text) => `${text}!`, Buffer.from("José!")],
])("a splice copes with %s", (_, original, edit, expected) => {
  expect(spliceText(original, edit(decodeText(original)))).toEqual(expected);
});

test("any bytes come back as they were, with what was added in UTF-8", () => {
  const piece = fc.oneof(
    fc.constantFrom("\n", "\r\n", " ", "a", "é", "\uFFFD", "\uFEFF", "日本").map((text) => Buffer.from(text)),
    fc.integer({ min: 0x80, max: 0xfd }).map((byte) => Buffer.of(byte)),
  );
  holds(
    fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => {
      const original = Buffer.concat([Buffer.from("a"), ...pieces]);
      expect(spliceText(original, `Ours: ü\n${decodeText(original)}\nOurs: →`)).toEqual(
        Buffer.concat([Buffer.from("Ours: ü\n"), original, Buffer.from("\nOurs: →")]),
      );
    }),
    1000,
  );
});
