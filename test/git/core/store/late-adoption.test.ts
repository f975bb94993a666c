import { readFileSync } from "node:fs";
import { join } from "node:path";
import { oldHistoryOf } from "../../../../src/core/store/old-history.ts";
import { listProjectFiles } from "../../../../src/core/store/snapshot.ts";
import { countMissing, findNewestCommits, listCommits } from "../../../../src/lib/git/history/commits.ts";
import { Repository } from "../../../../src/lib/git/repository.ts";
import { expect, THOROUGH, test } from "../../../support/fixtures.ts";
import { CLI, CONFIG, editInvariant, entryPath, entryText, KERNEL, Repo } from "../../../support/repo.ts";

const CACHES = ".git/ledgerline/cache";
const CACHE = `${CACHES}/old-history`;

/**
 * 300 commits on main's first, with merges, times that tie, a second root, and `stable`, which forks early and merges
 * main twice. `extra` gives more changes for some rounds.
 */
function addOldHistory(repo, extra = {}) {
  let [stream, count, main, stable] = ["", 0, repo.head, undefined];
  const commit = (branch, [from, other], changes = "", author = "Old") => {
    stream += `commit refs/heads/${branch}\nmark :${++count}\ncommitter ${author} <old@example.com> ${1e9 + (count >> 2)} +0000\n`;
    stream += `data <<END\nWork ${count}\nEND\n${from ? `from ${from}\n` : ""}${other ? `merge ${other}\n` : ""}${changes}\n`;
    return `:${count}`;
  };
  for (let round = 0; round < 100; round++) {
    const topic = round === 40 ? commit("library", []) : commit("topic", [main]);
    main = commit("main", [commit("main", [main], extra[round]), topic]);
    if (round === 5) stable = commit("stable", [main]);
    if (round === 10 || round === 20) stable = commit("stable", [commit("stable", [stable]), main]);
    if (round === 90) commit("bump", [main], "", "renovate");
  }
  repo.must("git", ["fast-import", "--quiet"], stream);
  repo.git("reset", "-q", "--hard");
}

const put = (path, text) => `M 100644 inline ${path}\ndata ${text.length}\n${text}\n`;

/** What the hook of either end says of a push. Git's own push would read the old history itself. */
function judgePush(repo, hook, branch, before) {
  const tip = repo.git("rev-parse", branch);
  const [ref, old] = [`refs/heads/${branch}`, before ?? "0".repeat(tip.length)];
  const line = hook === "pre-push" ? `${ref} ${tip} ${ref} ${old}` : `${old} ${tip} ${ref}`;
  return repo.run(process.execPath, [CLI, "hook", hook, ...(hook === "pre-push" ? ["empty"] : [])], `${line}\n`);
}

async function inRepository(repo, work) {
  const repository = await Repository.open(repo.dir);
  return work(repository).finally(() => repository.close());
}

function removeObject(repo, id) {
  repo.write({ [`.git/objects/${id.slice(0, 2)}/${id.slice(2)}`]: null });
}

test("the old history's graph lists a range as git does, and needs no old commit for the rest", async ({ fresh }) => {
  const root = fresh.head;
  addOldHistory(fresh);
  const start = fresh.head;
  const adoption = fresh.commit("Adopt", { [CONFIG]: "{}\n" });
  const removal = fresh.commit("Remove", { [CONFIG]: null });
  const [stable, bump, early] = fresh.git("rev-parse", "stable", "bump", "stable~3").split("\n");
  await inRepository(fresh, async (repository) => {
    const history = oldHistoryOf(repository);
    await history.learn([removal, stable]);
    for (const [tips, excluded] of [
      [[stable], [adoption]],
      [[removal], [stable]],
      [[stable, bump], [early]],
      [[removal], []],
    ]) {
      const { commits, findBases } = await history.listRange(tips, excluded);
      expect(commits).toEqual(await listCommits(repository, tips, excluded));
      const edge = commits.flatMap(({ parents }) => parents).filter((id) => !commits.some((one) => one.id === id));
      expect(await findBases()).toEqual(await findNewestCommits(repository, edge));
      expect(await history.count(tips, excluded)).toBe(await countMissing(repository, tips, excluded));
    }
  });

  removeObject(fresh, root);
  await inRepository(fresh, async (repository) => {
    const history = oldHistoryOf(repository);
    const line = await history.readGovernedLine(removal);
    expect([...line.steps.map(({ id }) => id), line.start]).toEqual([removal, adoption, start]);
    expect(await Promise.all([removal, start, bump].map((id) => history.isGoverned(id)))).toEqual([true, false, false]);
    expect(await history.count([start], [])).toBe(301);
  });
  fresh.write({ [CACHE]: null });
  await expect(inRepository(fresh, (repository) => oldHistoryOf(repository).isGoverned(start))).rejects.toThrow(root);
});

test("a large tree's projects follow from those of the last tree, or of none if that is gone", async ({ fresh }) => {
  const blob = fresh.git("rev-parse", "HEAD:README.md");
  const treeOf = (...paths) => {
    const all = [...paths, ...Array.from({ length: 500 }, (_, at) => `src/${at}`)];
    const script = "git read-tree --empty; git update-index --index-info; git write-tree";
    return fresh.must("sh", ["-ec", script], all.map((path) => `100644 ${blob}\t${path}\n`).join(""));
  };
  const list = (tree) => inRepository(fresh, (repository) => listProjectFiles(repository, tree));
  const [api, web, cli] = ["api/.agents/rules/a.md", "web/project.md", "cli/.agents/rules/a.md"];
  const [first, second] = [treeOf(api, web, ".agents/rules/own.md"), treeOf(cli, web)];
  expect(await list(first)).toEqual([api, web]);
  expect(fresh.has(`${CACHES}/project-files`)).toBe(true);
  expect(await list(second)).toEqual([cli, web]);
  removeObject(fresh, second);
  expect(await list(first)).toEqual([api, web]);
});

test.runIf(THOROUGH)("after the install, no hook or command reads the old history again", ({ fresh }) => {
  const root = fresh.head;
  addOldHistory(fresh);
  const start = fresh.head;
  fresh.install();
  fresh.git("update-ref", "refs/remotes/origin/stable", "stable");
  removeObject(fresh, root);
  expect(fresh.tryGit("rev-list", "main").status, "a whole walk now fails").not.toBe(0);

  expect(fresh.tryCommit("Adopt")).toPass();
  fresh.switch("-c", "lesson").commitEntry("INC-A", { paths: "[README.md]" });
  fresh.cli(
    "rule",
    "add",
    "keep",
    "--path",
    "README.md",
    "--from",
    "INC-A",
    "--forbid",
    "delete",
    "--body",
    "Keep it.",
  );
  expect(fresh.tryCommit("Add a rule")).toPass();
  expect(fresh.switch("main").merge("lesson", "-m", "Merge\n\nLedger: INC-A")).toPass();
  for (const [files, ...codes] of [
    [editInvariant(), "kernel-no-marker", "kernel-version"],
    [{ "README.md": null }, "rule-violated"],
    [{ [entryPath("INC-A")]: (text) => `${text}More.\n` }, "entry-edited"],
  ]) {
    expect(fresh.tryCommit("Refused", files)).toFailWith(...codes);
    fresh.git("reset", "-q", "--hard");
  }
  expect(fresh.tryCli("audit")).toExit(0, "Audited 305 commits");
  expect(fresh.tryCli("why", "README.md")).toExit(0, fresh.head.slice(0, 7));
  const range = "HEAD^..HEAD";
  for (const args of [["stats"], ["doctor"], ["check", range], ["report", range], ["settle", "HEAD", "INC-A"]])
    expect(fresh.tryCli(...args)).toExit(0);
  expect(judgePush(fresh, "pre-push", "main")).toPass();
  expect(judgePush(fresh, "pre-receive", "main", start)).toPass();
  expect(fresh.switch("stable").tryCommit("Backport", { "fix.txt": "Fixed." })).toPass();
  expect(judgePush(fresh, "pre-receive", "stable", fresh.git("rev-parse", "HEAD^"))).toPass();
  expect(fresh.tryCli("list")).toExit(0);
});

/** The same answers with the cache, with none that can be kept, with a damaged one, and with each of `stale`. */
function answersWithAnyCache(repo, ...stale) {
  const answers = () =>
    [
      repo.tryCli("audit", "main", "--format", "json"),
      repo.tryCli("stats", "--format", "json"),
      repo.tryCli("why", "INC-A", "--format", "json"),
      repo.tryCli("check"),
      repo.tryCli("check", "main..stable"),
      judgePush(repo, "pre-push", "main"),
    ].map((run) => ({ status: run.status, output: run.output }));
  const warm = answers();
  const bytes = readFileSync(repo.path(CACHE));
  for (const cache of [bytes.fill("7", bytes.length >> 2, bytes.length >> 1), ...stale]) {
    repo.write({ [CACHES]: null }).write({ [CACHE]: cache });
    expect(answers()).toEqual(warm);
  }
  repo.write({ [CACHE]: null }).write({ [`${CACHE}/in-the-way`]: "" });
  expect(answers()).toEqual(warm);
  repo.write({ [CACHE]: null });
  return warm;
}

test.runIf(THOROUGH)("a rewrite that puts a removed ledger into the past is seen, whatever the cache", ({ fresh }) => {
  const root = fresh.head;
  addOldHistory(fresh);
  fresh.install();
  const stale = readFileSync(fresh.path(CACHE));
  const adoption = fresh.commit("Adopt");
  fresh.sh(`git branch -qD topic library stable bump; git reset -q --hard ${root}`);
  addOldHistory(fresh, {
    96: put(CONFIG, "{}\n") + put(entryPath("INC-A"), entryText("INC-A")),
    98: "D ledger\nD .ledgerline\n",
  });
  fresh.unhooked.git("cherry-pick", adoption);
  fresh.stage({ [entryPath("INC-A")]: entryText("INC-A", {}, "Another story.") });

  const [audit, , , check] = answersWithAnyCache(fresh, stale);
  const codes = JSON.parse(audit.output).findings.map(({ code }) => code);
  expect(codes).toContain("entry-removed");
  expect(codes.filter((code) => code === "line-missing")).toHaveLength(4);
  expect(check.output).toContain("INC-A landed before with other text");
});

test.runIf(THOROUGH)("what stood before the adoption counts as it stood, whatever the cache", ({ fresh }) => {
  const kernel = "---\nversion: 1.0.0\n---\n\n## I3. Ours\n\nText.\n";
  addOldHistory(fresh, { 30: put(KERNEL, kernel) + put(entryPath("INC-A"), entryText("INC-A")) });
  const added = fresh.git("log", "--format=%H", "--", "ledger");
  fresh.write({ [CONFIG]: "merges: { exemptAuthors: [renovate] }\n" }).install();
  fresh.commit("Adopt");
  for (const branch of ["bump", "stable"]) expect(fresh.unhooked.merge(branch)).toPass();
  const merge = fresh.head;
  fresh.unhooked.commit("Slip through", editInvariant());
  fresh.stage({ [KERNEL]: kernel });

  const [audit, stats, why, check, , push] = answersWithAnyCache(fresh);
  const lacking = JSON.parse(audit.output).findings.filter(({ code }) => code === "line-missing");
  expect(lacking.map(({ commit }) => commit)).toEqual([merge]);
  expect(JSON.parse(stats.output).merges.map(({ missing }) => missing)).toEqual([1]);
  expect(JSON.parse(why.output).entries[0].landed.commit).toBe(added);
  expect(check.status, "going back to the kernel from before the adoption needs no RFC").toBe(0);
  expect(push.output.match(/error line-missing.*/g)).toHaveLength(1);
  expect(push.output).toContain(merge.slice(0, 10));
});

test.runIf(THOROUGH)("a shallow clone keeps nothing that deepening would make wrong", ({ fresh, folder }) => {
  addOldHistory(fresh, { 0: put(CONFIG, "{}\n"), 1: "D .ledgerline\n" });
  fresh.install();
  fresh.unhooked.commit("Adopt");
  const whole = fresh.tryCli("audit", "--format", "json");
  expect(whole.json.findings.filter(({ code }) => code === "line-missing")).toHaveLength(100);

  fresh.git("clone", "-q", "--depth=185", `file://${fresh.dir}`, join(folder, "shallow"));
  const clone = new Repo(join(folder, "shallow"));
  expect(Number(clone.git("rev-list", "--count", "HEAD"))).toBeGreaterThan(256);
  clone.cli("hooks", "install");
  expect(clone.tryCli("stats")).toExit(0);
  clone.git("fetch", "-q", "--unshallow");
  expect(clone.tryCli("audit", "--format", "json").output).toBe(whole.output);
});
