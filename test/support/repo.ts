import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

export const CHECKOUT = resolve(import.meta.dirname, "../..");
export const CLI = join(CHECKOUT, "dist/release/bin/ledgerline");
export const KERNEL = "kernel/invariants.md";
export const CONFIG = ".ledgerline/config.yml";
export const CACHE = ".git/ledgerline/cache";
export const INDEX = "ledger/RULES.md";

const GIT_CONFIG = `[user]
name = Test
email = test@example.com
[init]
defaultBranch = main
[advice]
detachedHead = false
[gc]
auto = 0
[maintenance]
auto = false
[core]
fsync = none
`;

export class Run {
  constructor(
    readonly status,
    readonly stdout,
    readonly stderr,
  ) {}

  get output() {
    return this.stdout + this.stderr;
  }

  get json() {
    return JSON.parse(this.stdout);
  }

  /** The codes of the errors that were printed, in order. */
  get errors() {
    return [...this.output.matchAll(/^(?:remote: )?error ([a-z]+-[a-z-]+)/gm)].map(([, code]) => code);
  }

  get warnings() {
    return [...this.output.matchAll(/^(?:remote: )?warning ([a-z]+-[a-z-]+)/gm)].map(([, code]) => code);
  }

  /** The blocks of commands that were printed to be pasted. */
  get fixes() {
    const lines = this.output.replace(/^remote: (.*?) *$/gm, "$1");
    return [...lines.matchAll(/(?:^ {4}\S.*\n)+/gm)].map(([block]) => block.replace(/^ {4}/gm, ""));
  }

  get fix() {
    if (this.fixes.length === 0) throw new Error(`No fix was printed:\n${this.output}`);
    return this.fixes.join("");
  }
}

export function entryText(id, fields = {}, body = "The story.") {
  const lines = Object.entries({ id, date: "2026-12-01", title: `Incident ${id}`, ...fields });
  return `---\n${lines.map(([key, value]) => `${key}: ${value}\n`).join("")}---\n\n${body}\n`;
}

export function entryPath(id) {
  return `ledger/2026-12/${id}.md`;
}

/** A real repository with its own HOME and git config, and no variable of an agent or of CI. */
export class Repo {
  constructor(
    readonly dir,
    readonly home = `${dir}-home`,
    readonly extraEnv = {},
  ) {
    if (!existsSync(join(home, ".gitconfig"))) {
      mkdirSync(home, { recursive: true });
      writeFileSync(join(home, ".gitconfig"), GIT_CONFIG);
    }
  }

  static create(dir, ...flags) {
    mkdirSync(dir, { recursive: true });
    const repo = new Repo(dir);
    repo.git("init", "-q", ...flags);
    return repo;
  }

  get env() {
    const { PATH, GIT_DEFAULT_HASH, TMPDIR } = process.env;
    const path = PATH.split(":").filter((folder) => !folder.includes("node_modules"));
    return {
      PATH: path.join(":"),
      GIT_DEFAULT_HASH,
      TMPDIR,
      HOME: this.home,
      GIT_CONFIG_NOSYSTEM: "1",
      ...this.extraEnv,
    };
  }

  with(env) {
    return new Repo(this.dir, this.home, { ...this.extraEnv, ...env });
  }

  /** The same user, in another folder. */
  at(folder) {
    return new Repo(resolve(this.dir, folder), this.home, this.extraEnv);
  }

  /** For arranging what a test is not about, and for doing what the hooks would refuse. */
  get unhooked() {
    return this.with({ GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "core.hooksPath", GIT_CONFIG_VALUE_0: "/dev/null" });
  }

  run(command, args, input = "") {
    const options = { cwd: this.dir, env: this.env, input, encoding: "utf8", timeout: 100_000, maxBuffer: 1 << 28 };
    const { status, stdout, stderr, error } = spawnSync(command, args, options);
    if (error && error.code !== "EPIPE") throw error;
    return new Run(status, stdout, stderr);
  }

  must(command, args, input) {
    const run = this.run(command, args, input);
    if (run.status !== 0) throw new Error(`${command} ${args.join(" ")} exited ${run.status}:\n${run.output}`);
    return run.stdout.trim();
  }

  git(...args) {
    return this.must("git", args);
  }

  tryGit(...args) {
    return this.run("git", args);
  }

  cli(...args) {
    return this.must(process.execPath, [CLI, ...args]);
  }

  tryCli(...args) {
    return this.run(process.execPath, [CLI, ...args]);
  }

  sh(script) {
    return this.must("sh", ["-ec", script]);
  }

  trySh(script) {
    return this.run("sh", ["-ec", script]);
  }

  install(...flags) {
    return this.cli("init", ...flags);
  }

  path(file) {
    return join(this.dir, file);
  }

  has(file) {
    return existsSync(this.path(file));
  }

  read(file) {
    return readFileSync(this.path(file), "utf8");
  }

  /** Null removes a file, and a function edits it. */
  write(files, mode) {
    for (const [file, content] of Object.entries(files)) {
      if (content === null) {
        rmSync(this.path(file), { recursive: true });
        continue;
      }
      const text = typeof content === "function" ? content(this.read(file)) : content;
      if (typeof content === "function" && text === this.read(file)) throw new Error(`The edit left ${file} as it was`);
      mkdirSync(dirname(this.path(file)), { recursive: true });
      writeFileSync(this.path(file), text, { mode });
    }
    return this;
  }

  stage(files = {}) {
    this.write(files).git("add", "-A");
    return this;
  }

  tryCommit(message, files) {
    return this.stage(files).tryGit("commit", "-q", "--allow-empty", "-m", message);
  }

  commit(message, files) {
    this.stage(files).git("commit", "-q", "--allow-empty", "-m", message);
    return this.head;
  }

  get head() {
    return this.git("rev-parse", "HEAD");
  }

  get status() {
    return this.git("status", "--porcelain");
  }

  message(revision = "HEAD") {
    return this.git("log", "-1", "--format=%B", revision);
  }

  parentsOf(revision) {
    return this.git("rev-parse", `${revision}^@`).split("\n");
  }

  switch(...args) {
    this.git("switch", "-q", ...args);
    return this;
  }

  /** Makes a branch with one commit, and comes back. */
  branchWithCommit(name, files = { [`${name}.txt`]: name }, message = `Work on ${name}`) {
    const addsEntry = Object.keys(files).some((file) => file.startsWith("ledger/")) && !this.extraEnv.GIT_CONFIG_COUNT;
    const commit = (addsEntry ? this : this.unhooked).switch("-c", name).commit(message, files);
    this.switch("-");
    return commit;
  }

  /** Commits an entry on the current branch, through the hooks. */
  commitEntry(id, fields, body) {
    return this.commit(`Record ${id}`, { [entryPath(id)]: entryText(id, fields, body) });
  }

  merge(...args) {
    return this.tryGit("merge", "--no-ff", "--no-edit", ...args);
  }

  /** Lands a change of policy without asking for the RFC that it may need. */
  configure(yaml) {
    return this.unhooked.commit("Configure", { [CONFIG]: yaml });
  }
}

/** The files of a kernel change that has all it needs but its marker. */
export function amendment({
  invariant = "I3",
  rfc = "0001",
  major = 2,
  status = "accepted",
  names = invariant,
  words = "Amended.",
} = {}) {
  return {
    [KERNEL]: (text) =>
      text
        .replace(/^version: .*/m, `version: ${major}.0.0`)
        .replace(new RegExp(`^## ${invariant}\\..*\\n\\n`, "m"), `$&${words} `),
    [`rfcs/${rfc}-change.md`]: `---\nstatus: ${status}\n---\n\n# Change\n\nIt changes ${names}.\n`,
  };
}

export function editInvariant(invariant = "I3") {
  return { [KERNEL]: (text) => text.replace(new RegExp(`^## ${invariant}\\..*\\n\\n`, "m"), "$&Quietly changed. ") };
}
