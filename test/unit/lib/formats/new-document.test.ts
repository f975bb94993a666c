import { expect, test } from "vitest";
import { readEntry } from "../../../../src/core/model/ledger/entry.ts";
import { readAgentDocument } from "../../../../src/core/model/rules/document.ts";
import { newDocumentProblem } from "../../../../src/lib/formats/markdown/new-document.ts";
import { entryText } from "../../../support/repo.ts";

const entry = (fields, body) => entryText("INC-A", fields, body);
const aliases = (count) => ({ a: "&a x", b: "&b y", list: `[${"*a, ".repeat(100)}${"*b, ".repeat(count - 100)}]` });
const CONFLICT = "<<<<<<< HEAD\nOne.\n=======\nTwo.\n>>>>>>> topic";

test.each(
  [
    ["a rule", entry({ rule: "Use # for comments" }), 5, 'drops it from "rule"'],
    ["an empty rule", entry({ rule: "# starts a comment" }), 5, "# starts a comment"],
    ["a rule's second line", entry({ rule: "Start comments with\n  # and a space" }), 6, '"rule"'],
    ["a key that stands for another", entry({ Rules: "See issue #12" }), 5, '"Rules"'],
    ["an unknown key", entry({ ticket: "issue #12" }), 5, '"ticket"'],
    ["a tag", entry({ tags: "#cache" }), 5, '"tags"'],
    ["an item", entry({ tags: "\n  - a\n  - #cache\n  - b" }), 7, '"tags"'],
    ["a rule that starts with an anchor", entry({ rule: "&nbsp; is no space" }), 5, "`&nbsp;`"],
    ["a conflict", entry({}, `Before.\n\n${CONFLICT}`), 9, "conflict marker"],
    ["what is left of a conflict", entry({}, "Two.\n>>>>>>> topic"), 8, "conflict marker"],
    ["front matter of too many bytes", entry({ note: "é".repeat(33_000) }), 1, "64 KiB"],
    ["a story of too many bytes", entry({}, "é".repeat(530_000)), 1, "1 MiB"],
    ["too many aliases", entry(aliases(101)), 1, "100 aliases"],
  ].map(([name, text, line, words]) => ({ name, text, line, words })),
)("$name is refused when new, and still read", ({ text, line, words }) => {
  expect(newDocumentProblem(text)).toEqual({ line, cause: expect.stringContaining(words) });
  expect(readEntry("2026-12/INC-A.md", text).ok).toBe(true);
});

test.each(
  [
    ["a # in quotes", entry({ rule: '"Use # for comments" # why' })],
    ["a # in a word", entry({ rule: "Use C# and a#b" })],
    ["a # in a block", entry({ rule: "|\n  Use\n  # for comments" })],
    ["a comment on its own line", entry({ rule: "Test\n# why", tags: "\n  - a\n  # why\n  - b" })],
    ["a comment after a list, or before one", entry({ paths: "[a] # why", tags: "# why\n  - a" })],
    ["a comment after a day", entry({ date: "2026-12-01 # roughly" })],
    ["a quoted conflict", entry({}, `~~~\n${CONFLICT}\n~~~`)],
    ["an underlined heading", entry({}, "Heading\n=======")],
    ["100 aliases", entry(aliases(100))],
  ].map(([name, text]) => ({ name, text })),
)("$name is fine", ({ text }) => {
  expect(newDocumentProblem(text)).toBeUndefined();
  expect(readEntry("2026-12/INC-A.md", text).ok).toBe(true);
});

test.each([
  ["color #fff", "drops it from"],
  ["caf\uFFFD", "UTF-8"],
])("a rule that forbids %j still binds, with a doubt", (pattern, words) => {
  const text = `---\nenforce:\n  - forbid-text: ${pattern}\n---\n`;
  const { guards, doubt } = readAgentDocument("a.md", { kind: "rule", project: "", name: "a" }, text).value;
  expect(guards).toMatchObject([{ kind: "forbid-text" }]);
  expect(doubt).toEqual({ line: 3, cause: expect.stringContaining(words) });
});
