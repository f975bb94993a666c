import { join } from "node:path";
import { unpackOldRelease } from "./old-release.ts";
import { CHECKOUT, CLI, CONFIG, entryPath, entryText, INDEX, KERNEL, Repo } from "./repo.ts";

const quoted = (words) => words.map((word) => `'${word}'`).join(" ");
const cli = (...words) => `exec node ${quoted([CLI, ...words])}`;
const withInput = (lines, command) =>
  `${command} <<'END'\n${lines.map((line) => JSON.stringify(line)).join("\n")}\nEND`;
const mcp = (name, input) =>
  `exec node ${quoted([join(CHECKOUT, "test/support/mcp-call.cjs"), CLI, name, JSON.stringify(input)])}`;

/** Longer than a block of the disk, so that a write of it can stop halfway. */
const STORY = "word ".repeat(1000).trim();
const OLD = entryPath("INC-OLD");
const RULE = ".agents/rules/logs.md";
const FIX = ["--fix", "HEAD"];
const LESSON = ["--title", "Disk full", "--body", STORY];

const withEntry = (repo) => repo.commitEntry("INC-OLD");
const withRule = (repo) =>
  repo.commit("Add a rule", { [RULE]: "---\nenforce:\n  - forbid-text: ONE\n  - forbid-text: TWO\n---\n\nRotate.\n" });
const withDamage = (repo) => {
  withEntry(repo);
  repo.unhooked.commit("Damage", { [OLD]: (text) => `${text}Edited.\n`, [INDEX]: null });
};
const withTopic = (repo) => {
  repo.branchWithCommit("topic", { "README.md": STORY, "topic/new.txt": STORY });
  repo.unhooked.commit("Move on", { "main.txt": "" });
};
const withFix = (repo) => {
  repo.write({ ".git/info/exclude": "node_modules\n", "node_modules/left/index.js": STORY });
  repo.unhooked.commit("Add the bug", { "key.txt": "bug\n" });
  repo.unhooked.commit("Fix the bug", { "key.txt": "fixed\n" });
};
const withTestedFix = (repo) => {
  const test = 'require("node:test")("is fixed", () => require("node:assert")(require("./key.cjs")));\n';
  repo.unhooked.commit("Add the bug", { "key.cjs": "module.exports = false;\n" });
  repo.unhooked.commit("Fix the bug", { "key.cjs": "module.exports = true;\n", "key.test.cjs": test });
};
const withGuard = (repo) => {
  withFix(repo);
  repo.write({ [RULE]: "---\npaths: [key.txt]\nenforce:\n  - verify: grep -q fixed key.txt\n---\n\nRotate.\n" });
};
const withOwnFiles = (repo) =>
  repo.write({ ".gitattributes": "*.png binary\n" }).write({ ".git/hooks/commit-msg": "#!/bin/sh\n# Mine\n" }, 0o755);
const withSource = (repo) => {
  const source = Repo.create(repo.path("../source"));
  source.commit("Share", {
    [CONFIG]: "",
    [RULE]: `---\nfrom: [INC-OLD]\n---\n\n${STORY}\n`,
    [OLD]: entryText("INC-OLD"),
  });
  return source;
};
const withPack = (repo) => {
  const source = withSource(repo);
  repo.cli("pack", "add", "org", "../source");
  repo.unhooked.commit("Take the pack");
  source.commit("Move on", { [RULE]: null, ".agents/rules/disk.md": STORY });
};
/** The client does nothing, so all that is written is Ledgerline's and git's. */
const withBuilder = (repo) => {
  repo.at(repo.home).write({ "bin/claude": "#!/bin/sh\n" }, 0o755);
  repo.unhooked.commit("Add a builder", {
    ".agents/roles/builder.md": "# Builder\n\nBuild.\n",
    ".agents/orchestrator.md": "| Role | Runtime | Model | Effort |\n|-|-|-|-|\n| builder | claude | | |\n",
  });
};
const DISPATCH = `PATH=$HOME/bin:$PATH\n${cli("dispatch", "builder", "Do it", "--worktree")}`;
const withServer = (repo) => repo.git("init", "-q", "--bare", "--template=", "../server.git");
const SMALL = ["--without", "rules,agents"];

/**
 * Each way of writing, by its command and any words that tell it from the command's other ways.
 * - `script` runs it, after `prepare`, in a governed repository or in a `fresh` one.
 * - `inSteps`: a failure may leave some of its steps done, for the next run to finish.
 * - `status` is what an undisturbed run exits with, where that is not 0.
 */
export const WRITERS = {
  add: { prepare: withEntry, script: cli("add", ...LESSON) },
  "add --fix": { prepare: withTestedFix, script: cli("add", ...FIX) },
  "add --amend": {
    prepare: (repo) => repo.stage({ [OLD]: entryText("INC-OLD") }),
    script: cli("add", "--amend", "INC-OLD", "--rule", "Rotate logs.", "--body", STORY),
  },
  "add --redacts": { prepare: withEntry, script: cli("add", "--redacts", "INC-OLD", "--remove", "story") },
  promote: { prepare: withEntry, script: cli("promote", "INC-OLD", "--rule", "Rotate logs.", "--into", "logs") },
  "promote --fix": {
    prepare: (repo) => [withEntry(repo), withFix(repo)],
    script: cli("promote", "INC-OLD", "--rule", "Keep it fixed.", ...FIX, "--verify", "grep -q fixed key.txt"),
  },
  merge: { prepare: withTopic, script: cli("merge", "topic", ...LESSON), inSteps: true },
  "merge --fix": {
    prepare: (repo) => [withTestedFix(repo.switch("-c", "topic")), repo.switch("main")],
    script: cli("merge", "topic", "--fix", "topic"),
    inSteps: true,
  },
  "merge --none": { prepare: withTopic, script: cli("merge", "topic", "--none"), inSteps: true },
  "merge (a squash)": {
    prepare: (repo) => [repo.configure("merges:\n  style: squash\n"), withTopic(repo)],
    script: cli("merge", "topic", ...LESSON),
    inSteps: true,
  },
  "merge (with a conflict)": {
    prepare: (repo) => [withTopic(repo), repo.unhooked.commit("Clash", { "README.md": "Ours." })],
    script: cli("merge", "topic", ...LESSON),
    status: 1,
    inSteps: true,
  },
  settle: {
    prepare: (repo) => [withTopic(repo), repo.unhooked.merge("topic")],
    script: cli("settle", "HEAD", "none"),
  },
  "settle --all": {
    prepare: (repo) => [
      withEntry(repo),
      repo.unhooked.commit("Edit", { [OLD]: (text) => `${text}Edited.\n` }),
      withServer(repo),
      repo.git("remote", "add", "origin", "../server.git"),
      repo.unhooked.git("push", "-qu", "origin", "main"),
    ],
    script: cli("settle", "--all", "--waive", "entry-edited", "--why", "Agreed"),
  },
  restore: { prepare: withDamage, script: cli("restore", "INC-OLD"), inSteps: true },
  "restore --commit": { prepare: withDamage, script: cli("restore", "INC-OLD", "--commit"), inSteps: true },
  "import (a file)": {
    prepare: (repo) =>
      repo.write({
        "../lessons.md": [1, 2, 3, 4].map((at) => `### OPS-${at} — Title · promoted 2026-01-01\n${STORY}\n`).join(""),
      }),
    script: cli("import", "../lessons.md"),
  },
  "import (rules)": {
    prepare: (repo) => repo.write({ "../old/.claude/rules/logs.md": STORY }),
    script: cli("import", "../old"),
  },
  "pack add": { prepare: withSource, script: cli("pack", "add", "org", "../source") },
  "pack update": { prepare: withPack, script: cli("pack", "update") },
  "pack remove": { prepare: withPack, script: cli("pack", "remove", "org") },
  index: { prepare: withDamage, script: cli("index") },
  "index --stage": { prepare: withDamage, script: cli("index", "--stage") },
  site: { prepare: withEntry, script: cli("site", "--out", "site"), inSteps: true },
  "rule add": { script: cli("rule", "add", "logs", "--body", STORY) },
  "rule edit": {
    prepare: withRule,
    script: cli("rule", "edit", "logs", "--remove-guard", "1", "--trigger", "Logging"),
  },
  "rule remove": { prepare: withRule, script: cli("rule", "remove", "logs") },
  "rule prove": { prepare: withGuard, script: cli("rule", "prove", "logs", ...FIX) },
  verify: {
    prepare: (repo) => [
      withGuard(repo),
      repo.commit("Guard it"),
      repo.unhooked.commit("Touch", { "key.txt": "still fixed\n" }),
      repo.write({ "key.txt": "unsaved\n" }),
    ],
    script: cli("verify", "--range", "HEAD^..HEAD"),
  },
  propose: { script: cli("propose", "logs", "--body", STORY) },
  approve: { prepare: (repo) => repo.cli("propose", "logs", "--body", STORY), script: cli("approve", "logs") },
  remember: { script: cli("remember", `Logs grow. ${STORY}`) },
  prefer: {
    prepare: (repo) => repo.cli("prefer", "npm", "--topic", "packages"),
    script: cli("prefer", "pnpm", "--topic", "packages"),
  },
  "prefer --personal": {
    prepare: (repo) => repo.cli("prefer", "npm", "--topic", "packages", "--personal"),
    script: cli("prefer", "pnpm", "--topic", "packages", "--personal"),
  },
  tie: {
    prepare: (repo) => ["up", "down"].map((claim) => repo.cli("remember", "--finding", claim)),
    script: cli("tie", "up", "down", "--topic", "staging"),
  },
  "rfc new": { script: cli("rfc", "new", "Allow squashes", "--changes", "I3") },
  "rfc accept": {
    prepare: (repo) => repo.write({ "rfcs/0001-change.md": `---\nstatus: draft\n---\n\n# Change\n\n${STORY}\n` }),
    script: cli("rfc", "accept", "1"),
  },
  "rfc bump": { script: cli("rfc", "bump", "2", KERNEL) },
  "mcp record": { script: mcp("record", { title: "Disk full", body: STORY }) },
  "mcp propose": { script: mcp("propose", { title: "Logs", body: STORY }) },
  ci: {
    prepare: (repo) => repo.unhooked.commit("Work", { "main.txt": "" }),
    script: `export GITLAB_CI=true CI_PIPELINE_SOURCE=push CI_COMMIT_BRANCH=main CI_COMMIT_BEFORE_SHA=$(git rev-parse HEAD^) CI_COMMIT_SHA=$(git rev-parse HEAD)\n${cli("ci")}`,
    inSteps: true,
  },
  init: { fresh: true, prepare: withOwnFiles, script: cli("init", ...SMALL), inSteps: true },
  "init --stage-only": { fresh: true, script: cli("init", "--stage-only"), inSteps: true },
  "init (an upgrade)": {
    fresh: true,
    prepare: (repo) => [
      repo.must(process.execPath, [unpackOldRelease(repo.path("../.."), "0.2.0"), "init", ...SMALL]),
      repo.unhooked.commit("Adopt"),
    ],
    script: cli("init"),
    inSteps: true,
  },
  adapt: { script: cli("adapt", "--apply", "--agents", "claude", "--without", "rules"), inSteps: true },
  "hooks install": {
    prepare: (repo) => withOwnFiles(repo.write({ ".git/hooks": null, ".git/ledgerline": null })),
    script: cli("hooks", "install"),
    inSteps: true,
  },
  "hooks install --server": {
    prepare: withServer,
    script: cli("hooks", "install", "--server", "../server.git"),
    inSteps: true,
  },
  uninstall: {
    fresh: true,
    prepare: (repo) => [withOwnFiles(repo).install(...SMALL), repo.commit("Adopt")],
    script: cli("uninstall"),
    inSteps: true,
  },
  "uninstall --server": {
    prepare: (repo) => [withServer(repo), repo.cli("hooks", "install", "--server", "../server.git")],
    script: cli("uninstall", "--server", "../server.git"),
    inSteps: true,
  },
  "dispatch --worktree": { prepare: withBuilder, script: DISPATCH },
  // Husky's folder is ignored, so the new worktree gets its hooks from dispatch.
  "dispatch --worktree (under husky)": {
    fresh: true,
    prepare: (repo) => [
      repo.must(join(CHECKOUT, "node_modules/.bin/husky"), []),
      repo.install(...SMALL),
      withBuilder(repo.write({ ".husky/_/post-checkout": null })),
    ],
    script: DISPATCH,
    inSteps: true,
  },
  "hook pre-commit": {
    prepare: (repo) => repo.stage({ [OLD]: entryText("INC-OLD") }),
    script: "git commit -qm Record",
    inSteps: true,
  },
  "hook pre-commit (of some paths)": {
    prepare: (repo) => repo.stage({ [OLD]: entryText("INC-OLD") }),
    script: `git commit -qm Record -- ${OLD}`,
    inSteps: true,
  },
  "hook prepare-commit-msg": {
    prepare: (repo) => [
      repo.branchWithCommit("topic", { [OLD]: entryText("INC-OLD") }),
      repo.git("merge", "--no-ff", "--no-commit", "topic"),
    ],
    script: "git commit -q --no-edit",
  },
  "hook commit-msg (a refusal)": {
    prepare: (repo) => repo.stage({ [KERNEL]: (text) => text.replace(/^## I3\..*\n\n/m, "$&Changed. ") }),
    script: "git commit -qm Edit",
    status: 1,
  },
  "hook commit-msg (Ledger: new)": {
    prepare: (repo) => [withTopic(repo), repo.git("merge", "--no-ff", "--no-commit", "topic")],
    script: 'git commit -q -m Merge -m "Ledger: new Disk full"',
    status: 1,
    inSteps: true,
  },
  "hook merge-driver": {
    prepare: (repo) => [repo.branchWithCommit("topic", { [OLD]: entryText("INC-OLD") }), repo.commitEntry("INC-NEW")],
    script: "git merge --abort 2>/dev/null || :; git merge --no-ff --no-commit topic",
    inSteps: true,
  },
};

/** These write nothing, or only caches. Each has a script that shows it where one is quick. */
export const READERS = {
  agent: withInput(
    [
      {
        hook_event_name: "PreToolUse",
        session_id: "one",
        tool_name: "Bash",
        tool_input: { command: "git commit --no-verify" },
      },
    ],
    cli("agent", "claude"),
  ),
  audit: cli("audit"),
  check: cli("check"),
  // It writes only to a forge.
  comment: undefined,
  completion: cli("completion", "bash"),
  context: cli("context", "--query", "logs"),
  // It writes only a repository of its own, in the temporary folder, and leaves that to the user.
  demo: undefined,
  doctor: cli("doctor"),
  list: cli("list"),
  "pack list": cli("pack", "list"),
  report: cli("report", "HEAD^..HEAD"),
  "rfc list": cli("rfc", "list"),
  "rule list": cli("rule", "list"),
  "rule scan": cli("rule", "scan"),
  "rule show": cli("rule", "show", "logs"),
  "rule test": cli("rule", "test", "logs"),
  search: cli("search", "story"),
  show: cli("show", "INC-OLD"),
  stats: cli("stats"),
  suggest: cli("suggest"),
  why: cli("why", "README.md"),
  "hook post-commit": cli("hook", "post-commit"),
  "hook post-merge": undefined,
  "hook post-rewrite": undefined,
  "hook pre-merge-commit": undefined,
  // Its commands run in the same scratch checkout as those of "verify".
  "hook pre-push": `echo "- $(git rev-parse HEAD) refs/heads/main $(git rev-parse HEAD^)" | ${cli("hook", "pre-push")}`,
  "hook pre-receive": undefined,
};

/** Gives the readers something to read, and stages a change that the gate refuses. */
export function prepareForReaders(repo) {
  withEntry(repo);
  withRule(repo);
  repo.stage({ "new/file.txt": "ONE\n" });
}
