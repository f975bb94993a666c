import { expect, test } from "vitest";
import { rulesEnforced } from "../../../../../src/core/checks/rules/rules-enforced.ts";
import { requireText } from "../../../../../src/core/guards/kinds/require-text.ts";
import { guarded } from "../../../../support/change.ts";
import { findingsOf, guardTable } from "../../../../support/check-table.ts";

const code = "rule-violated";
const PATTERN = "^\\s*test\\(";
const GUARD = `require-text: '${PATTERN}'`;
const TESTS = 'import { test } from "vitest";\n\ntest("a");\ntest("b");\n';
const change = (files, parts) => guarded([GUARD], files, parts);
const MOVED_OUT = { "db/a.js": [TESTS], "spec/a.js": [undefined, TESTS] };

guardTable({
  valid: {
    "an edit that keeps the count": change({ "db/a.js": [TESTS, TESTS.replace('"a"', '"c"')] }),
    "a new file with no match": change({ "db/b.js": [undefined, "x"] }),
    "deleting a file that had none": change({ "db/b.js": ["x"] }),
    "a rename with an edit": change({ "db/a.js": [TESTS], "db/b.js": [undefined, `${TESTS}x();\n`] }),
    "a match that moves to another reached file": change({
      "db/a.js": [TESTS, TESTS.replace('test("b");\n', "")],
      "db/b.js": ['test("c");\n', 'test("c");\n  test("b");\n'],
    }),
    "a rename out of reach, whose matches stay in reach": change({ ...MOVED_OUT, "db/b.js": ["x", TESTS] }),
    "a match that moves to a file which the rule comes to reach": change(
      { "db/a.js": [TESTS, "x"], "spec/a.js": ["y", TESTS] },
      {
        rulesAfter: guarded([`${GUARD}\n    in: [db, spec]`], {}).enforcement.rules,
      },
    ),
    "a match that moves into the place of one that moves on": change({
      "db/a.js": ['test("a");', "x"],
      "db/b.js": ['test("b");', 'test("a");'],
      "db/c.js": ["z", 'test("b");'],
    }),
    "a match that moves in beside one that is rewritten": change({
      "db/a.js": ['test("a");', "x"],
      "db/b.js": ['test("b");', 'test("c");\ntest("a");'],
    }),
    "a rename that the rule follows": change(MOVED_OUT, {
      rulesAfter: guarded([`${GUARD}\n    in: [spec]`], {}).enforcement.rules,
    }),
  },
  invalid: {
    "a match that is lost": [
      change({ "db/a.js": [TESTS, TESTS.replace('test("a', 'test.skip("a')] }),
      { code, message: 'requires text that this file loses: test("a");' },
    ],
    "a deletion, beside an unrelated new file": [
      change({ "db/a.js": [TESTS], "db/b.js": [undefined, 'test("c");\ntest("d");\n'] }),
      { code, message: "requires this file", fix: "git checkout 1111111111 -- db/a.js" },
    ],
    "a rename that loses one": [
      change({ "db/a.js": [TESTS], "db/b.js": [undefined, TESTS.replace('test("b");\n', "")] }),
      { code, path: "db/b.js", movedFrom: "db/a.js" },
    ],
    "a match that moves out of reach": [change({ "db/a.js": [TESTS, "x"], "spec/a.js": [undefined, TESTS] }), { code }],
    "two lost matches, of which one arrives": [
      change({ "db/a.js": [TESTS, "x"], "db/b.js": [TESTS, "y"], "db/c.js": [undefined, TESTS] }),
      { code, path: "db/b.js" },
    ],
    "a match that moves into the place of one that is lost": [
      change({ "db/a.js": ['test("a");', "x"], "db/b.js": ['test("b");', 'test("a");'] }),
      { code, path: "db/a.js" },
    ],
    "a rename out of reach": [change(MOVED_OUT), { code, path: "db/a.js", message: "would not reach it at spec/a.js" }],
    "a rename that the rule follows to another place": [
      change(MOVED_OUT, { rulesAfter: guarded([`${GUARD}\n    in: [test]`], {}).enforcement.rules }),
      { code },
    ],
    "a rename that only another kind of guard follows": [
      change(MOVED_OUT, { rulesAfter: guarded([`forbid-match: '${PATTERN}'\n    in: [spec]`], {}).enforcement.rules }),
      { code },
    ],
    "a match that moves to a file which the rule still does not reach": [
      change({ "db/a.js": [TESTS, "x"], "spec/a.js": ["y", TESTS] }, { rulesAfter: change({}).enforcement.rules }),
      { code, movedFrom: undefined },
    ],
    "two lost matches, of which one arrives in a file that the rule reaches before and after": [
      change(
        { "db/a.js": [TESTS, "x"], "db/b.js": [TESTS, "y"], "db/c.js": ["z", TESTS] },
        { rulesAfter: change({}).enforcement.rules },
      ),
      { code, path: "db/b.js" },
    ],
    "a lost match, beside another that arrives": [
      change({ "db/a.js": ['test("a");\n', "x"], "db/b.js": ['test("b");\n', "y"], "db/c.js": ["z", 'test("b");\n'] }),
      { code, path: "db/a.js" },
    ],
    "a rename that only another pattern follows": [
      change(MOVED_OUT, { rulesAfter: guarded(["require-text: import\n    in: [spec]"], {}).enforcement.rules }),
      { code },
    ],
  },
});

test("a sample is refused when it has no match", () => {
  expect([TESTS, "// test()"].map((sample) => requireText.refuses(PATTERN, sample))).toEqual([false, true]);
});

test("another rule with the same pattern follows a rename only if the change brings it", () => {
  const { enforcement } = change(MOVED_OUT);
  const [other] = guarded([`${GUARD}\n    in: [spec]`], {}).enforcement.rules;
  const both = [...enforcement.rules, { ...other, path: ".agents/rules/other.md" }];
  const count = (rules) =>
    findingsOf(rulesEnforced, { enforcement: { ...enforcement, rules, rulesAfter: both } }).length;
  expect([count(both), count(enforcement.rules)]).toEqual([1, 0]);
});

test("a branch that is behind may move a match that the target has since rewritten", () => {
  const parts = change({ "db/a.js": ['test("a");', "x"], "db/b.js": ["y", 'test("a");'] });
  parts.enforcement.files[0].earlier.unshift('test("new");');
  expect(findingsOf(rulesEnforced, parts)).toEqual([]);
});

test("and may move one into a file to which the target has since added another", () => {
  const parts = change({ "db/a.js": ['test("a");', "x"], "db/b.js": ['test("b");', 'test("b");\ntest("a");'] });
  parts.enforcement.files[1].earlier.unshift('test("b");\ntest("new");');
  expect(findingsOf(rulesEnforced, parts)).toEqual([]);
});
