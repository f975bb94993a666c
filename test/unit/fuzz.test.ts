import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { filledSample, LONGEST, PARSERS, pumpedText, pumpsOf } from "../../bench/support/parsers.ts";
import { RELATIONS } from "../../src/core/model/ledger/entry.ts";
import { knownIndex, patchIndex, writeIndex } from "../../src/core/model/ledger/ledger-index.ts";
import { Failure } from "../../src/lib/base/errors.ts";
import { finishesWithin } from "../../src/lib/base/runaway.ts";
import { sameCode } from "../../src/lib/formats/equivalence/code/same-code.ts";
import { THOROUGH } from "../support/fixtures.ts";
import { awkwardText, holds, MARKUP } from "../support/properties.ts";

/** Of CPU time for one text, which a busy machine does not stretch. The slowest here honestly takes a tenth of it. */
const BOUND_MS = 6000;
/** By the clock, for all of a test's texts. It only ends a parser that would never return. */
const STOP_MS = 110_000;
const ODD = [...MARKUP, "\r\n", "\t", "\0", "\ud800", "__proto__", "constructor", "toString"];

function faultOn(parse, text, bound) {
  const start = process.cpuUsage();
  try {
    parse(text);
  } catch (error) {
    if (!(error instanceof Failure)) return `${error.name}: ${error.message.slice(-100)}`;
  }
  const { user, system } = process.cpuUsage(start);
  if (user + system > bound * 1000) return "too slow";
}

/** What went wrong on the first text that is slow, or gives neither a result nor an error of ours. */
function firstFault(parse, texts, { bound = BOUND_MS, stop = STOP_MS } = {}) {
  let [last, fault] = ["", undefined];
  const ends = finishesWithin(stop, () => {
    for (last of texts) {
      fault = faultOn(parse, last, bound);
      if (fault) return;
    }
  });
  if (fault || !ends) return `${fault ?? "hangs"} on ${JSON.stringify(last.slice(0, 300))} (${last.length} characters)`;
}

/** Random markup alone, put into the sample, and put in place of a stretch of the sample. */
function randomTexts(parser, numRuns) {
  const sample = filledSample(parser);
  const noise = awkwardText([...parser.markup.flatMap((piece) => piece.split("§")), ...ODD], 12);
  const place = fc.nat(parser.sample.split("§").length - 2);
  const texts = fc.oneof(
    noise,
    fc.tuple(place, noise).map(([at, text]) => filledSample(parser, at, text)),
    fc
      .tuple(fc.nat(sample.length), fc.nat(12), fc.oneof(fc.constant(""), noise))
      .map(([at, cut, text]) => sample.slice(0, at) + text + sample.slice(at + cut)),
  );
  return fc.sample(texts, { seed: 20261225, numRuns });
}

test.each([
  ["never ends", () => /(a+)+$/.test(`${"a".repeat(99)}!`), "hangs", { stop: 20 }],
  ["takes the square of its input's length", (text) => text.replace(/\s+$/, ""), "too slow", { bound: 10 }],
  ["overflows the stack", (text) => [...text].reduce((inner) => [inner], []).flat(Infinity), "RangeError", {}],
  ["crashes", (text) => text.match(/b/)[0], "TypeError", {}],
])("the harness catches a parser that %s", (_, parse, fault, limits) => {
  expect(firstFault(parse, [pumpedText({ sample: "§a" }, " ", 0, 15_000)], limits)).toContain(fault);
});

describe.each(Object.entries(PARSERS))("the parser of %s", (_, parser) => {
  test("reads its sample, and survives random and mutated text", () => {
    parser.parse(filledSample(parser));
    expect(firstFault(parser.parse, randomTexts(parser, THOROUGH ? 150 : 25))).toBeUndefined();
  });

  test.runIf(THOROUGH)("survives each piece of its markup, repeated or nested", () => {
    // The benchmark tries each piece at every place. Here the pieces take turns at them.
    const pumps = pumpsOf(parser).filter(({ piece, place }) => (piece.codePointAt(0) + place) % 2 === 0);
    const texts = pumps.map(({ piece, place }) => pumpedText(parser, piece, place));
    expect(firstFault(parser.parse, texts)).toBeUndefined();
  });
});

// The slower parsers get short input above, so what once crashed or hung one is given at full length.
test.runIf(THOROUGH).each([
  ["guards", ": ", 1, 30_000],
  ["YAML edits", ": ", 0, 30_000],
  ["globs", "{a,b}", 0, 60_000],
  ["globs", "**/a/", 0, 150],
  ["globs", "*a", 0, 60],
  ["globs", "+(§)", 0, 4000],
  ["globs", "a", 3, LONGEST],
  ["patterns", "\\n", 1, 60_000],
  ["patterns", ".*", 0, 60_000],
  ["shell commands", "$(§)", 0, 30_000],
  ["shell commands", "env ", 0, 30_000],
  ["shell commands", "cd a;", 0, LONGEST],
  ["JavaScript", "<T>(", 0, 400],
  ["GitLab pipelines", ": ", 1, 30_000],

  ["orchestrator", "<!--", 2, 600_000],
  ["orchestrator", " ", 2, 600_000],
  ["JSON lessons", "[§]", 0, 30_000],
])("the parser of %s survives %j at place %i, %i long", (name, piece, place, length) => {
  expect(firstFault(PARSERS[name].parse, [pumpedText(PARSERS[name], piece, place, length)])).toBeUndefined();
});

test("an index that is changed by row is the one that a rebuild gives", () => {
  const id = fc.constantFrom("A-1", "A-10", "A-2", "AB-1", "B-Z", "B-ZZ", "C-1", "C-2");
  const entry = fc.record({
    id,
    title: awkwardText([" | ", "]", " by ", "\n| [A-2](", "é"], 3),
    rule: fc.constantFrom(undefined, "Do it."),
    relations: fc.oneof(
      fc.constant({}),
      fc.dictionary(fc.constantFrom(...RELATIONS), fc.array(id, { maxLength: 2 }), { maxKeys: 2 }),
    ),
  });
  const entries = fc.array(entry, { maxLength: 3 });
  let patches = 0;
  holds(
    fc.property(entries, fc.array(entry, { maxLength: 1 }), entries, entries, (...groups) => {
      const [staying, gone, come, later] = groups.map((group, of) =>
        group.map((one, at) => ({ ...one, date: "", tags: [], extra: {}, path: `${of}${at}/${one.id}.md` })),
      );
      const first = patchIndex(knownIndex([...staying, ...gone]), gone, come);
      const second = first && patchIndex(first, [], later);
      if (first) expect(first.text).toBe(writeIndex([...staying, ...come]));
      if (second) expect(second.text).toBe(writeIndex([...staying, ...come, ...later]));
      if (second) patches++;
    }),
    4000,
  );
  expect(patches).toBeGreaterThan(400);
});

test.each(["js", "tsx", "json", "yaml", "scss", "graphql"])(
  "no %s crashes the comparison, or hides a word",
  (language) => {
    const code = awkwardText([..."{}[]()<>#@$:;,'\"`/*-&|? \na1", "//", ": ", "- ", "#{"], 10);
    holds(
      fc.property(code, code, (before, after) => !sameCode(language, `${before}one${after}`, `${before}two${after}`)),
      400,
    );
    expect(sameCode(language, "[".repeat(20_000), `${"[".repeat(20_000)}a`)).toBe(false);
  },
);
