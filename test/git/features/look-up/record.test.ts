import fc from "fast-check";
import { expect, THOROUGH, test } from "../../../support/fixtures.ts";
import { CONFIG, entryPath, entryText, INDEX } from "../../../support/repo.ts";

const json = (repo, ...args) => repo.tryCli(...args, "--format", "json").json;
const entry = (id, fields, body?) => ({ [entryPath(id)]: entryText(id, fields, body) });
const rule = (name, from, guard) => ({
  [`.agents/rules/${name}.md`]: `---\nfrom: [${from}]\nenforce:\n  - ${guard}\n---\n`,
});

test("a correction reaches every reader, and the lesson stays guarded", ({ repo }) => {
  repo.unhooked.commit("Record", {
    ...entry("INC-A", { title: "Teh cache", severity: "low", owner: "ops" }),
    ".agents/rules/keys.md":
      "---\ntitle: Teh cache\nfrom: [INC-A]\nenforce:\n  - forbid-text: BUG\n---\n\n## Why\n\nTeh cache (INC-A).\n",
  });
  repo.cli("add", "--corrects", "INC-A", "--title", "Warm cache", "--field", "severity=high", "--field", "owner=");
  repo.commit("Correct");
  expect(json(repo, "list", "--field", "severity=high").entries).toEqual([
    expect.objectContaining({ id: "INC-A", title: "Warm cache", state: "guarded", extra: { severity: "high" } }),
  ]);
  expect(json(repo, "search", "warm", "--kind", "entry").results[0]).toMatchObject({ id: "INC-A", state: "guarded" });
  expect(repo.read(INDEX) + repo.read(".agents/rules/keys.md")).not.toContain("Teh");
  expect(repo.tryCommit("Bring it back", { "a.txt": "BUG\n" })).toExit(1, '"Warm cache"');
  const promotion = repo.cli("promote", "INC-A", "--rule", "Mind the keys.").split(/\s/)[0];
  expect(repo.tryCli("add", "--title", "Wrong", "--withdraws", promotion)).toExit(0, "The rule keys still binds");
});

test("why FILE:LINE finds a fix by its id, through a squash and a rename, and no other line", ({ repo }) => {
  const git = repo.unhooked;
  const fixOf = (place) => json(repo, "why", place).subject.line.fixOf;
  git.commit("Start", { "a.js": "one();\ntwo();\nthree();\nfour();\nfive();\n" });
  git.commit("Fix one", { "a.js": (text) => text.replace("one()", "one(locale)") });
  git.commit("Tune five", { "a.js": (text) => text.replace("five()", "five(5)") });
  const landed = repo.cli("add", "--fix", "HEAD^");
  git.commit("Record");
  git.switch("-c", "topic").commit("Fix two", { "a.js": (text) => text.replace("two()", "two(locale)") });
  const squashed = repo.cli("add", "--fix", "HEAD");
  git.commit("Record");
  expect(fixOf("a.js:2")).toEqual([squashed]);
  git.switch("main").git("merge", "--squash", "topic");
  git.commit("Squash");
  git.switch("-c", "plain").commit("Fix three", { "a.js": (text) => text.replace("three()", "three(locale)") });
  git.commit("Record", entry("INC-C", {}));
  git.switch("main").merge("plain", "-m", "Merge\n\nLedger: INC-C");
  git.git("mv", "a.js", "b.js");
  git.commit("Move and indent", { "b.js": (text) => text.replace("one", "  one") });
  repo.write({ "b.js": (text) => `draft();\n${text}` });
  git.git("config", "blame.ignoreRevsFile", "missing");
  expect([2, 3, 4, 5, 6].map((line) => fixOf(`b.js:${line}`))).toEqual([[landed], [squashed], ["INC-C"], [], []]);
  expect(repo.tryCli("why", "b.js:2:7")).toExit(0, `That is the fix of ${landed}`);
  expect(repo.tryCli("why", "b.js:1")).toExit(0, "not committed");
  expect(repo.tryCli("why", "b.js:2-4")).toExit(2, "one line");
  expect(repo.tryCli("why", "b.js:7")).toExit(2, "has 6 lines");
});

test.runIf(THOROUGH)("stats answers for a month: by the order of landing, with dead and excused guards", ({ repo }) => {
  const git = repo.unhooked;
  const today = { date: new Date().toLocaleDateString("sv") };
  git.commit("Start", {
    [CONFIG]: "merges:\n  exemptAuthors: [robot]\n",
    "a.test.js": 'test("stays");\n\ntest("goes");\n',
    ...entry("INC-Z", today),
    ...entry("INC-OLD", { date: "2020-01-01" }),
    ...rule("nowhere", "INC-OLD", "{ forbid-text: BUG, in: [gone] }"),
    ...rule("dropped", "INC-OLD", "{ keep-test: goes, in: [a.test.js] }"),
  });
  git.commit("Again", entry("INC-Y", { ...today, recurs: "[INC-Z]" }));
  git.commit("Guard", rule("kept", "INC-Z", "{ keep-test: stays, in: [a.test.js] }"));
  git.commit("And again", entry("INC-X", { ...today, recurs: "[INC-Z]" }));
  git.commit("Guard again", rule("later", "INC-Z", "{ keep-test: stays, in: [a.test.js] }"));
  for (const times of [1, 2, 3])
    git.commit(`Drop ${times}\n\nLedger-Allow: dropped on purpose`, { "a.test.js": 'test("stays");\n' });
  git.commit("Delete the tests, of which the old version still runs", { "a.test.js": null });
  git.with({ GIT_AUTHOR_NAME: "robot" }).branchWithCommit("bump");
  git.merge("bump");

  const stats = json(repo, "stats", "--since", today.date);
  expect(stats.lessons.map(({ id, state }) => `${id} ${state}`)).toEqual([
    "INC-Z guarded",
    "INC-Y pending",
    "INC-X pending",
  ]);
  expect(stats).toMatchObject({
    recurred: [{ id: "INC-Z", rules: [".agents/rules/kept.md"], recurrences: [{ id: "INC-X" }] }],
    cameBack: [{ id: "INC-Y" }, { id: "INC-X" }],
    pending: [{ id: "INC-Y" }, { id: "INC-X" }],
    deadGuards: [
      { name: "dropped", cause: "test-dropped" },
      { name: "nowhere", cause: "no-file" },
    ],
    oftenExcused: [{ name: "dropped", changes: 3 }],
    merges: [],
  });
  expect(json(repo, "show", "INC-OLD").entry.state).toBe("written");
  expect(json(repo, "list", "--since", "2021-01").entries.map(({ id }) => id)).toEqual(["INC-Z", "INC-Y", "INC-X"]);
  expect(json(repo, "stats", "--since", "2999-01").oftenExcused).toEqual([]);
  expect(repo.tryCli("stats", "--since", "last month")).toExit(2, "takes a day or a month");
});

test.runIf(THOROUGH)("each entry has one state, the same in every command and on the site", ({ repo }) => {
  const guards = [
    "forbid-text: BUG",
    "{ forbid-text: BUG, level: warn }",
    "{ forbid-text: BUG, in: [gone] }",
    "require-text: GONE",
  ];
  const draft = fc.record({
    hasRule: fc.boolean(),
    relation: fc.constantFrom("", "", "promotes", "promotes", "supersedes", "withdraws", "recurs", "corrects"),
    back: fc.integer({ min: 1, max: 3 }),
    guard: fc.constantFrom("", "", guards[0], ...guards),
  });
  // One ledger of many small families costs far fewer processes than many ledgers.
  const files = fc.sample(draft, { seed: 24, numRuns: 60 }).flatMap(({ hasRule, relation, back, guard }, at) => {
    const named = relation && at >= back ? { [relation]: `[INC-${at - back + 10}]` } : {};
    const id = `INC-${at + 10}`;
    return [
      entry(id, { paths: "[src]", ...(hasRule && { rule: "A rule." }), ...named }),
      guard ? rule(`r${at}`, id, guard) : {},
    ];
  });
  repo.unhooked.switch("-c", "topic").commit("Record", Object.assign({ "src/a.js": "" }, ...files));
  const statesOf = (items) => Object.fromEntries(items.map(({ id, state }) => [id, state]));
  const states = statesOf(json(repo, "list").entries);
  expect(new Set(Object.values(states)).size).toBe(6);
  expect(statesOf(json(repo, "why", "src/a.js").entries)).toEqual(states);
  expect(statesOf(json(repo, "search", "story", "--kind", "entry", "--limit", "99").results)).toEqual(states);
  expect(statesOf(json(repo, "report", "main..topic").lessons)).toEqual(states);
  for (const state of new Set(Object.values(states))) {
    const id = Object.keys(states).findLast((one) => states[one] === state);
    expect(json(repo, "show", id).entry.state).toBe(state);
  }
  const { lessons, protection, pending } = json(repo, "stats");
  expect(states).toMatchObject(statesOf(lessons));
  expect(Object.keys(statesOf(lessons))).toHaveLength(protection.guarded + protection.written + protection.pending);
  expect(new Set(pending.map(({ id }) => states[id]))).toEqual(new Set(["pending"]));
  repo.cli("site", "--out", "../site");
  const badgeOf = (id) => /class="badge is-(\w+)"/.exec(repo.read(`../site/entries/${id}.html`))[1];
  expect(Object.keys(states).map(badgeOf)).toEqual(Object.values(states));
});
