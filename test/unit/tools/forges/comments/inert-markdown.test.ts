import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { inlineText, quotedText } from "../../../../../src/lib/formats/markdown/markdown-text.ts";
import { inertMarkdown } from "../../../../../src/tools/forges/comments/inert-markdown.ts";
import { awkwardText, holds, MARKUP } from "../../../../support/properties.ts";

/** "·" stands for the joiner. */
test.for([
  ["Ask @alice and @org/team", "Ask @·alice and @·org/team"],
  ["Fixes #12, a/b#3, GH-4, !5, %6 and :tada:", "Fixes #·12, a/b#·3, GH-·4, !·5, %·6 and :·tada:"],
  ["See https://example.com/a/b/issues/1.", "See ·`https://example.com/a/b/issues/1`·."],
  ["See https://example.com/a\\_b#c, then", "See <https://example.com/a_b#c>, then"],
  ["/merge\n```\n/close now\n/bin/sh @a\n```", "·/merge\n```\n·/close now\n/bin/sh @a\n```"],
  ["#### `@types/node` [ours](https://example.com/a%20b#c)", "#### `@types/node` [ours](https://example.com/a%20b#c)"],
  ["\\`@a\\` \\[b\\](@c)", "\\`@·a\\` \\[b\\](@·c)"],
])("%j", ([markdown, expected]) => {
  expect(inertMarkdown(markdown).replaceAll("\u2060", "·")).toBe(expected);
});

test("no text leaves a mention, a reference or a tag outside code", () => {
  const pieces = [
    ...MARKUP,
    "@bob",
    "#1",
    "```",
    "\n```\n",
    "\n/merge",
    "https://example.com/",
    "issues/1",
    "<img>",
    "](",
  ];
  const renderer = new MarkdownIt({ html: true });
  holds(
    fc.property(awkwardText(pieces), fc.constantFrom(inlineText, quotedText), (text, escaped) => {
      const markdown = inertMarkdown(escaped(text));
      const html = renderer.render(markdown).replace(/<code.*?<\/code>|<a href="([^"]*)">.*?<\/a>/gs, (_, link) => {
        expect(link ?? "").not.toContain("/issues/1");
        return " ";
      });
      expect(html).not.toMatch(/@bob|#1|<img/);
      expect(markdown).not.toMatch(/^\/merge$/m);
    }),
    3000,
  );
});
