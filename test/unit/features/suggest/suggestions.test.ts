import fc from "fast-check";
import { expect, test } from "vitest";
import { readLineValues } from "../../../../src/core/model/ledger/line.ts";
import { answeredByMerges, namedCommitTest } from "../../../../src/features/suggest/coverage.ts";
import { countRewritten, pairsOfFixes } from "../../../../src/features/suggest/rewrites.ts";
import { messageSignals, titleOfSubject } from "../../../../src/features/suggest/signals.ts";
import { incidentsOn, rankSuggestions, withoutEvidence } from "../../../../src/features/suggest/suggestion.ts";

test.each([
  ["fix(cache): add the locale", "", "fix"],
  ["Fixed the total", "", "fix"],
  ["Hotfix for the cart", "", "fix"],
  ['Revert "Cache the locale"', "This reverts commit 1a2b3c4d.", "revert"],
  ["cart: roll back the new total", "", "revert"],
  ["cart: count refunds", "Regression from\n1a2b3c4d", "Regression from 1a2b3c4d"],
  ["cart: count refunds", 'Fixes: 1a2b3c4d5e6f ("cart: sum")', "Fixes: 1a2b3c4d5e6f"],
  ["Count refunds", "PR #412 broke the total.", "#412 broke"],
  ["Fix the total", "Introduced in https://example.com/a/b/pull/7.", "Introduced in https://example.com/a/b/pull/7"],
  ["Fix the total", "Fixes #412", "fix"],
  ["Use the new total", "It was introduced in #412.", undefined],
  ["Count refunds", "Broken by defaced input.", undefined],
  ["Add a prefix and a fixture", "", undefined],
  ["Use a fixed-width font", "", undefined],
  ["Add a revert button", "", undefined],
  ["fixup! Fix the total", "", undefined],
  ["Fix a typo", "", undefined],
  ["docs(cart): fix the example", "", undefined],
  ["Bump cart from 1 to 2", "Regression from 1a2b3c4d", undefined],
  ['Revert "Revert "Cache the locale""', "", undefined],
])("the signal of %s / %s", (subject, body, expected) => {
  const signals = messageSignals(subject, body);
  expect(signals && (signals.culprit ?? (signals.isRevert ? "revert" : "fix"))).toBe(expected);
});

test.each([
  ["fix: the total was wrong (#12)", "The total was wrong"],
  ["fix(cart)!: count refunds", "cart: count refunds"],
  ["fix: getTotal throws", "getTotal throws"],
  ['Revert "feat: cache it (#1)" (#2)', "Reverted: Cache it"],
  ["fix:", "fix:"],
])("the title of %s", (subject, title) => {
  expect(titleOfSubject(subject)).toBe(title);
});

test("a Ledger: new line gives a suggested title back unchanged", () => {
  const parts = fc.array(fc.constantFrom("fix", "fix: ", "fix(a): ", "-", ":", " ", "<a>", "b", "...", " (#1)"));
  const property = fc.property(parts, (some) => {
    const title = titleOfSubject(some.join(""));
    if (messageSignals(some.join(""), "")) expect(readLineValues([`new ${title}`])?.titles).toEqual([title]);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

const LINE = "const key = path + locale;";

test.each([
  ["a changed line", LINE, ["const key = path;"], 1],
  ["a line that was only indented", LINE, [`  ${LINE}`], 0],
  ["a short line", "return;", [], 0],
  ["a comment", "// The key holds the locale.", [], 0],
])("rewritten lines: %s", (_, line, added, count) => {
  expect(countRewritten({ added: [line], removed: [] }, { added, removed: [line] })).toBe(count);
});

test("only fixes of the same code within 30 days are compared", () => {
  const fix = (day, path) => ({ day, time: day * 86_400, paths: [path] });
  const fixes = [fix(70, "a.js"), fix(30, "a.js"), fix(3, "package.json"), fix(2, "package.json"), fix(1, "a.js")];
  expect(pairsOfFixes(fixes).map(({ later, earlier }) => [later.day, earlier.day])).toEqual([[30, 1]]);
});

function signalled(id, subject, paths, rewrites?) {
  return { id, subject, day: "2026-12-01", signals: messageSignals(subject, ""), paths, rewrites };
}

const EARLIER = { id: "2b".repeat(20), subject: "Fix it", day: "2026-11-30", path: "a.js", lines: 1 };

test("suggestions are ranked by signal, and prose is left out", () => {
  const commits = [
    signalled("prose", "Fix the example", ["README.md"]),
    signalled("job", "Fix the job", [".github/workflows/ci.yml"]),
    signalled("plain", "Fix the total", ["a.js"]),
    signalled("tested", "Fix the total", ["a.js", "test/a.js"]),
    signalled("revert", "Revert the total", ["a.js"]),
    signalled("again", "Fix the total", ["a.js"], EARLIER),
    signalled("named", "Fix a regression from #4", ["a.js"]),
  ];
  expect(
    rankSuggestions(commits)
      .map(({ commit }) => commit)
      .join(),
  ).toBe("named,again,revert,tested,plain,job");
});

test("a recent fix outranks a stronger sign from years ago, and a date in the future gains nothing", () => {
  const commits = [
    { ...signalled("old", "Fix a regression from #4", ["a.js"]), day: "2016-12-01" },
    { ...signalled("future", "Fix the total", ["a.js"]), day: "2099-01-01" },
    signalled("tested", "Fix the total", ["a.js", "test/a.js"]),
    { ...signalled("named", "Fix a regression from #4", ["a.js"]), day: "2026-06-01" },
  ];
  const ranked = rankSuggestions(commits, Date.parse("2026-12-02"));
  expect(ranked.map(({ commit }) => commit).join()).toBe("named,tested,future,old");
});

test("a story covers its commit, and not the fix that it rewrote", () => {
  const [{ commit, story }] = rankSuggestions([signalled("1a".repeat(20), "Fix the total", ["a.js"], EARLIER)]);
  expect([commit, EARLIER.id].map(namedCommitTest([withoutEvidence(story)]))).toEqual([true, false]);
});

test.each([
  ["Ledger: INC-7K3QXM", ["b"], ["b"]],
  ["Ledger: INC-7K3QXM", ["a", "b"], []],
  ["Ledger: INC-7K3QXM", ["root"], []],
  ["Ledger: none", ["b"], []],
])("a merge with %s, and the suspects %s", (body, suspects, answered) => {
  const commit = (id, parents, text = "") => ({ id, parents, subject: id, body: text });
  const commits = [commit("merge", ["root", "b"], body), commit("b", ["a"]), commit("a", ["root"]), commit("root", [])];
  expect([...answeredByMerges(commits, new Set(suspects))]).toEqual(answered);
});

test("earlier incidents are those on the paths that still stand, newest first", () => {
  const entry = (id, date, more = {}) => ({ id, date, paths: ["src"], status: "active", relations: {}, ...more });
  const entries = [
    entry("old", "2026-01-01"),
    entry("new", "2026-02-01"),
    entry("elsewhere", "2026-03-01", { paths: ["db"] }),
    entry("nowhere", "2026-03-01", { paths: [] }),
    entry("wrong", "2026-03-01", { status: "withdrawn" }),
    entry("promotion", "2026-03-01", { relations: { promotes: ["old"] } }),
  ];
  expect(incidentsOn(["src/a.js"], entries).map(({ id }) => id)).toEqual(["new", "old"]);
});
