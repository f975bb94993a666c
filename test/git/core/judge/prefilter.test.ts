import fc from "fast-check";
import { CHECKS } from "../../../../src/core/checks/registry.ts";
import { audit } from "../../../../src/core/gates/audit.ts";
import { judge } from "../../../../src/core/judge/judge.ts";
import { stepScope } from "../../../../src/core/judge/scope.ts";
import { RepoReader } from "../../../../src/core/store/repo-reader.ts";
import { Repository } from "../../../../src/lib/git/repository.ts";
import { expect, THOROUGH, test } from "../../../support/fixtures.ts";
import { CONFIG, entryText, KERNEL } from "../../../support/repo.ts";

const ACTS = [
  "add",
  "add",
  "add",
  "code",
  "edit",
  "remove",
  "again",
  "twin",
  "broken",
  "dangling",
  "stray",
  "kernel",
  "config",
  "forbidden",
  "rule",
];
const WAYS = ["merge", "merge", "merge", "plain", "ours", "inner merge"];
const LINES = ["right", "right", "right", "right", "none", "missing", "unknown", "malformed", "inner"];

/** Each step does one thing, right or wrong, and lands in some way with some line. */
function historyOf(steps, start) {
  const stream = [];
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const put = (path, text) => `M 644 inline ${path}\n${data(text)}`;
  const commit = (message, parents, changes) => {
    const from = parents.map((parent, at) => `${at === 0 ? "from" : "merge"} ${parent}\n`).join("");
    stream.push(
      `commit refs/heads/history\nmark :${stream.length + 1}\ncommitter T <t@example.com> ${1800000000 + stream.length} +0000\n${data(message)}${from}${changes}\n`,
    );
    return `:${stream.length}`;
  };
  let [main, old, gone] = [start, "INC-0", "INC-0"];
  for (const [at, [act, way, line]] of steps.entries()) {
    const id = { again: gone, twin: old }[act] ?? `INC-${at}`;
    const entry = (one, fields, folder = "a") =>
      put(`ledger/${folder}/${one}.md`, entryText(one, fields, `Story ${at}.`));
    const changes = {
      add: entry(id),
      code: put("code.txt", `${at}`),
      edit: entry(old),
      remove: `D ledger/a/${old}.md\n`,
      again: entry(id),
      twin: entry(id, {}, `b${at}`),
      broken: entry(id, { date: "soon" }),
      dangling: entry(id, { recurs: "[INC-NONE]" }),
      stray: put(`ledger/a/note${at}.md`, "A note."),
      kernel: put(KERNEL, `## I1. Version ${at}\n`),
      config: put(
        CONFIG,
        ["merges: { style: squash }", "", "ledger: { prefix: INC }", "typo: 1", "ledger: { dir: lessons }", "", ""][
          at % 7
        ],
      ),
      forbidden: put("db/1.sql", `DROP ${at}`),
      rule: put(
        ".agents/rules/db.md",
        `---\npaths: [db]\nenforce:\n  - forbid-text: ${at % 2 ? "DROP" : "NEVER"}\n---\nKeep it.\n`,
      ),
    }[act];
    const right = changes.includes(`/${id}.md`) ? id : "none";
    const said = { right, inner: right, none: "none", unknown: "INC-NONE", malformed: "later" }[line];
    const message = `Step ${at}\n\n${said ? `Ledger: ${said}` : ""}`;
    let side = commit(line === "inner" ? "Work\n\nLedger: INC-NONE" : "Work", [main], changes);
    if (way === "inner merge") side = commit("No line", [side, commit("More", [main], "")], "");
    main =
      way === "plain" ? commit(message, [main], changes) : commit(message, [main, side], way === "ours" ? "" : changes);
    if (act === "add" && way !== "ours") old = id;
    if (act === "remove") gone = old;
  }
  return stream.join("");
}

test.runIf(THOROUGH)("an audit finds all that the judge finds when it is asked about every step", async ({ repo }) => {
  const steps = fc.sample(fc.tuple(...[ACTS, WAYS, LINES].map((names) => fc.constantFrom(...names))), {
    seed: 1,
    numRuns: 500,
    unbiased: true,
  });
  repo.must("git", ["fast-import", "--quiet"], historyOf(steps, repo.head));
  const tip = repo.git("rev-parse", "history");
  const named = (findings) =>
    findings.filter(({ commit }) => commit).map(({ commit, code, id, path }) => `${commit} ${code} ${id ?? path}`);

  const reader = new RepoReader(await Repository.open(repo.dir));
  const timeline = await reader.timeline(tip);
  const verdicts = await Promise.all(timeline.steps.map((step) => judge(reader, stepScope(timeline, step))));
  const judged = verdicts.flatMap((verdict) => verdict?.findings ?? []);
  const { findings, summary } = await audit(new RepoReader(await Repository.open(repo.dir)), tip, () => {});
  Repository.closeAll();

  expect(named(findings)).toEqual(named(judged));
  expect(summary.merges).toBe(
    verdicts.flatMap((verdict) => verdict?.change.messages ?? []).filter(({ owesLine }) => owesLine).length,
  );
  expect(new Set(judged.map(({ code }) => code)).size).toBeGreaterThan(10);
  expect(verdicts.filter((verdict) => verdict?.findings.length === 0).length).toBeGreaterThan(50);
});

test("an audit runs a check that the prefilter has never heard of", async ({ repo }) => {
  const about = (kind) => ({ about: kind, words: () => ({ message: "No." }) });
  const refuse = (code, facts) => ({ code, severity: "error", ...facts });
  const toys = [
    {
      codes: { "file-orig": about("file") },
      watches: { paths: () => ["*.orig"] },
      run: ({ files }) => files.filter(({ act }) => act === "add").map(({ path }) => refuse("file-orig", { path })),
    },
    {
      codes: { "notes-shrank": about("file") },
      watches: { paths: () => ["docs/notes.md"], texts: true },
      run: ({ files }) =>
        files
          .filter(({ before = "", after = "" }) => after.length < before.length)
          .map(({ path }) => refuse("notes-shrank", { path })),
    },
    {
      codes: { "subject-wip": about("message") },
      watches: { messageKeys: ["subject"] },
      run: ({ commits }) =>
        commits.filter(({ subject }) => subject.includes("WIP")).map(({ commit }) => refuse("subject-wip", { commit })),
    },
  ];
  repo.unhooked.commit("Notes", { "docs/notes.md": "one two" });
  const culprits = [
    repo.unhooked.commit("Leftover", { "src/a.ts.orig": "a" }),
    repo.unhooked.commit("Trim", { "docs/notes.md": "one" }),
    repo.unhooked.commit("WIP", { "src/b.ts": "b" }),
  ];

  // One at a time, since a check that watches every subject sends every step to the judge.
  for (const [at, toy] of toys.entries()) {
    CHECKS.push(toy);
    try {
      const { findings } = await audit(new RepoReader(await Repository.open(repo.dir)), repo.head, () => {});
      expect(findings).toMatchObject([{ code: Object.keys(toy.codes)[0], severity: "error", commit: culprits[at] }]);
    } finally {
      CHECKS.pop();
      Repository.closeAll();
    }
  }
});
