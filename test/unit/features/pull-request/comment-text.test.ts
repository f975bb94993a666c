import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { commentText, noVerdictText } from "../../../../src/features/pull-request/comment-text.ts";
import { awkwardText, holds, MARKUP } from "../../../support/properties.ts";

const HEAD = "1".repeat(40);
const LIVE = ["@bob", "<img src=x>", "![a](x)", "\n/close\n", "/close"];
const PIECES = [
  ...MARKUP,
  ...LIVE,
  ...LIVE,
  ..."``\\",
  "```",
  "~~~",
  "\n```\n",
  "\r",
  "\u2028",
  "](",
  "http://a.example/",
  "&#64;bob",
];

/** A comment with two texts of a user's, side by side, in each place that takes one. */
function commentWith(a, b) {
  const [id, date] = ["INC-A", "2026-01-01"];
  const guard = { kind: "forbid-text", value: a, in: [b] };
  const review = {
    judgeChanges: [{ part: "job", act: "edit", path: a }],
    undoneFixes: [{ message: a }],
    notRun: [{ kind: "verify", value: a, rule: b }],
    exceptions: [{ rule: a, path: b, reason: a }],
    entries: [{ id, date, title: a, rule: b, paths: [a], tags: [b], relations: {}, extra: { [a]: b }, body: a + b }],
    suggestions: [{ commit: HEAD, title: a, reason: b }],
    earlierIncidents: [{ id, date, title: a }],
    statusChanges: [{ id, title: a, from: "pending", to: "promoted" }],
    kernel: [{ path: a, before: `${a}\n`, after: `${b}\n` }],
    rfcs: [{ number: 1, title: a, text: b }],
    packs: [
      {
        ...{ name: "org", source: a, from: null, to: HEAD, entries: [], violations: [] },
        rules: [{ name: a, title: b, change: "added" }],
        commands: [{ rule: a, command: b }],
      },
    ],
    requirementChanges: [{ source: a, change: "added", guard }],
    policyChanges: [{ key: "branches", from: a, to: b }],
    standingRules: [{ source: a, text: b }],
    lessons: [],
    line: "Ledger: none",
  };
  const finding = { code: "rule-violated", severity: "error", path: a };
  const worded = [
    { finding, message: b, detail: a, advice: b, command: a, fix: a },
    { finding, message: b, descriptionLine: `Ledger: new ${a}` },
  ];
  return `${commentText(worded, review, { head: HEAD }).text}\n\n${noVerdictText(a, HEAD).text}`;
}

const renderer = new MarkdownIt({ html: true });

function expectInert(a, b) {
  const markdown = commentWith(a, b);
  const tokens = renderer.parse(markdown, {}).flatMap((token) => token.children ?? token);
  const live = tokens.filter(({ type, content }, at) => {
    if (type.startsWith("html")) return content.replace(/<\/?(?:details|summary|code|sub)>/g, "").includes("<");
    return type === "image" || (type === "text" && tokens[at - 1]?.markup !== "autolink" && /@bob/.test(content));
  });
  expect(live.map(({ content }) => content)).toEqual([]);
  expect(markdown).not.toMatch(/^\/close(?:\s|$)/m);
}

test("no user's text becomes a mention, HTML, an image or a quick action in a comment", () => {
  holds(fc.property(awkwardText(PIECES, 6), awkwardText(PIECES, 6), expectInert), 300);
});

test.for([
  ["an empty text", "", "`<img src=x>"],
  ["a line separator", "\u2028", "@bob ```"],
])("%s in code leaves the next text inert", ([, a, b]) => expectInert(a, b));
