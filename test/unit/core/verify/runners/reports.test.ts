import { expect, test } from "vitest";
import { readCargoOutput } from "../../../../../src/core/verify/runners/cargo.ts";
import { readGoEvents } from "../../../../../src/core/verify/runners/go.ts";
import { readJestReport } from "../../../../../src/core/verify/runners/jest-report.ts";
import { junitResultsOf } from "../../../../../src/core/verify/runners/junit.ts";
import { decodeReport, readJunitCases } from "../../../../../src/core/verify/runners/junit-xml.ts";
import { resultsOfNodeEvents } from "../../../../../src/core/verify/runners/node.ts";
import { readPytestReport } from "../../../../../src/core/verify/runners/pytest.ts";
import { foldResults } from "../../../../../src/core/verify/runners/reports.ts";
import { readTap } from "../../../../../src/core/verify/runners/tap.ts";

const linesOf = (results) => foldResults(results).map(({ name, outcome }) => `${name}: ${outcome}`);
const suite = (...cases) =>
  `<testsuite>${cases.map(([group, name, body = ""]) => `<testcase classname="${group}" name="${name}">${body}</testcase>`).join("")}</testsuite>`;

test.each([
  [
    [
      ["tests.test_a.TestG", "test_p[1]"],
      ["tests.test_a.TestG", "test_p[a.b]", "<error/>"],
    ],
    ["TestG > test_p: failed"],
  ],
  [
    [
      ["tests.test_a", "test_p[1]", "<skipped/>"],
      ["tests.test_a", "test_p[2]"],
    ],
    ["test_p: passed"],
  ],
  [[["tests.test_ab", "test_p"]], []],
])("pytest's cases %j", (cases, lines) => {
  expect(linesOf(readPytestReport(suite(...cases), ["tests/test_a.py"]).results)).toEqual(lines);
});

test.each([
  [["shop.CartTest", "adds(int)[2]", "<failure>\u001b[31mno</failure>"], ["adds: failed"]],
  [["shop.CartTest$Empty", "adds()"], ["Empty > adds: passed"]],
  [["admin.CartTest", "adds"], []],
  [["shop.OtherTest", "adds"], []],
])("the JUnit case %j", (one, lines) => {
  expect(linesOf(junitResultsOf(readJunitCases(suite(one)), "test/shop/CartTest.java", "adds"))).toEqual(lines);
});

test.each([
  ["ok 1 - a\nnot ok 2 - b\nok 3 - c # SKIP\n1..3\n", ["a: passed", "b: failed", "c: skipped"]],
  ["TAP version 13\n# a\nok 1 is\nnot ok 2 is\n# b\nok 3 is\n\n1..3\n# tests 3\n", ["a: failed", "b: passed"]],
  ["TAP version 14\n# Subtest: t.js\n    ok 1 - a\n    1..1\nok 1 - t.js\n1..1\n", ["a: passed"]],
])("the TAP %j", (text, lines) => {
  const { report, isWhole } = readTap(text, "t.js");
  expect([linesOf(report.results), isWhole]).toEqual([lines, true]);
});

test("node's subtests fold into their test, and its groups don't", () => {
  const ended = [
    { name: "row", nesting: 2, isGroup: false, outcome: "failed" },
    { name: "a", nesting: 1, isGroup: false, outcome: "failed" },
    { name: "g", nesting: 0, isGroup: true, outcome: "failed" },
    { name: "b", nesting: 0, isGroup: false, outcome: "passed" },
  ];
  expect(linesOf(resultsOfNodeEvents("t.js", ended))).toEqual(["g > a: failed", "b: passed"]);
});

test("a Go test whose subtests all skip is skipped", () => {
  const events = '{"Action":"skip","Test":"TestA/x"}\n{"Action":"pass","Test":"TestA"}\n';
  expect(readGoEvents(events).tests.get("TestA").outcome).toBe("skipped");
});

test("cargo's rows fold, and other files' tests are left out", () => {
  const lines = [
    "a::t::rows::case_1 ... ok",
    "a::t::rows::case_2 ... FAILED",
    "a::b::t::x ... ok",
    "a::t::p - should panic ... ok",
  ];
  const text = `${lines.map((line) => `test ${line}\n`).join("")}test result: FAILED.`;
  const results = readCargoOutput(text, "src/a.rs", ["a"], "mod b; mod t { fn rows() {} fn p() {} }");
  expect(linesOf(results)).toEqual(["t > rows: failed", "t > p: passed"]);
});

test.each([
  ["ISO-8859-1", Buffer.from("caf\xe9", "latin1"), "café"],
  ["Shift_JIS", Buffer.from([0x83, 0x65, 0x83, 0x58, 0x83, 0x67]), "テスト"],
  ["UTF-8", Buffer.from("café"), "café"],
  ["UTF-16", Buffer.from("café"), "café"],
  ["IBM850", Buffer.from("plain"), "plain"],
])("a JUnit report that declares %s keeps its test's name", (encoding, name, expected) => {
  const start = `<?xml version="1.0" encoding="${encoding}"?><testsuite><testcase name="`;
  const report = Buffer.concat([Buffer.from(start), name, Buffer.from('"/></testsuite>')]);
  expect(readJunitCases(decodeReport(report))).toMatchObject([{ name: expected }]);
});

test("half a report is none", () => {
  expect(readJestReport('{"testResults":[', "/p", ["a.js"])).toBeUndefined();
  expect(readJunitCases(suite(["a", "b"]).slice(0, -5))).toBeUndefined();
  expect(readCargoOutput("test a ... ok\n", "a.rs", [], "")).toBeUndefined();
  expect(readGoEvents('{"Action":"pass","Test":"TestA"}\n{"Act').outcome).toBeUndefined();
  for (const text of ["", "ok 1 - a\n", "1..2\nok 1 - a\n"]) expect(readTap(text, "t.js").isWhole).toBe(false);
});
