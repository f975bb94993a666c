import { expect, IN_CI, test } from "../../../support/fixtures.ts";
import { writeHistory } from "../../../support/history.ts";
import { entryPath, entryText } from "../../../support/repo.ts";

test("search ranks entries, rules, knowledge and RFCs, whatever the spelling or the script", ({ repo }) => {
  writeHistory(repo);
  const search = (...words) => repo.tryCli("search", ...words, "--format", "json").json.results;
  const firsts = {
    "which migratoin was edited": "INC-M4T8RW",
    "don hang tru tien": "INC-9BQ5ZE",
    "thanh toán": "INC-9BQ5ZE",
    ﾀｲﾑｱｳﾄ: "INC-H6V1CN",
    接続: "INC-H6V1CN",
    idempot: "INC-R3G2SK",
    "inc-7k3qxm": "INC-7K3QXM",
    keyFor: "caching",
    "rfc 0001": "RFC-0001",
    xylophone: undefined,
  };
  expect(Object.keys(firsts).map((text) => search(text)[0]?.id)).toEqual(Object.values(firsts));
  expect(search("zurich")).toMatchObject([{ kind: "knowledge", snippet: "The Zürich replica lags by a minute." }]);
  expect(search("cahce", "--kind", "rule")[0].id).toBe("caching");
  expect(repo.tryCli("search", "cache", "--limit", "1")).toExit(0, /\d more/);
  expect(repo.tryCli("search", "?")).toExit(2, "Give a word");
});

test.runIf(IN_CI)("why leads from a path to its rule, its incidents, their merges and what came after", ({ repo }) => {
  const merges = writeHistory(repo);
  const why = (subject) => repo.tryCli("why", subject, "--format", "json").json;
  const chain = ["INC-7K3QXM", "INC-2D9FHA", "INC-X0P7JD"];
  for (const subject of ["src/cache/new.ts", "caching", "inc-2d9fha"]) {
    const { rules, entries } = why(subject);
    expect(rules.map(({ name }) => name)).toEqual(["caching"]);
    expect(entries.map(({ id, landed }) => [id, landed.commit])).toEqual(chain.map((id) => [id, merges[id]]));
  }
  expect(repo.cli("why", "caching")).toMatch(
    /why: Keys drift[\s\S]*in merge \w+: Merge fix-0[\s\S]*happened again as INC-X0P7JD/,
  );
  expect(why("i3").rfcs).toMatchObject([{ number: "0001", landed: { commit: merges.I3 } }]);
  expect(repo.tryCli("why", "cachng")).toExit(2, 'Did you mean "caching"');
  expect(repo.tryCli("why", "README.md")).toExit(0, "No rule and no entry");

  // What is remembered of one history must not speak for another.
  repo.unhooked.git("reset", "-q", "--soft", `${merges["INC-X0P7JD"]}^`);
  expect(repo.cli("why", "INC-X0P7JD")).toContain("not landed yet");
  const redone = repo.unhooked.commit("Redo");
  expect(why("INC-X0P7JD").entries.at(-1).landed).toMatchObject({ commit: redone, isMerge: false });
});

test("stats counts merges and waits, and blames a rule only if it was there first", ({ repo }) => {
  writeHistory(repo);
  repo.write({ [entryPath("INC-EARLY")]: entryText("INC-EARLY", { date: "2026-07-20", recurs: "[INC-7K3QXM]" }) });
  const stats = repo.tryCli("stats", "--format", "json").json;
  expect(stats.recurred).toMatchObject([
    { id: "INC-2D9FHA", rules: [".agents/rules/caching.md"], recurrences: [{ id: "INC-X0P7JD" }] },
  ]);
  expect(stats.merges.map((month) => Object.values(month).join(" "))).toEqual([
    "2026-07 2 1 0",
    "2026-08 1 1 0",
    "2026-09 1 0 0",
    "2026-10 1 0 1",
    "2026-11 1 0 0",
    "2026-12 1 2 0",
  ]);
  expect(stats.pending.map(({ id }) => id)).toEqual(["INC-EARLY", "INC-9BQ5ZE", "INC-X0P7JD"]);
  expect(stats.timeToRule).toEqual({ atOnce: 3, later: 1, medianDays: 10, mostDays: 10 });
  expect(repo.cli("stats")).toMatch(/happened again\n {2}INC-2D9FHA {2}Every cache key/);
});

test("stats, why and the site agree on what guards a lesson, and on its exceptions", ({ repo }) => {
  repo.write({
    [entryPath("INC-A")]: entryText("INC-A"),
    [entryPath("INC-B")]: entryText("INC-B", { rule: "Key by locale.", promotes: "[INC-A]" }),
    [entryPath("INC-C")]: entryText("INC-C", { rule: "Read the logs." }),
    [entryPath("INC-D")]: entryText("INC-D"),
    "src/a.ts": "key = path // ledgerline-allow keys: images have no language\n",
  });
  repo.stage().cli("rule", "add", "keys", "--from", "INC-A", "--forbid-text", "key = path", "--in", "src");
  const excused = [{ path: "src/a.ts", line: 1, reason: "images have no language" }];
  expect(repo.tryCli("stats", "--format", "json").json).toMatchObject({
    protection: { guarded: 1, written: 1, pending: 1 },
    lessons: [{ id: "INC-B", guardedBy: [".agents/rules/keys.md"] }, { protection: "written" }, { id: "INC-D" }],
    guarding: [{ name: "keys", guards: [{ number: 1, in: ["src"], excused }] }],
  });
  expect(repo.tryCli("why", "src/a.ts", "--format", "json").json.rules).toMatchObject([{ guards: [{ excused }] }]);
  for (const args of [["stats"], ["why", "INC-B"]])
    expect(repo.cli(...args)).toMatch(/guard 1 {2}forbid-text: key = path.*\n +except src\/a.ts:1: images have no/);
  repo.cli("site", "--out", "../site");
  expect(repo.read("../site/entries/INC-B.html")).toMatch(/Guarded by.*key = path.*images have no language/);
  expect(repo.read("../site/entries/INC-C.html")).toContain("only written down");
});

test("add names a similar entry, and the command that it prints records the recurrence", ({ repo }) => {
  writeHistory(repo);
  expect(repo.tryCli("add", "--title", "The disk filled up").stderr).toBe("");
  const added = repo.tryCli("add", "--title", "Cache keys missed the currency", "--body", "Again.");
  expect(added.stderr).toContain("like:\n  INC-7K3QXM");
  repo.sh(added.fix);
  const conflict = "<<<<<<< HEAD\nOurs.\n=======\nTheirs.\n>>>>>>> topic";
  expect(repo.tryCli("add", "--amend", added.stdout.trim(), "--body", conflict)).toExit(2, "conflict marker");
  expect(repo.tryCli("show", added.stdout.trim(), "--format", "json").json.entry).toMatchObject({
    recurs: ["INC-7K3QXM"],
    body: "Again.",
  });
  expect(repo.git("diff", "--name-only")).toBe("");
  expect(repo.tryCli("add", "--amend", "INC-7K3QXM", "--title", "Softer")).toExit(2, "has landed");
});
