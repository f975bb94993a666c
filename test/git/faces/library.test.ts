import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { untilCacheable } from "../../support/cacheable.ts";
import { expect, IN_CI, THOROUGH, test } from "../../support/fixtures.ts";
import { forkOf } from "../../support/forks.ts";
import { writeHistory } from "../../support/history.ts";
import { CHECKOUT, CONFIG, editInvariant, entryPath, entryText, KERNEL, Repo } from "../../support/repo.ts";

/** Runs a program that uses the built library, outside any repository. It must end by itself, and print only its result. */
function host(repo, body) {
  const program = `import { execSync } from "node:child_process";
    import { LedgerlineError, open } from ${JSON.stringify(join(CHECKOUT, "dist/library/index.js"))};
    const dir = ${JSON.stringify(repo.dir)};
    const failure = (call) => call.then(() => "no failure", (error) => [error instanceof LedgerlineError, error.exitCode, error.message, error.fix]);
    console.log(JSON.stringify(await (async () => { ${body} })()));`;
  const run = repo.at("..").run(process.execPath, ["--input-type=module", "-e", program]);
  expect([run.status, run.stderr]).toEqual([0, ""]);
  return run.json;
}

test.runIf(IN_CI)("each call returns what its command prints, with paths from the opened folder", ({ repo }) => {
  writeHistory(repo);
  repo.stage({ "src/note.txt": "Ledger: INC-MISSING\n", [entryPath("INC-BROKEN")]: "No front matter." });
  const calls = {
    "check()": ["check"],
    'check({ range: "HEAD^..HEAD", message: "Ledger: INC-MISSING\\n" })': [
      "check",
      "HEAD^..HEAD",
      "--message",
      "note.txt",
    ],
    "audit()": ["audit"],
    'list({ status: ["active", "promoted"], path: "cache" })': [
      "list",
      "--status",
      "active,promoted",
      "--path",
      "cache",
    ],
    'show("2d9fha")': ["show", "2d9fha"],
    'search("cache key", { kind: "entry", limit: 2 })': ["search", "cache", "key", "--kind", "entry", "--limit", "2"],
    'why("cache/new.ts")': ["why", "cache/new.ts"],
    'context({ path: "cache/new.ts" })': ["context", "--path", "cache/new.ts"],
  };
  const inside = repo.at("src");
  const all = Object.keys(calls).map((call) => `project.${call}`);
  const results = host(repo, `const project = await open(dir + "/src"); return Promise.all([${all}]);`);
  expect(results).toEqual(Object.values(calls).map((args) => inside.tryCli(...args, "--format", "json").json));
  const [staged, range, audit, list, , search, why, context] = results;
  for (const found of [
    staged.findings,
    range.findings,
    audit.findings,
    list.entries,
    search.results,
    why.rules,
    context.atoms,
  ])
    expect(found).not.toEqual([]);
  for (const { unreadable } of [list, search, why, context, repo.tryCli("stats", "--format", "json").json])
    expect(unreadable).toEqual([{ path: entryPath("INC-BROKEN"), line: 1, cause: expect.stringContaining("front") }]);
});

test("add returns what its command prints, and writes the same entry", ({ repo }) => {
  const added = host(
    repo,
    'return (await open(dir)).add({ title: "Disk full", rule: "Alert at 80%.", tag: ["ops"] });',
  );
  const printed = repo.tryCli(
    "add",
    "--title",
    "Disk full",
    "--rule",
    "Alert at 80%.",
    "--tag",
    "ops",
    "--format",
    "json",
  ).json;
  const withoutId = (result) => JSON.stringify([result, repo.read(result.path)]).replaceAll(result.id, "ID");
  expect(withoutId(added)).toBe(withoutId(printed));
});

test("two projects see what changed since the last call, whatever git variables the host has", ({
  repo,
  fresh,
  folder,
}) => {
  repo.sh("cp -a . ../other");
  const other = repo.at("../other").stage({ [entryPath("INC-OTHER")]: entryText("INC-OTHER") });
  const inHook = {
    GIT_DIR: fresh.path(".git"),
    GIT_WORK_TREE: fresh.dir,
    GIT_INDEX_FILE: join(folder, "index"),
    GIT_PREFIX: "x/",
  };
  const seen = host(
    repo.with(inHook),
    `const [one, two] = await Promise.all([open(dir), open("other")]);
    const before = (await one.audit()).summary.commits;
    const added = await Promise.all(["Disk full", "Clock drift", "Lost key"].map((title) => one.add({ title, tag: "ops" })));
    const { ok } = await one.check();
    execSync("unset ${Object.keys(inHook).join(" ")}; git commit -qm Record", { cwd: dir });
    const commits = (await one.audit()).summary.commits - before;
    const lists = await Promise.all([one.list({ tag: "ops" }), two.list()]);
    const running = one.audit();
    await one.close();
    await new Promise((wake) => setImmediate(() => setImmediate(wake)));
    const children = process.getActiveResourcesInfo().filter((kind) => kind === "ProcessWrap");
    return { added, ok, commits, lists, children, late: [(await running).ok, await failure(one.list())] };`,
  );
  expect(seen).toMatchObject({
    ok: true,
    commits: 1,
    children: [],
    late: [true, [true, 2, "This project is closed.", null]],
  });
  const paths = seen.lists.map(({ entries }) => entries.map(({ path }) => path).sort());
  expect(paths).toEqual([seen.added.map(({ path }) => path).sort(), [entryPath("INC-OTHER")]]);
  expect([repo.status, fresh.status, other.has("../index")]).toEqual(["", "", false]);
});

test("a failure is thrown with its exit code and its fix", ({ repo, fresh }) => {
  const failures = host(
    repo,
    `const project = await open(dir);
    const failures = await Promise.all([
      project.show("INC-NONE"), project.list({ status: "done" }), project.check({ rnage: "a..b" }), project.add({}),
      open(dir + "/missing"), open(${JSON.stringify(fresh.dir)}),
    ].map(failure));
    execSync("echo 'mode: wran' >${CONFIG}", { cwd: dir });
    return [...failures, await failure(project.list())];`,
  );
  expect(failures).toEqual(
    [
      ["No entry has the ID INC-NONE", ".ledgerline/bin/ledgerline list"],
      ["list.status: Invalid option"],
      ['"rnage"'],
      ["add.title"],
      ["There is no folder"],
      [`has no ${CONFIG}`],
      ["config-invalid"],
    ].map(([words, fix = null]) => [true, 2, expect.stringContaining(words), fix]),
  );
});

test("in a hook, check judges what git is about to commit", ({ repo }) => {
  const program = `const { open } = require(${JSON.stringify(join(CHECKOUT, "dist/library/index.cjs"))});
    open(".").then((project) => project.check()).then(({ findings }) => console.log(findings.map(({ code }) => code).join()));`;
  repo.write({ "../check.cjs": program });
  repo.write({ "../hooks/pre-commit": "#!/bin/sh\nnode ../check.cjs\nexit 1\n" }, 0o755);
  const codes = (...args) =>
    repo.tryGit("-c", "core.hooksPath=../hooks", "commit", "-m", "Work", ...args).stderr.trim();
  const refused = "kernel-no-marker,kernel-version";
  repo.write({ ...editInvariant(), "README.md": "New." });
  expect([codes("-a"), codes(KERNEL), codes()]).toEqual([refused, refused, ""]);
  repo.stage();
  expect([codes("README.md"), codes()]).toEqual(["", refused]);
});

test("LEDGERLINE_DEBUG logs git calls and caches to standard error, and changes no output", async ({ repo }) => {
  await untilCacheable(repo);
  const search = (value) => repo.with({ LEDGERLINE_DEBUG: value }).tryCli("search", "test", "--format", "json");
  const [quiet, logged] = [search("0"), search("1")];
  expect([quiet.stderr, logged.stdout]).toEqual(["", quiet.stdout]);
  expect(logged.stderr).toMatch(/^(?:ledgerline debug: \w+ .+ \(\d+\.\d ms\)\n)+$/);
  expect(logged.stderr).toMatch(/debug: git \S/);
  expect(logged.stderr).toMatch(/debug: cache hit /);
  expect(repo.with({ LEDGERLINE_DEBUG: "1" }).tryCli("check").stderr).toContain("debug: git cat-file");
});

const CONSUMER = `import { type EntryJson, LedgerlineError, open } from "ledgerline";

open("../project").then(async (project) => {
  const { id } = await project.add({ title: "Packed" });
  const entry: EntryJson = (await project.show(id)).entry;
  // @ts-expect-error: there is no such status
  const code = await project.list({ status: "done" }).catch((error) => error instanceof LedgerlineError && error.exitCode);
  console.log(entry.status, code);
  await project.close();
});
`;

test.runIf(THOROUGH)(
  "the packed package compiles and runs in a consumer, as ESM and as CommonJS",
  ({ repo, folder }) => {
    const consumer = new Repo(join(folder, "consumer"), repo.home);
    mkdirSync(consumer.dir);
    const fork = forkOf(join(folder, "fork"));
    fork.sh("sh scripts/build.sh; npm pkg delete scripts; npm pack --silent --pack-destination ../consumer");
    rmSync(fork.dir, { recursive: true });
    const [tarball] = readdirSync(consumer.dir);
    writeFileSync(consumer.path("package.json"), "{}");
    consumer.must("npm", ["install", "--offline", "--no-audit", "--no-fund", `./${tarball}`]);
    consumer.write({ "a.mts": CONSUMER, "b.cts": CONSUMER });
    consumer.must(join(CHECKOUT, "node_modules/.bin/tsc"), ["--strict", "--module", "node16", "a.mts", "b.cts"]);
    for (const file of ["a.mjs", "b.cjs"]) expect(consumer.must(process.execPath, [file])).toBe("pending 2");
    expect(readdirSync(consumer.path("node_modules")).filter((name) => !name.startsWith("."))).toEqual(["ledgerline"]);
    expect(repo.git("ls-files", ".ledgerline")).not.toContain("library");
  },
);
