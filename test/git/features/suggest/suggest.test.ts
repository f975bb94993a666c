import { expect, IN_CI, test } from "../../../support/fixtures.ts";

const cache = (key) => ({ "src/cache.js": `export const key = ${key};\n` });
const TITLE = "The key's locale was missing";

/** main has a fix, and `topic` has a second one that rewrites it. */
function fixTwice(repo) {
  repo.unhooked.commit("Add the cache", cache("path"));
  const first = repo.unhooked.commit("Fix the key", cache("path + user"));
  const second = repo.branchWithCommit("topic", cache("path + locale"), "fix: the key's locale was missing (#12)");
  return { first, second };
}

test("suggest gives evidence for a branch, and its command records an entry that covers the commit", ({ repo }) => {
  const { first, second } = fixTwice(repo);
  const reason = expect.stringContaining(`rewrites 1 line of src/cache.js from the fix ${first.slice(0, 10)}`);
  expect(repo.tryCli("suggest", "main..topic", "--format", "json").json).toEqual({
    format: 1,
    suggestions: [{ commit: second, title: TITLE, reason, paths: ["src/cache.js"] }],
  });
  expect(repo.status).toBe("");

  repo.switch("topic").sh(repo.tryCli("suggest").fixes[0]);
  expect(repo.tryCli("suggest", "--format", "json").json.suggestions.map(({ commit }) => commit)).toEqual([first]);
});

test("a refused merge offers the suggestion before none, and records it with its evidence", ({ repo }) => {
  const { second } = fixTwice(repo);
  repo.commitEntry("INC-7K3QXM", { paths: "[src]" });
  const earlier = /Earlier incidents on the same paths\W+INC-7K3QXM/;
  const report = repo.cli("report", "main..topic");
  expect(report).toMatch(earlier);
  expect(report).toMatch(/locale was missing.*Ledger: none/s);
  expect(repo.tryCli("merge", "topic").fix).toContain(`merge topic --fix ${second.slice(0, 10)}`);

  const refused = repo.merge("topic");
  expect(refused.output).toMatch(earlier);
  expect(refused.output).toContain(`add --fix ${second.slice(0, 10)}`);
  expect(refused.fixes).toEqual([
    expect.stringContaining("Ledger: new The key"),
    "git commit --no-edit --trailer 'Ledger: none'\n",
  ]);
  repo.sh(repo.trySh(refused.fixes[0]).fix);
  const entry = repo.cli("show", /Ledger: (\S+)/.exec(repo.message())[1]);
  expect(entry).toContain(TITLE);
  expect(entry).toMatch(new RegExp(`Fixed in ${second.slice(0, 10)}.*It rewrites 1 line`));
});

test.runIf(IN_CI)("a squash is asked with evidence too, and none still finishes it", ({ repo }) => {
  fixTwice(repo);
  repo.git("merge", "--squash", "topic");
  const refused = repo.tryGit("commit", "-m", "Bring the topic in");
  expect(refused.output).toContain(TITLE);
  repo.sh(refused.fixes[1]);
  expect(repo.message()).toContain("Ledger: none");
});

test("a shallow or partial clone fetches nothing, and says what it could not see", ({ repo }) => {
  fixTwice(repo);
  repo.git("config", "uploadpack.allowFilter", "true");
  const clones = {
    "--depth=2": ["shallow clone ends after 2 commits", [["src/cache.js"]]],
    "--filter=blob:none": ["lacks the contents of 2 fixes", [["src/cache.js"], ["src/cache.js"]]],
    "--filter=tree:0": ["lacks the trees of 2 commits", [[], []]],
  };
  for (const [at, [flag, [note, paths]]] of Object.entries(clones).entries()) {
    repo.git("clone", "-q", "--bare", "-b", "topic", flag, `file://${repo.dir}`, `${repo.home}/clone-${at}`);
    const clone = repo.at(`${repo.home}/clone-${at}`);
    const run = clone.tryCli("suggest", "--format", "json");
    expect(run.stderr).toContain(note);
    expect(run.json.suggestions.map((one) => one.paths)).toEqual(paths);
  }
});

test("a cherry-picked fix is suggested once, and a fix that cites an entry is not", ({ repo }) => {
  const { unhooked } = repo;
  const picked = repo.branchWithCommit("stable", { "a.js": "1" }, "Fix the total");
  unhooked.commit("Fix the tax\n\nLedger: INC-7K3QXM", { "b.js": "1" });
  unhooked.git("cherry-pick", picked);
  unhooked.git("merge", "--no-edit", "stable");
  expect(repo.tryCli("suggest", "--format", "json").json.suggestions.map(({ title }) => title)).toEqual([
    "Fix the total",
  ]);
});
