import { expect, IN_CI, THOROUGH, test } from "../../../support/fixtures.ts";
import { github } from "../../../support/forge-events.ts";
import { amendment, editInvariant, entryPath, entryText, KERNEL, Repo } from "../../../support/repo.ts";

const ID = "INC-AAAAAA";
const rule = (paths, guard) => `---\ntitle: A rule\npaths: [${paths}]\nenforce:\n  - ${guard}\n---\n\nMind it.\n`;

/** Commits with no hook, and with the derived files fresh. */
function force(repo, message, files) {
  repo.write(files).tryCli("index");
  return repo.unhooked.commit(message, {});
}

/** A remote whose `main` has one commit more than ours. */
function addRemoteAhead(repo, name, files) {
  repo.git("clone", "-q", repo.dir, `../${name}`);
  force(repo.at(`../${name}`), `Work of ${name}`, files);
  repo.sh(`git remote add ${name} ../${name}; git fetch -q ${name}`);
}

function addFork(repo, name = "fork") {
  repo.sh(`git clone -q --bare . ../${name}.git; git remote add ${name} ../${name}.git; git fetch -q ${name}`);
}

test("a contributor's main has not landed", ({ repo }) => {
  addRemoteAhead(repo, "alice", {
    ...editInvariant(),
    ".agents/rules/hers.md": rule("src", `verify: touch ${repo.path("../ran")}`),
    "src/a.txt": "a\n",
  });
  repo.unhooked.switch("-c", "review", "alice/main");
  repo.write({ "src/a.txt": "b\n" }).tryCli("verify");
  repo.unhooked.commit("Build on it", {});
  repo.tryCli("verify", "alice/main..HEAD");
  expect(repo.has("../ran")).toBe(false);
  expect(repo.tryCommit("Review", { "src/a.txt": "c\n" }).errors).toContain("kernel-no-marker");

  repo.sh("git reset -q --hard; git switch -q main");
  expect(repo.merge("alice/main")).toFailWith("line-missing", "kernel-no-marker", "kernel-version");
  expect(repo.read(".git/MERGE_MSG")).not.toContain("none - sync");
});

test("origin, upstream and a tracked remote are the project's", ({ repo }) => {
  addRemoteAhead(repo, "company", { "a.txt": "a\n" });
  repo.git("update-ref", "refs/remotes/company/release/1", "company/main");
  repo.configure('branches: [main, "release/*"]\n');
  const isSync = (ref, arrange) => {
    repo.sh(arrange);
    const run = repo.merge(ref);
    const line = run.status === 0 && repo.message();
    repo.unhooked.git("reset", "-q", "--hard", run.status === 0 ? "HEAD^" : "HEAD");
    return line ? line.includes("Ledger: none - sync") : run.errors.join();
  };
  expect(isSync("company/main", "git branch -q topic company/main")).toBe("line-missing");
  expect(isSync("company/main", "git branch -qu company/main")).toBe(true);
  if (!THOROUGH) return;
  expect(isSync("company/release/1", "git update-ref refs/remotes/company/main main")).toBe(true);
  expect(isSync("upstream/release/1", "git branch --unset-upstream; git remote rename company upstream")).toBe(true);
  expect(isSync("origin/release/1", "git remote rename upstream origin")).toBe(true);
});

test("a remote's rules bind from the moment that it is tracked, though no ref has moved", ({ repo }) => {
  addRemoteAhead(repo, "company", { ".agents/rules/src.md": rule("src", "forbid-text: BAD") });
  expect(repo.switch("-c", "topic").tryCommit("Free", { "src/a.txt": "BAD\n" })).toPass();
  repo.git("branch", "-qu", "company/main", "main");
  expect(repo.tryCommit("Bound", { "src/b.txt": "BAD\n" }).errors).toContain("rule-violated");
});

test.runIf(IN_CI)("a push to a fork that is behind answers only for what has not landed", ({ repo, origin }) => {
  addFork(repo);
  force(repo, "Old damage", { ...editInvariant(), [entryPath(ID)]: entryText(ID) });
  repo.unhooked.git("push", "-q", "origin", "main");
  repo.branchWithCommit("topic");
  expect(repo.tryGit("push", "-q", "fork", "topic")).toPass();
  expect(repo.tryGit("push", "-q", "--dry-run", "fork", "main")).toPass();

  // The fork lacks the entry, and the push still may not drop it.
  force(repo, "Drop", { [entryPath(ID)]: null });
  expect(repo.tryGit("push", "-q", "fork", "main")).toFailWith("entry-removed");

  // What got into a fork unchecked has not landed in the project, and a server goes by its own branches.
  repo.unhooked.sh("git remote rename origin upstream; git remote rename fork origin; git push -q origin main");
  expect(repo.tryGit("push", "-q", "upstream", "main")).toFailWith("entry-removed");
  origin.git("update-ref", "refs/remotes/upstream/main", "main");
  const received = origin.run(
    repo.path(".ledgerline/bin/ledgerline"),
    ["hook", "pre-receive"],
    `${repo.git("rev-parse", "main~2", "main~1").replace("\n", " ")} refs/heads/main\n`,
  );
  expect(received.errors).toContain("kernel-no-marker");
});

test.runIf(THOROUGH)("a fork may be merged with the project or reset to it, but loses no entry", ({ repo, origin }) => {
  addFork(repo);
  const start = repo.head;
  const project = force(repo, "Old damage", editInvariant());
  repo.unhooked.git("push", "-q", origin.dir, "main:main");
  repo.unhooked.sh(`git fetch -q origin; git reset -q --hard ${start}; git commit -q --allow-empty -m Mine`);
  repo.unhooked.git("push", "-q", "fork", "main");
  const reset = () => repo.tryGit("push", "-qf", "--dry-run", "fork", `${project}:refs/heads/main`);
  expect(reset()).toPass();

  repo.commitEntry(ID);
  repo.git("push", "-q", "fork", "main");
  expect(reset()).toFailWith("entry-removed");
  repo.unhooked.merge("origin/main", "-m", "Sync\n\nLedger: none - sync");
  expect(repo.tryGit("push", "-q", "fork", "main").errors).toEqual([]);
});

test.runIf(IN_CI)(
  "the upper pull request of a stack may rework what the lower one adds, and nothing that has landed",
  ({ repo }) => {
    const LANDED = "INC-BBBBBB";
    force(repo, "Land", { [entryPath(LANDED)]: entryText(LANDED), ".agents/rules/db.md": rule("db", "forbid: edit") });
    repo.switch("-c", "lower");
    const lower = force(repo, "Draft\n\nRFC: 0001", {
      [entryPath(ID)]: entryText(ID),
      "db/1.sql": "a\n",
      ...amendment(),
    });
    const upper = (files, ref = "lower") => {
      repo.switch("--detach", lower);
      const [base, head] = [
        { ref, sha: lower },
        { ref: "upper", sha: force(repo, "Rework", files) },
      ];
      const request = { number: 2, title: "Upper", body: "Ledger: none", user: { login: "a" }, base, head };
      return github(repo, "pull_request", { action: "opened", pull_request: request });
    };
    const reworded = { [entryPath(ID)]: entryText(ID, {}, "Better words.") };
    const amended = { [KERNEL]: (text) => text.replace("Amended.", "Amended well.") };
    expect(upper({ ...reworded, ...amended, "db/1.sql": "b\n" })).toExit(0);
    expect(upper({ [entryPath(ID)]: entryText(ID, { date: "never" }) })).toExit(1, "entry-invalid");
    expect(upper({ [entryPath(LANDED)]: entryText(LANDED, {}, "Other words.") })).toExit(1, "entry-edited");
    if (!THOROUGH) return;
    expect(upper({ [entryPath(ID)]: null })).toExit(0);
    // A job's clone may know an older main than its event does.
    expect(upper(reworded, "main")).toExit(1, "entry-edited");
  },
);

for (const flag of ["", "--squash"])
  test.runIf(flag === "" ? IN_CI : THOROUGH)(
    `a governed repository comes in by git subtree ${flag}`,
    ({ repo, origin }) => {
      const library = Repo.create(repo.path("../library"));
      library.install();
      library.unhooked.commit("Adopt", {});
      force(library, "Record", { [entryPath(ID)]: entryText(ID) });
      library.unhooked.branchWithCommit("topic");
      library.unhooked.merge("topic");
      const subtree = (verb) =>
        `git subtree ${verb} -q ${flag} -P vendor/lib ../library main -m 'Vendor\n\nLedger: none'`;
      repo.sh(`git update-index -q --refresh; ${subtree("add")}`);
      expect(repo.tryGit("push", "-q", "origin", "main")).toPass();

      force(library, "Record", { [entryPath("INC-CCCCCC")]: entryText("INC-CCCCCC") });
      expect(repo.trySh(subtree("pull"))).toPass();
      expect(repo.tryGit("push", "-q", origin.dir, "main")).toPass();
      expect(repo.tryCli("audit")).toPass();
    },
  );

test.runIf(THOROUGH)("a merge that files a topic's ledger away in a folder still drops its entry", ({ repo }) => {
  repo.branchWithCommit("topic", { [entryPath(ID)]: entryText(ID) });
  repo.unhooked.sh(`git merge -q -s ours --no-ff --no-commit topic; git read-tree -u --prefix=attic/ topic
    git commit -qm 'Merge\n\nLedger: none'`);
  expect(repo.tryCli("check", "HEAD^..HEAD").errors).toContain("entry-removed");
});

const DISGUISES = {
  "a graft": ["git rev-parse HEAD >.git/info/grafts", "rm .git/info/grafts"],
  "a replacement": ["git config core.useReplaceRefs true; git replace --graft HEAD", "git replace -d HEAD"],
};

test.for(Object.keys(DISGUISES).slice(0, THOROUGH ? 2 : 1))(
  "%s changes no verdict, then or later",
  (name, { repo }) => {
    const [disguise, undo] = DISGUISES[name];
    force(repo, "Record", { [entryPath(ID)]: entryText(ID) });
    force(repo, "Remove", { [entryPath(ID)]: null });
    repo.write({ [entryPath(ID)]: entryText(ID, {}, "Another story.") }).cli("index");
    repo.stage().sh(`rm -f .git/ledgerline/cache/deleted-ids; ${disguise}`);
    const disguised = repo.tryCli("check");
    repo.sh(undo);
    expect(repo.tryCli("check")).toFailWith("entry-edited");
    expect(disguised).toFailWith("entry-edited");
  },
);

test.runIf(THOROUGH)("each command says how to fetch a revision that the clone lacks", ({ repo, origin, folder }) => {
  const commit = repo.branchWithCommit("topic");
  repo.unhooked.git("push", "-q", "origin", "topic");
  const cases = [
    [["check", "main..topic"], 2],
    [["audit", "origin/topic~1"], 3, "--depth=1"],
    [["check", `main..${commit.slice(0, 9)}`], 2],
    [["audit", commit], 3],
    [["merge", "origin/topic", "--none"], 2],
  ];
  for (const [at, [args, status, depth = "--no-tags"]] of cases.slice(0, THOROUGH ? undefined : 2).entries()) {
    repo.git("clone", "-q", "--single-branch", depth, "--origin=hub", `file://${origin.dir}`, `${folder}/${at}`);
    const job = repo.at(`../${at}`);
    const words = args.map((word) => word.replace("origin/", "hub/"));
    const unknown = job.tryCli(...words);
    expect(unknown).toExit(status, "git fetch");
    job.sh(unknown.fix);
    expect(job.tryCli(...words)).toExit(0);
  }
  expect(repo.tryCli("audit", "main~99").output).not.toContain("git fetch");
});
