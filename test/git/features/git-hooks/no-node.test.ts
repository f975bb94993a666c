import { symlinkSync } from "node:fs";
import fc from "fast-check";
import { describe } from "vitest";
import { CHECKS } from "../../../../src/core/checks/registry.ts";
import { judgeBeforeMessage } from "../../../../src/features/git-hooks/note-judged.ts";
import { Repository } from "../../../../src/lib/git/repository.ts";
import { expect, IN_CI, lacks, THOROUGH, test } from "../../../support/fixtures.ts";
import { holds } from "../../../support/properties.ts";
import { CONFIG, editInvariant, entryPath, entryText, INDEX, KERNEL } from "../../../support/repo.ts";

const NOTES = ".git/ledgerline/cache/working-";
const rule = (paths, guard) =>
  `---\ntitle: A rule\npaths: ${JSON.stringify(paths)}\nenforce:\n  - ${guard}\n---\n\nMind it.\n`;
const GUARDED = {
  [CONFIG]: 'branches: [main, "release/*"]\nhumanOnly: [deploy]\nkernel:\n  version: VERSION\n',
  VERSION: "1.0.0\n",
  ".agents/rules/sql.md": rule(["*.sql", "café/**"], "forbid-text: BAD"),
  ".agents/rules/kept.md": rule(["spec"], "require-text: KEPT"),
  ".agents/rules/tests.md": rule([], "verify: npm test"),
  ".agents/rules/docs.md": '---\ntitle: Docs\npaths: ["docs"]\n---\n\nMind it.\n',
  "pkg/project.md": "---\nhas_rules: true\n---\n",
  "pkg/.agents/rules/own.md": rule([], "forbid-text: BAD"),
  "spec/a.txt": "KEPT\n",
  "docs/a.txt": "a\n",
  "src/a.txt": "a\n",
};
const SRC_RULE = { ".agents/rules/src.md": rule(["src"], "forbid-text: BAD") };

/** The same repository, with a `node` on the PATH that logs each hook that starts it, and then runs `script`. */
function withNode(repo, name, script) {
  const folder = repo.at(repo.home).write({ [`${name}/node`]: `#!/bin/sh\necho "started $3" >&2\n${script}\n` }, 0o755);
  return repo.with({ PATH: `${folder.path(name)}:${repo.env.PATH}` });
}
const counted = (repo) => withNode(repo, "counted", `exec '${process.execPath}' "$@"`);
const starts = (run) => [...run.stderr.matchAll(/^started (.*)/gm)].map(([, hook]) => hook);

function copyOf(repo) {
  repo.sh("rm -rf ../copy; cp -a . ../copy");
  return repo.at("../copy");
}

/** Lands the guards, and leaves both notes written. */
function guard(repo) {
  repo.write(GUARDED).cli("index");
  repo.unhooked.commit("Guard");
  repo.sh("git update-ref refs/remotes/origin/main HEAD; git branch release/1");
  repo.commit("Note");
}

/** Moves a ref to a child of its commit, as a fetch would. */
function fetched(repo, ref, files) {
  repo.unhooked.switch("--detach", ref).commit("Theirs", files);
  repo.git("update-ref", ref, "HEAD");
  repo.unhooked.switch("-");
}

const PLAIN = "echo b >>src/a.txt; git commit -qam";
const put = (path) => `mkdir -p "$(dirname '${path}')"; echo b >>'${path}'; git add -A; git commit -qm Work`;
const UNHOOKED = "git -c core.hooksPath=/dev/null";
const theirs = (ref, path) =>
  `git switch -q --detach; echo b >>${path}; git add -A; ${UNHOOKED} commit -qm Theirs; git update-ref ${ref} HEAD; git switch -q -`;
const damaged = (edit) => `sed '${edit}' ${NOTES}judged >../note; cp ../note ${NOTES}judged; ${PLAIN} Work`;

/** What is done, and the hook that must then start Node. The first few run in a quick run too. */
const CASES = [
  ["two commits on the protected branch", `${PLAIN} One; ${PLAIN} Two`],
  ["a commit on a new topic", `${PLAIN} One; git switch -qc topic; ${put("src/é b.txt")}`],
  ["a guarded file", put("db/deep/a.sql"), "commit-msg"],
  ["a key in odd case", `${PLAIN} 'Work\n\nlEdGeR: none'`, "commit-msg"],
  ["a fetched rule", `${theirs("refs/remotes/origin/main", ".agents/rules/new.md")}; ${PLAIN} Work`, "commit-msg"],
  ["a damaged note", damaged("1s/sql/sqx/g"), "commit-msg"],
  ["an entry", put("ledger/a.md"), "pre-commit"],
  ["a fetch of nothing watched", `${theirs("refs/remotes/origin/main", "other.txt")}; ${PLAIN} Work`],
  ["a commit of one path", "echo b >>src/a.txt; echo b >a.sql; git add a.sql; git commit -qm Work src/a.txt"],
  ["a detached HEAD", `git switch -q --detach; ${PLAIN} Work`],
  ["an editor and a diff", "echo b >>src/a.txt; GIT_EDITOR=true git commit -qave -m Work"],
  ["a name that only looks watched", put("ledgers/a.sql.txt")],
  ["literal pathspecs", `export GIT_LITERAL_PATHSPECS=1; ${put("db/a.sql")}`, "commit-msg"],
  ["a guarded name in another Unicode form", put("cafe\u0301/a.txt"), "commit-msg"],
  ["a name that git quotes", put('a"b.sql'), "pre-commit"],
  ["a nested project's file", put("pkg/a.txt"), "commit-msg"],
  ["a file that only people may change", put("deploy/a.txt"), "commit-msg"],
  ["the kernel's version", put("VERSION"), "commit-msg"],
  ["an RFC", put("rfcs/0001-a.md"), "commit-msg"],
  ["a release's file", put(".ledgerline/releases/9/a"), "commit-msg"],
  ["a mode", `chmod +x ${KERNEL}; git commit -qam Work`, "commit-msg"],
  ["a rename", "git mv docs/a.txt src/b.txt; git commit -qm Work", "commit-msg"],
  [
    "a submodule that git is told to ignore",
    `printf '[submodule "s"]\\npath = spec/s\\nignore = all\\n' >.gitmodules; git add .gitmodules
     git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),spec/s"; git commit -qm Work`,
    "commit-msg",
  ],
  ["very many files", "for n in $(seq 201); do echo >src/$n; done; git add -A; git commit -qm Work", "pre-commit"],
  ["a marker", `${PLAIN} 'Work\n\nRFC: 0009'`, "commit-msg"],
  ["a key after a bare CR", `${PLAIN} "$(printf 'Work\\rLedger-For: x')"`, "commit-msg"],
  [
    "a key in UTF-16",
    String.raw`printf '\377\376a\0\n\0R\0F\0C\0:\0' >../m; git commit -q --allow-empty -F ../m`,
    "commit-msg",
  ],
  [
    "a key on a last line with no end",
    "printf 'a\\nLedger: x' >../m; git commit -q --allow-empty --cleanup=verbatim -F ../m",
    "commit-msg",
  ],
  ["a very long message", `${PLAIN} "$(seq 2000)"`, "commit-msg"],
  ["a rule", put(".agents/rules/new.md"), "pre-commit"],
  ["a project's rule", put("a/b/.agents/rules/new.md"), "pre-commit"],
  ["an agent's file", put(".cursor/rules/ledgerline/a.mdc"), "pre-commit"],
  ["another config", `echo '#' >>${CONFIG}; ${UNHOOKED} commit -qam Quiet; ${PLAIN} Work`, "pre-commit"],
  ["an unjudged commit", `echo b >>${KERNEL}; ${UNHOOKED} commit -qam Quiet; ${PLAIN} Work`, "commit-msg"],
  ["a new protected branch", `git update-ref refs/remotes/up/release/2/x HEAD~; ${PLAIN} Work`, "commit-msg"],
  ["a protected branch less", `git update-ref -d refs/remotes/origin/main; ${PLAIN} Work`, "commit-msg"],
  ["a renamed default branch", `git branch -m main next; ${PLAIN} Work`, "commit-msg"],
  [
    "another default branch",
    `git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main; ${PLAIN} Work`,
    "commit-msg",
  ],
  ["a protected branch set back", `git branch -f release/1 HEAD~2; ${PLAIN} Work`, "commit-msg"],
  ["a first commit", "git switch -q --orphan new; git commit -q --allow-empty -m Work", "pre-commit"],
  ["a new worktree", `git worktree add -q --detach .git/tree; cd .git/tree; ${PLAIN} Work`, "pre-commit"],
  ["half a note", damaged("2d"), "commit-msg"],
  ["another release's note", damaged("s/^/0/"), "commit-msg"],
  ["another repository's note", damaged("s/ [0-9a-f]\\{8\\}/ 00000000/"), "commit-msg"],
  ["a modified release", `touch -t 209901010000 .ledgerline/releases/*/bin/ledgerline; ${PLAIN} Work`, "pre-commit"],
  [
    "a merge with its line",
    `${theirs("refs/heads/topic", "other.txt")}; git merge -q --no-ff topic -m 'Merge\n\nLedger: none'`,
    "commit-msg",
  ],
  ["a clean cherry-pick", `${theirs("refs/heads/topic", "other.txt")}; git cherry-pick topic`, "prepare-commit-msg"],
  ["an amend", "echo b >>src/a.txt; git commit -qa --amend -m Work", "post-rewrite"],
];

describe.each(THOROUGH ? ["dash", "bash", "busybox"] : ["sh"])("under %s", (shell) => {
  test.skipIf(lacks(shell))("Node starts at any doubt, and only then", ({ repo }) => {
    guard(repo);
    const stopped = withNode(repo, "stopped", "exit 1");
    symlinkSync(repo.sh(`command -v ${shell}`), `${repo.home}/stopped/sh`);
    const cases = THOROUGH ? CASES : CASES.slice(0, 7);
    const outcomes = cases.map(([name, script]) => {
      const run = copyOf(stopped).trySh(script);
      return [name, starts(run)[0] ?? (run.status === 0 ? undefined : run.output)];
    });
    expect(outcomes).toEqual(cases.map(([name, , hook]) => [name, hook]));
  });
});

test.runIf(THOROUGH)(
  "a commit that adds an entry starts Node once, unless more is staged after pre-commit",
  ({ repo }) => {
    const entry = (id) => ({ [entryPath(id)]: entryText(id, { rule: "Take care." }) });
    expect(starts(counted(repo).tryCommit("Record", entry("INC-AAAAAA")))).toEqual(["pre-commit"]);
    expect(repo.git("show", `HEAD:${INDEX}`)).toContain("INC-AAAAAA");
    expect(starts(counted(repo).tryCommit("Plain", { "a.txt": "a" }))).toEqual([]);

    repo.write({ ".git/hooks/pre-commit": (text) => `${text}git add ${KERNEL}\n` });
    repo.stage(entry("INC-BBBBBB")).write(editInvariant());
    expect(repo.tryGit("commit", "-m", "Record").errors).toContain("kernel-no-marker");
  },
);

test.runIf(THOROUGH)("a person's rule starts Node once, and that verdict never passes it for an agent", ({ repo }) => {
  expect(
    repo
      .stage({ ...SRC_RULE, "src/a": "a" })
      .with({ GIT_EDITOR: "false" })
      .tryGit("commit").status,
  ).toBe(1);
  expect(repo.with({ AI_AGENT: "1" }).tryCommit("Rule", {})).toFailWith("human-only");
  expect(starts(counted(repo).tryCommit("Rule", {}))).toEqual(["pre-commit"]);
});

test.runIf(THOROUGH)("squashes and indexes that a protected branch keeps start Node only there", ({ repo }) => {
  repo.configure("merges:\n  style: squash\nledger:\n  index: protected\n");
  repo.switch("-c", "topic").commit("Note");
  expect(starts(counted(repo).tryCommit("Plain", { "a.txt": "a" }))).toEqual([]);
  const onMain = counted(repo.switch("main")).tryCommit("Plain", { "a.txt": "a" });
  expect(onMain).toFailWith("line-missing");
  expect(starts(onMain)).toEqual(["pre-commit", "commit-msg"]);
});

test("under index: protected, main skips Node until something lands that the derived files follow from", ({ repo }) => {
  const entry = (id) => ({ [entryPath(id)]: entryText(id, { rule: "Take care." }) });
  const plain = () => starts(counted(repo).tryCommit("Plain", { "a.txt": repo.head }));
  repo.configure("ledger:\n  index: protected\n");
  expect([plain(), plain(), plain()].slice(1)).toEqual([[], []]);

  repo.unhooked.commit("Land an entry", entry("INC-AAAAAA"));
  expect(plain()).toEqual(["pre-commit"]);
  expect(repo.git("show", `HEAD:${INDEX}`)).toContain("INC-AAAAAA");
  expect([plain(), plain()]).toEqual([["pre-commit"], []]);

  // An entry and its rollback leave the tree as it was.
  repo.unhooked.switch("-c", "forge").commit("Land another", { ...entry("INC-BBBBBB"), "b.txt": "b" });
  repo.unhooked.sh("git revert --no-edit HEAD; git switch -q main; git pull -q --ff-only . forge");
  expect(plain()).toEqual(["pre-commit"]);
  expect(repo.git("show", `HEAD:${INDEX}`)).toContain("INC-BBBBBB");
});

test.runIf(THOROUGH)("under index: protected, a person's attempt passes nothing for an agent", ({ repo }) => {
  repo.configure("humanOnly: [deploy]\nledger:\n  index: protected\n");
  for (const files of [SRC_RULE, { "deploy/a": "a" }]) {
    const copy = copyOf(repo).stage({ ...files, "src/a": "a" });
    for (const _ of [1, 2]) expect(copy.with({ GIT_EDITOR: "false" }).tryGit("commit").status).toBe(1);
    expect(copy.with({ AI_AGENT: "1" }).tryCommit("Work", {})).toFailWith("human-only");
  }
});

test.runIf(THOROUGH)("a rule that only the target has is watched, as is one of a project", ({ repo }) => {
  repo.configure(GUARDED[CONFIG]);
  repo.git("branch", "topic");
  repo.unhooked.commit("Guard", { ...GUARDED, ...SRC_RULE });
  repo.switch("topic").commit("Note");
  expect(starts(counted(repo).tryCommit("Plain", { "a.txt": "BAD" }))).toEqual([]);
  for (const path of ["src/b.txt", "pkg/b.txt"])
    expect(copyOf(repo).tryCommit("Work", { [path]: "BAD" })).toFailWith("rule-violated");
});

test.runIf(THOROUGH)("a path that reads as two is also watched as one", ({ repo }) => {
  const files = { ".agents/rules/two.md": rule(["src lib"], "forbid-text: BAD"), "src/a": "a", "lib/a": "a" };
  repo.commit("Guard", files);
  repo.commit("Name it", { "src lib/a": "a" });
  expect(repo.tryCommit("Work", { "src lib/b": "BAD" })).toFailWith("rule-violated");
});

test("the hook starts Node for a check that it has never heard of", async ({ repo }) => {
  const stopped = withNode(repo, "stopped", "exit 1");
  const attempts = [put("a/b.orig"), "git commit -q --allow-empty -m 'Work\n\nLedger-Novel: x'"];
  const startsOfAttempts = () => attempts.flatMap((script) => starts(copyOf(stopped).trySh(script)));
  repo.commit("Note");
  const [build] = repo.read(`${NOTES}derived`).split(" ");
  expect(startsOfAttempts()).toEqual([]);

  CHECKS.push({ codes: {}, watches: { paths: () => ["*.orig"], messageKeys: ["ledger-novel"] } });
  try {
    await judgeBeforeMessage(await Repository.open(repo.dir), build);
  } finally {
    CHECKS.pop();
    Repository.closeAll();
  }
  expect(startsOfAttempts()).toEqual(["commit-msg", "commit-msg"]);
});

/** What happens between commits, with no hook. */
const MOVES = {
  topic: (repo) => repo.switch("-C", "topic"),
  main: (repo) => repo.switch("main"),
  release: (repo) => repo.switch("release/1"),
  detach: (repo) => repo.switch("--detach"),
  push: (repo) => repo.git("update-ref", "refs/remotes/origin/main", "main"),
  fetch: (repo) => fetched(repo, "refs/remotes/origin/main", { "theirs.txt": repo.head }),
  "fetch a rule": (repo) => fetched(repo.switch("-C", "topic"), "refs/remotes/origin/main", SRC_RULE),
  "land a rule": (repo) => repo.commit("Rule", SRC_RULE),
  "slip a fault in": (repo) => repo.commit("Quiet", { "old.sql": "BAD\n" }),
  "move a guarded file": (repo) => repo.trySh("git mv spec/a.txt spec/b.txt; git commit -qm Move"),
};
const PLAIN_EDITS = [{ "src/b.txt": "good" }, { "src/b.txt": "BAD" }, { "other/é.txt": "BAD" }];
const WATCHED_EDITS = [
  { "db/a.sql": "BAD" },
  { "db/a.sql": "good" },
  { "pkg/a.txt": "BAD" },
  { "deploy/a.txt": "a" },
  { "spec/a.txt": "gone" },
  { [KERNEL]: "# Nothing\n" },
  { "docs/a.txt": null },
  { [entryPath("INC-AAAAAA")]: entryText("INC-AAAAAA", { rule: "Take care." }) },
  { "ledger/INC-BBBBBB.md": "No front matter." },
  { ".agents/rules/more.md": rule(["other"], "forbid-text: BAD") },
];
const mostly = (usual, others) =>
  fc.oneof({ weight: 3, arbitrary: fc.constantFrom(...usual) }, { weight: 2, arbitrary: fc.constantFrom(...others) });
const STEP = fc.record({
  move: mostly([undefined], Object.keys(MOVES)),
  files: mostly(PLAIN_EDITS, WATCHED_EDITS),
  message: mostly(["Work"], ["Work\n\nledger: INC-ZZZZZZ", "Work\n\n; a note", "Work\n\nSee the ledger."]),
  way: fc.constantFrom("staged", "all", "paths"),
  isByAgent: fc.boolean(),
});

function attempt(repo, { files, message, way, isByAgent }) {
  const paths = { staged: [], all: ["-a"], paths: ["--", ...Object.keys(files)] }[way];
  const run = repo
    .with(isByAgent ? { CLAUDECODE: "1" } : {})
    .tryGit("commit", "-q", "--allow-empty", "-m", message, ...paths);
  const findings = run.output.match(/^(?:error|warning) [a-z]+-[a-z-]+.*/gm) ?? [];
  return { run, findings, tree: repo.git("rev-parse", "HEAD^{tree}") };
}

test.runIf(IN_CI)("skipping Node changes neither the verdict on what a commit introduces, nor its tree", ({ repo }) => {
  guard(repo);
  repo.sh("cp -a . ../start");
  const seen = new Set();
  const withoutNotes = (other) => {
    other.sh(`rm -f ${NOTES}judged ${NOTES}derived`);
    return withNode(other, "forgetful", `'${process.execPath}' "$@"; status=$?; rm -f ${NOTES}judged; exit $status`);
  };
  const play = (step) => {
    MOVES[step.move]?.(repo.unhooked);
    if (Object.entries(step.files).some(([path, text]) => text === null && !repo.has(path))) return;
    const before = repo.head;
    const other = copyOf(repo.stage(step.files));
    const short = attempt(counted(repo), step);
    if (short.run.errors.length > 0) seen.add("refusal");
    if (starts(short.run).length === 0) seen.add("skip");
    if (starts(short.run).length < 2) {
      const long = attempt(withoutNotes(other), step);
      expect(starts(long.run)).toEqual(["pre-commit", "commit-msg"]);
      const staged = other.git("write-tree");
      if (long.findings.join() === short.findings.join()) {
        expect([short.run.status, short.tree]).toEqual([long.run.status, long.tree]);
      } else {
        // The long way also repeats what the branch had before, which an empty commit shows.
        other.git("reset", "-q", "--hard", before);
        const standing = attempt(withoutNotes(other), { ...step, message: "Empty", way: "staged" }).findings;
        expect([short.findings, long.findings.filter((one) => !standing.includes(one))]).toEqual([[], []]);
        expect(short.tree).toBe(staged);
      }
    }
    repo.git("reset", "-q", "--hard");
  };
  const length = THOROUGH ? 8 : 4;
  holds(
    fc.property(fc.noShrink(fc.noBias(fc.array(STEP, { minLength: length, maxLength: length }))), (steps) => {
      repo.at("..").sh("rm -rf project; cp -a start project");
      steps.forEach(play);
    }),
    Number(process.env.RUNS ?? (THOROUGH ? 5 : 1)),
  );
  expect([...seen].sort()).toEqual(["refusal", "skip"]);
});
