import { readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { describe } from "vitest";
import { expect, IN_CI, lacks, THOROUGH, test } from "../../../support/fixtures.ts";
import { forkOf, release, snapshot } from "../../../support/forks.ts";
import { CHECKOUT, CLI, CONFIG, KERNEL, Repo } from "../../../support/repo.ts";

const VERSION = readFileSync(join(CHECKOUT, "VERSION"), "utf8").trim();
const STAGED = `.ledgerline/releases/${VERSION}`;
const LAUNCHER = ".ledgerline/bin/ledgerline";
const WORKFLOW = ".github/workflows/ledgerline.yml";
const actions = (run) => Object.fromEntries(run.json.files.map(({ path, action }) => [path, action]));

describe("staging", () => {
  // A fork is built three times here. test/unit/install-plan.test.ts has the refusals without a build.
  test.runIf(THOROUGH)(
    "gives the same bytes from any folder, and never other bytes under one version",
    ({ repo, folder }) => {
      const fork = forkOf(join(folder, "a fork"));
      expect(fork.run("./install.sh", [repo.dir])).toExit(0, "Already staged");

      fork.write({ "templates/rfc.md": "Ours.\n" });
      expect(fork.run("./install.sh", [repo.dir])).toExit(2, "already staged with other bytes (templates/rfc.md");
      expect(fork.write({ VERSION: "9.0.0\n" }).run("./install.sh", [repo.dir])).toExit(2, "no heading for 9.0.0");
      expect(repo.status).toBe("");
    },
  );

  test("is under 1 MB, and holds no path of the machine that built it", ({ repo }) => {
    expect(Number(repo.sh(`find ${STAGED} -type f -exec cat {} + | wc -c`))).toBeLessThan(1_000_000);
    expect(repo.sh(`gzip -dcf $(find ${STAGED} -type f) | grep -caF '${CHECKOUT}' || true`)).toBe("0");
  });

  test("takes eight files, each below pre-commit's limit, and the archives are binary to git and open with tar", ({
    repo,
  }) => {
    const files = repo
      .git("ls-files", "--eol", STAGED)
      .split("\n")
      .map((line) => ({ isBinary: line.startsWith("i/-text"), path: line.split("\t")[1] }));
    expect(files.length).toBeLessThanOrEqual(8);
    for (const { path, isBinary } of files) {
      expect(statSync(repo.path(path)).size, path).toBeLessThan(isBinary ? 490 * 1024 : 16 * 1024);
      expect(isBinary, path).toBe(path.includes("/lib/"));
    }
    expect(repo.sh(`tar -xzOf ${STAGED}/lib/archive-1 templates/rfc.md`)).toBe(
      readFileSync(join(CHECKOUT, "templates/rfc.md"), "utf8").trim(),
    );
  });

  test.runIf(THOROUGH)(
    "leaves a release that Prettier, white-space fixers and a .gitignore can't harm",
    ({ fresh }) => {
      fresh.write({ ".gitignore": "bin/\nlib/\nreleases\n" }).install();
      const prettier = (...args) => fresh.must(join(CHECKOUT, "node_modules/.bin/prettier"), args);
      prettier("--check", "--no-config", STAGED, ".ledgerline/config.schema.json");
      fresh.write({
        ".editorconfig": "[*]\nindent_style = tab\nend_of_line = crlf\n",
        ".prettierrc": '{ "semi": false, "singleQuote": true, "printWidth": 40, "proseWrap": "always" }',
      });
      prettier("--write", STAGED);
      prettier("--write", "--config", ".prettierrc", "--no-editorconfig", STAGED);
      expect(fresh.sh(`grep -rIlE '[[:blank:]]$' ${STAGED} || true`)).toBe("");
      fresh.commit("Adopt");
      expect(fresh.git("ls-files", "--others")).toBe("");
      expect(fresh.tryCli("doctor")).toExit(0, "The gate is live");
      expect(fresh.tryCli("adapt")).toExit(0, "Nothing to do");
    },
  );
});

test.for(THOROUGH ? ["sh", "dash", "busybox"] : ["sh"])(
  "install.sh and the launcher run through links, under %s",
  (shell, { repo, folder, skip }) => {
    skip(lacks(shell));
    // The relative link is reached through a linked folder, so its ".." is not where the path seems to lead.
    repo
      .at(folder)
      .sh(`mkdir -p "deep/real bin" && ln -s "deep/real bin" bin && ln -s project/.ledgerline/bin folder-link
    ln -s ../../project/${LAUNCHER} bin/first && ln -s first bin/second && ln -s "$PWD/bin/second" ledgerline
    ln -s '${CHECKOUT}/install.sh' absolute && ln -s ../../absolute bin/install`);
    // Outside the project, the copy in git's folder can't stand in.
    const run = (...args) => repo.at(folder).run(shell, shell === "busybox" ? ["sh", ...args] : args);
    for (const link of ["ledgerline", "bin/second", "folder-link/ledgerline"])
      expect(run(link, "--version"), link).toExit(0, VERSION);
    expect(run("bin/install", "project")).toExit(0, "Already staged");
  },
);

test.runIf(IN_CI)("adapt surveys the project and prints a plan, writing nothing", ({ fresh }) => {
  fresh.write({
    "package.json": '{"scripts":{"test":"x"},"devDependencies":{"prettier":"3"}}',
    ".gitlab-ci.yml": "stages: [build]\ninclude:\n- local: a.yml\n",
    "a.yml": "",
  });
  for (const number of [1, 2, 3]) fresh.with({ GIT_AUTHOR_NAME: "renovate[bot]" }).commit(`Bump (#${number})`);
  const next = fresh.run(join(CHECKOUT, "install.sh"), ["."]).fix;
  const before = snapshot(fresh);
  const plan = fresh.trySh(`${next.trim()} --diff`);
  expect(plan).toExit(
    0,
    /squash commits; bots: renovate\[bot\][\s\S]*prettier[\s\S]*npm run test[\s\S]*gitlab[\s\S]*\+branches: \[main\][\s\S]*%\{description\}/,
  );
  expect(snapshot(fresh)).toBe(before);

  fresh.sh(plan.fixes.at(-1));
  expect(fresh.read(CONFIG)).toMatch(/style: squash[\s\S]*exemptAuthors: \["renovate\[bot\]"\]/);
  expect(fresh.read(".gitlab-ci.yml")).toMatch(
    /include:\n# >>> ledgerline\n(- local: \.gitlab\/ledgerline.*\n){2}# <<< ledgerline\n- local: a.yml/,
  );
  expect(fresh.read(".gitlab/ledgerline.gitlab-ci.yml")).toContain("stage: build");
  expect(fresh.read(".gitlab/CODEOWNERS")).not.toMatch(/^[^#\n]/m);
  expect(fresh.read(".gitlab/CODEOWNERS")).toMatch(/\/\.gitlab-ci\.yml @.*\/\.gitlab\/ @.*# \/CODEOWNERS @/s);
});

// A fork is built twice here. test/unit/install-plan.test.ts has each outcome without a build.
test.runIf(THOROUGH)("an upgrade and a roll-back across real releases keep local edits", ({ fresh, folder }) => {
  const fork = forkOf(join(folder, "fork"));
  const lines = (...words) => `${words.join("\n\nsame\n\n")}\n`;
  const role = (name) => `.agents/roles/${name}.md`;
  const roles = (texts) =>
    Object.fromEntries(Object.entries(texts).map(([name, text]) => [`templates/roles/${name}.md`, text]));
  const old = lines("one", "two");
  release(
    fork,
    "1.0.0",
    roles({ plain: old, merged: old, clash: old, taken: old, deleted: old, dropped: old, mine: old }),
  ).must("./install.sh", ["--apply", fresh.dir, "--with", "team"]);
  fresh.commit("Adopt");
  const mine = lines("one", "mine");
  fresh.write({
    [role("merged")]: mine,
    [role("clash")]: mine,
    [role("taken")]: mine,
    [role("mine")]: mine,
    [role("deleted")]: null,
    [CONFIG]: "# Mine\n",
  });

  release(fork, "1.1.0");
  const [apart, clashing] = [lines("new", "two"), lines("one", "theirs")];
  const next = roles({
    plain: apart,
    merged: apart,
    clash: clashing,
    taken: clashing,
    deleted: apart,
    dropped: null,
    mine: null,
    added: apart,
  });
  release(fork, "2.0.0", {
    ...next,
    "templates/invariants.md": "Other.\n",
    "templates/config.yml": "mode: warn\n",
  }).must("./install.sh", [fresh.dir]);

  const before = snapshot(fresh);
  const adapt = (...args) => fresh.run(LAUNCHER, ["adapt", ...args]);
  const asked = adapt("--apply", "--format", "json");
  expect([asked.status, asked.json.notes]).toEqual([1, ["## 2.0.0\n\nNews of 2.0.0.", "## 1.1.0\n\nNews of 1.1.0."]]);
  const expected = {
    plain: "update",
    merged: "merge",
    clash: "ask",
    taken: "ask",
    deleted: "keep",
    dropped: "remove",
    mine: "keep",
    added: "add",
  };
  expect(Object.keys(expected).map((name) => actions(asked)[role(name)])).toEqual(Object.values(expected));
  expect(adapt("--apply", "--keep", role("clash")).status).toBe(1);
  expect(adapt("--keep", "nope.md")).toExit(2, "not one of the release's files");
  expect(snapshot(fresh)).toBe(before);

  const applied = adapt("--apply", "--keep", role("clash"), "--take", role("taken"));
  expect(fresh.read(/yours is kept in (\S+)/.exec(applied.stdout)[1])).toBe(mine);
  const texts = () => Object.keys(expected).map((name) => fresh.has(role(name)) && fresh.read(role(name)));
  expect(texts()).toEqual([apart, lines("new", "mine"), mine, clashing, false, false, mine, apart]);
  expect([fresh.must(LAUNCHER, ["--version"]), fresh.read(CONFIG), fresh.read(KERNEL)]).toEqual([
    "2.0.0",
    "# Mine\n",
    expect.stringContaining("## I1."),
  ]);
  expect(adapt("--apply")).toExit(0, "Nothing to do");

  expect(adapt("--apply", "--to", "1.0.0", "--keep", role("clash"))).toExit(0, "2.0.0 → 1.0.0");
  expect(texts()).toEqual([old, mine, mine, old, false, old, mine, false]);
  expect(fresh.run(LAUNCHER, ["doctor"])).toExit(0, "1.0.0 matches");
});

test.runIf(THOROUGH)("--without is remembered, and none puts the parts back", ({ fresh }) => {
  fresh.write({ ".github/pull_request_template.md": "What and why?" }).install("--without", "ci,hooks");
  fresh.cli("adapt", "--apply");
  expect([fresh.has(WORKFLOW), fresh.has(".git/hooks/commit-msg")]).toEqual([false, false]);
  expect(fresh.tryCli("adapt", "--apply", "--without", "none")).toExit(0, "Pull request title and description");
  expect([fresh.has(WORKFLOW), fresh.has(".git/hooks/commit-msg")]).toEqual([true, true]);
  expect(fresh.read(WORKFLOW)).not.toMatch(/run:.*\$\{\{/);
  fresh.cli("adapt", "--apply", "--without", "ci");
  expect([fresh.has(WORKFLOW), fresh.read(".github/pull_request_template.md")]).toEqual([false, "What and why?"]);
});

test.runIf(THOROUGH)(
  "killed at each of its writes, adapt --apply loses nothing, and the next run finishes",
  async ({ fresh, folder }) => {
    fresh
      .write({ ".gitattributes": "*.png binary", "notes.txt": "Uncommitted." })
      .write({ ".git/hooks/commit-msg": "#!/bin/sh\n# Mine\n" }, 0o755);
    fresh.cli("init", "--stage-only", "--without", "rules,agents");
    // Every write ends in a rename, so this dies just before the nth. The release's own copy is many files of one kind.
    const killer = `const fs = require("node:fs"), rename = fs.renameSync; let left = Number(process.env.KILL_AT);
    fs.renameSync = (from, to) => { if (!/ledgerline.releases.*[^N]$/.test(to) && --left < 0) process.kill(process.pid, "SIGKILL"); rename(from, to); };`;
    fresh.at(folder).write({ "killer.cjs": killer });
    const copy = (name) => {
      fresh.sh(`rm -rf ../${name} && cp -a . ../${name}`);
      return fresh.at(`../${name}`);
    };
    const apply = ["adapt", "--apply", "--without", "rules,agents"];
    const whole = copy("whole");
    whole.cli(...apply);
    let kills = 0;
    for (; ; kills += THOROUGH ? 1 : 10) {
      const killed = copy("killed");
      if (
        killed.with({ KILL_AT: String(kills) }).run(process.execPath, ["-r", join(folder, "killer.cjs"), CLI, ...apply])
          .status === 0
      )
        break;
      killed.cli(...apply);
      expect(snapshot(killed), `killed at write ${kills}`).toBe(snapshot(whole));
      await setImmediate();
    }
    expect(kills).toBeGreaterThan(18);
  },
);

describe("bad input writes nothing", () => {
  const refuses = (repo, words, ...args) => {
    const before = snapshot(repo);
    expect(repo.tryCli("init", ...args)).toExit(2, words);
    expect(snapshot(repo)).toBe(before);
  };

  test.runIf(IN_CI)("a folder that is no repository", ({ fresh, folder }) => {
    refuses(fresh, "not in a git repository", folder);
    refuses(fresh, "no folder", "nowhere");
    refuses(fresh.write({ "sub/a": "" }), "not the top", "sub");
  });

  test("a link that leads out of the project", ({ fresh }) => {
    symlinkSync(fresh.home, fresh.path("kernel"));
    refuses(fresh, "leads out of the project");
    expect(fresh.at(fresh.home).has("invariants.md")).toBe(false);
  });

  test.runIf(IN_CI)("a write that fails midway", ({ fresh }) => {
    refuses(fresh.write({ ledger: "A file, where the folder must be." }), "Can't write");
  });

  test("a config with a typo", ({ fresh }) => refuses(fresh.write({ [CONFIG]: "mod: warn" }), 'Did you mean "mode"'));

  test("a git or a Node that is too old or missing", ({ fresh, folder }) => {
    const tools = fresh
      .at(folder)
      .write({ "old/git": "#!/bin/sh\necho git version 2.30.1\n", "old/node": "#!/bin/sh\necho v18.0.0\n" }, 0o755);
    const old = fresh.with({ PATH: `${tools.path("old")}:${fresh.env.PATH}` });
    expect(old.tryCli("init")).toExit(2, "needs git 2.39");
    expect(old.run(join(CHECKOUT, "install.sh"), ["."])).toExit(2, "needs Node 20");
    expect(fresh.with({ PATH: folder }).tryCli("init")).toExit(2, "git is not on the PATH");
    expect(fresh.status).toBe("");
  });

  test("a read-only target", ({ fresh, folder }) => {
    // Permissions don't stop root, so root runs it as nobody.
    const asNobody = process.getuid() === 0 ? "setpriv --reuid=65534 --regid=65534 --clear-groups" : "";
    fresh.git("config", "--global", "safe.directory", "*");
    fresh.sh(
      `cp -R '${CHECKOUT}/dist/release' ../release && cp '${process.execPath}' ../node && chmod a+rx .. ../.. && chmod -R a-w .`,
    );
    const run = fresh.trySh(`${asNobody} ../node '${folder}/release/bin/ledgerline' init`);
    fresh.sh("chmod -R u+w .");
    expect(run).toExit(2, "permission is denied");
    expect(fresh.status).toBe("");
  });
});

test.runIf(THOROUGH)(
  "the npm package, from a tarball or a git URL, local or global, governs a repository that outlives it",
  ({ folder }) => {
    const fork = forkOf(join(folder, "fork"));
    // npm needs the user's own settings and cache to reach its registry.
    const { HOME, NODE_EXTRA_CA_CERTS } = process.env;
    const npm = (place, ...args) =>
      place
        .with({ HOME, NODE_EXTRA_CA_CERTS, HUSKY: "0" })
        .must("npm", [...args, "--prefer-offline", "--no-audit", "--loglevel=error"]);
    const tarball = fork.path(npm(fork, "pack").split("\n").at(-1));
    expect(statSync(tarball).size).toBeLessThan(1_500_000);
    fork.sh("rm node_modules && git init -q && git add -A && git commit -qm Fork");

    const url = `git+file://${fork.dir}`;
    for (const [name, source] of Object.entries({ packed: tarball, cloned: url, global: url })) {
      const tools = fork
        .at(folder)
        .write({ [`${name}/package.json`]: "{}" })
        .at(name);
      const isGlobal = name === "global";
      npm(tools, "install", "--allow-git=all", ...(isGlobal ? ["-g", "--prefix", tools.dir] : []), source);
      const project = Repo.create(join(folder, `${name}-project`));
      project.must(tools.path(isGlobal ? "bin/ledgerline" : "node_modules/.bin/ledgerline"), ["init"]);
      tools.write({ [isGlobal ? "lib" : "node_modules"]: null });
      project.commit("Adopt");
      project.branchWithCommit("topic");
      expect(project.merge("topic")).toFailWith("line-missing");
      expect(project.read(`${STAGED}/SHA256SUMS`)).toBe(
        readFileSync(join(CHECKOUT, "dist/release/SHA256SUMS"), "utf8"),
      );
    }
  },
);

test("the config points editors at a schema that has every key", ({ repo }) => {
  const schema = JSON.parse(repo.read(`.ledgerline/${/\$schema=(\S+)/.exec(repo.read(CONFIG))[1]}`));
  expect(schema).toMatchObject({
    additionalProperties: false,
    properties: { merges: { properties: { style: { enum: ["merge", "squash"] } } } },
  });
});
