import { expect, test } from "vitest";
import { readGuards } from "../../../../src/core/guards/read-guards.ts";
import { withGuardEdits } from "../../../../src/features/rules/guard-edits.ts";
import { guardItemsOf } from "../../../../src/features/rules/typed-guards.ts";
import { readDocument } from "../../../../src/lib/formats/markdown/front-matter.ts";

const ruleText = (enforce) => `---\ntitle: T # kept\n${enforce}---\nBody.\n`;
const guardsIn = (text) => readGuards(readDocument(text).value).value;

const RULE = ruleText(`enforce:
  # Slow, but worth it.
  - verify: make check
  - forbid-text: "DROP" # the incident
    catches: ["DROP x"]
    exceptions: true
  - forbid_text: ["one", "two"]
    level: warn
  - forbid: [edit, delete]
`);

test.for([
  [{ forbid: ["edit", "delete"] }, [{ forbid: ["edit", "delete"], exceptions: true }]],
  [{ forbidText: ["a"], exceptions: false, level: "error" }, [{ "forbid-text": "a" }]],
  [
    { forbidText: ["a"], verify: ["make"], in: ["src"], level: "warn", catches: ["a"], spares: ["b"] },
    [
      { "forbid-text": "a", in: ["src"], level: "warn", exceptions: true, catches: ["a"], spares: ["b"] },
      { verify: "make", in: ["src"], level: "warn" },
    ],
  ],
  [{ exceptions: false }, []],
])("a setting goes to each guard that can take it: %j", ([options, items]) => {
  expect(guardItemsOf(options)).toEqual(items);
});

test.for([
  [{ in: ["src"] }, "--in is a setting of a guard"],
  [{ verify: ["make"], catches: ["a"] }, "sample for a pattern"],
  [{ verify: ["make"], exceptions: true }, "Leave --exceptions out"],
  [{ forbidText: ["a", "b"], spares: ["c"] }, "2 are given"],
])("a setting that fits no one guard is refused: %j", ([options, words]) => {
  expect(() => guardItemsOf(options)).toThrow(words);
});

test.for([1, 2, 3, 4, 5])("removing guard %i removes the one that has that number, and no comment", (number) => {
  const edited = withGuardEdits(RULE, { removeGuard: [String(number)] });
  expect(guardsIn(edited)).toEqual(guardsIn(RULE).toSpliced(number - 1, 1));
  for (const comment of ["# kept", "# Slow, but worth it.", "# the incident"]) expect(edited).toContain(comment);
});

test.for([
  [{ guard: "2", forbidText: ["DROP\\s"] }, 1, { value: "DROP\\s" }],
  [{ guard: "forbid-text:DROP", exceptions: false }, 1, { exceptions: undefined }],
  [{ guard: "2", catches: ["DROP y"], in: ["db"] }, 1, { catches: ["DROP x", "DROP y"], in: ["db"] }],
  [{ guard: "2", catches: [""] }, 1, { catches: undefined }],
  [{ forbidText: ["DROP"], level: "warn" }, 1, { level: "warn" }],
  [{ guard: "forbid-text:two", level: "error" }, 3, { level: undefined }],
  [{ guard: "forbid:delete,edit", forbid: ["delete"] }, 0, { value: ["delete"] }],
  [{ guard: "verify", verify: ["make test"] }, 4, { value: "make test" }],
])("%j changes that guard alone", ([edits, at, change]) => {
  const before = guardsIn(RULE);
  const edited = withGuardEdits(RULE, edits);
  expect(guardsIn(edited)).toEqual(before.with(at, { ...before[at], ...change }));
  expect(edited).toMatch(/# Slow, but worth it.\n {2}- verify: .*\n {2}- forbid-text: .* # the incident\n/);
});

test.for([
  [{ removeGuard: ["6"] }, /no guard "6"[\s\S]*5 {2}verify: make check/],
  [{ removeGuard: ["forbid-text"] }, "names several guards"],
  [{ level: "warn" }, "--guard NUMBER"],
  [{ guard: "1" }, "Say what to change"],
  [{ guard: "1", forbidText: ["a", "b"] }, "one guard with one"],
  [{ guard: "1", level: "warn", removeGuard: ["2"] }, "second command"],
])("%j is refused", ([edits, words]) => {
  expect(() => withGuardEdits(RULE, edits)).toThrow(words);
});

test("several guards go by the numbers that they had, and the key goes with the last", () => {
  expect(guardsIn(withGuardEdits(RULE, { removeGuard: ["1", "3", "4", "5"] }))).toMatchObject([{ value: "DROP" }]);
  expect(withGuardEdits(ruleText("enforce:\n  verify: make\n"), { removeGuard: ["1"] })).toBe(ruleText(""));
});

test("a guard that makes its rule invalid can be replaced, and CRLF stays", () => {
  const broken = ruleText('enforce:\n  - forbid-text: "("\n').replaceAll("\n", "\r\n");
  const edited = withGuardEdits(broken, { guard: "1", forbidText: ["\\("] });
  expect(edited).toBe(broken.replace('"("', "\\("));
});

test.for([
  ["  - verify: make\n", {}, true],
  ["  - forbid: [edit]\n", {}, undefined],
  ["  - forbid: [edit]\n", { exceptions: true }, true],
  ["  - forbid: [edit]\n    exceptions: true\n", {}, true],
])("an added guard follows the rule on exceptions: %j %j", ([items, settings, exceptions]) => {
  const edited = withGuardEdits(ruleText(`enforce:\n${items}`), { forbidText: ["a"], ...settings });
  expect(guardsIn(edited).find(({ value }) => value === "a").exceptions).toBe(exceptions);
});
