import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { untilCacheable } from "../../../support/cacheable.ts";
import { expect, THOROUGH, test } from "../../../support/fixtures.ts";
import { CACHE, entryPath, entryText, INDEX, Repo } from "../../../support/repo.ts";

/** A lesson lands by a merge, and an edit to it is refused. */
function expectLoop(repo) {
  repo.branchWithCommit("topic");
  expect(repo.merge("topic")).toFailWith("line-missing");
  const id = repo.cli("add", "--title", "It broke");
  expect(repo.tryGit("commit", "--no-edit")).toPass();
  expect(repo.cli("why", id)).toContain("in merge");
  const [path] = repo.git("ls-files", `ledger/*/${id}*`).split("\n");
  repo.write({ [path]: (text) => `${text}Softer.\n` }).git("add", "--sparse", path);
  expect(repo.tryGit("commit", "-m", "Edit")).toFailWith("entry-edited");
  expect(repo.tryCli("audit")).toPass();
}

test.runIf(THOROUGH)("a SHA-256 repository", ({ folder }) => {
  const repo = Repo.create(join(folder, "project"), "--object-format=sha256");
  repo.install();
  repo.commit("Adopt");
  expectLoop(repo);
});

test.runIf(THOROUGH).for([
  ["a partial clone", ["--filter=tree:0"], "true"],
  ["a sparse checkout that leaves the ledger out", ["--sparse"], "git sparse-checkout set --sparse-index .ledgerline"],
])("%s", ([, flags, setUp], { repo, folder }) => {
  repo.commitEntry("INC-OLD");
  repo.git("config", "uploadpack.allowFilter", "true");
  repo
    .with({ GIT_NO_LAZY_FETCH: "0" })
    .git(
      "clone",
      "-q",
      ...flags,
      "--upload-pack=GIT_NO_LAZY_FETCH=0 git-upload-pack",
      `file://${repo.dir}`,
      "../clone",
    );
  const clone = new Repo(join(folder, "clone"));
  clone.sh(setUp);
  clone.cli("hooks", "install");
  expect(clone.cli("search", "story")).toContain("INC-OLD");
  expect(clone.tryCli("index", "--check")).toPass();
  if (flags.includes("--sparse")) expect(clone.cli("context")).toContain("From .agents/rules/agent-behavior.md");
  expectLoop(clone);
  expect(clone.git("show", `HEAD:${INDEX}`)).toContain("INC-OLD");
});

test.runIf(THOROUGH)("no verdict and no answer depends on a cache, be it warm, stale or damaged", async ({ repo }) => {
  const ids = Array.from({ length: 150 }, (_, at) => `INC-${at}`);
  repo.commit("Add", Object.fromEntries(ids.map((id) => [entryPath(id), entryText(id)])));
  const commands = [["check"], ["index", "--check"], ["list"], ["search", "zebra"], ["why", "INC-7"], ["context"]];
  const answers = () => commands.map((args) => repo.tryCli(...args).output);
  await untilCacheable(repo);
  answers();
  // The same size, so only the time tells.
  repo.stage({
    [entryPath("INC-7")]: (text) => text.replace("Incident", "A zebra,"),
    [entryPath("INC-NEW")]: entryText("INC-NEW", { withdraws: "[INC-8]" }),
  });
  const stale = answers();
  expect(stale.slice(0, 5)).toEqual(
    [/entry-edited[\s\S]*INC-8/, /INC-7, INC-8, INC-NEW/, /withdrawn by/, /INC-7/, /zebra/].map((words) =>
      expect.stringMatching(words),
    ),
  );

  const cache = repo.path(CACHE);
  expect(readdirSync(cache)).toEqual(
    expect.arrayContaining([
      "git-index",
      "working-entries",
      "working-search",
      "arrivals",
      "working-documents",
      "code-check",
      "unpacked-lib-main",
    ]),
  );
  for (const name of readdirSync(cache)) {
    const bytes = readFileSync(join(cache, name));
    // The compiled code is a hard link to that of the other tests.
    rmSync(join(cache, name));
    writeFileSync(join(cache, name), bytes.fill("7", bytes.length >> 2, Math.ceil(bytes.length / 3)));
  }
  expect(answers()).toEqual(stale);
  expect(answers()).toEqual(stale);
});

test("the program runs while others unpack it too, and where git's folder takes no cache", ({ repo }) => {
  repo.commitEntry("INC-A");
  const listed = repo.cli("list");
  repo.write({ [CACHE]: null });
  const together = repo.sh("for run in 1 2 3 4; do .ledgerline/bin/ledgerline list & done; wait");
  expect(together).toBe(Array(4).fill(listed).join("\n"));
  expect(repo.read(`${CACHE}/unpacked-lib-main`).slice(0, 1), "binary to text tools").toBe("\0");

  repo.write({ [CACHE]: null }).write({ [CACHE]: "A file, so that not even root can write below it." });
  expect(repo.cli("list")).toBe(listed);
});
