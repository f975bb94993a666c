import { dirname, join } from "node:path";
import { github, pushed } from "../support/forge-events.ts";
import { Repo } from "../support/repo.ts";
import { differencesOfRun } from "./compare.ts";
import { commitOf } from "./graph.ts";
import { History } from "./history.ts";
import { auditFaults } from "./oracle/audit.ts";
import { commitChange, gateFaults, isProtected, pushChange, rangeChange } from "./oracle/gates.ts";
import { messageText } from "./texts.ts";

/**
 * The same history, in which the gates that the library lacks are asked too: git's hooks, a server's hook, a forge's
 * jobs, `merge` and `settle --waive`. The server and the remote-tracking branches always hold what the protected
 * branches do.
 */
export class HistoryWithCommands extends History {
  private readonly repo;
  private readonly server;

  constructor(seed, dir) {
    super(seed, dir);
    this.repo = new Repo(dir);
    this.server = Repo.create(join(dirname(dir), "origin.git"), "--bare");
    this.server.write({ "objects/info/alternates": `${dir}/.git/objects\n` });
  }

  protected override adopt() {
    super.adopt();
    const { repo } = this;
    repo.install("--without", "rules,agents,ci");
    // The release stays out of the commits, whose files are the oracle's alone.
    const installed = repo.git("ls-files", "--others").split("\n");
    repo.write({ ".git/info/exclude": installed.map((path) => `/${path}\n`).join("") });
    repo.git("remote", "add", "origin", this.server.dir);
    this.repository.forgetFiles([]);
  }

  protected override move(name, commit) {
    super.move(name, commit);
    if (!isProtected(name)) return;
    this.server.write({ [`refs/heads/${name}`]: `${commit.id}\n` });
    this.repository.setRemoteBranch("origin", name, commit);
  }

  private expectOf(gate, faults, run) {
    this.log.push(`     asked ${gate}`);
    this.disagree(differencesOfRun(faults, run), [run.output]);
    this.events.push(`verdict: ${gate} ${run.status === 0 ? "passes" : "refuses"}`);
  }

  /** Takes back whatever a command did to the branch, the index and the working tree. */
  private undoCommand(name) {
    this.repo.git("merge", "--quit");
    this.repository.forgetFiles(this.repo.git("ls-files", "-z").split("\0").filter(Boolean));
    this.repository.setBranch(name, this.branches[name]);
  }

  /** The hooks and `merge` refresh the index themselves. */
  private faultsOfCommitting(name, commit) {
    return gateFaults(commitChange(this.branches, name, commit)).filter(({ code }) => code !== "index-stale");
  }

  private commitWithHooks(name, commit) {
    // The hooks fill in some lines that are missing.
    if (commit.parents.length > 1 && !commit.message.line) return;
    const run = this.repo.tryGit("commit", "-q", "--allow-empty", "-m", messageText(commit.message));
    this.expectOf("git commit", this.faultsOfCommitting(name, commit), run);
    this.undoCommand(name);
  }

  /** It gets the merges to which git finds the same result by itself. */
  private mergeByCommand(name, { id, state, parents }) {
    const { repo } = this;
    const [ours, theirs] = parents;
    if (repo.tryGit("merge-tree", "--write-tree", ours.id, theirs.id).stdout.trim() !== repo.git("rev-parse", `${id}:`))
      return;
    const ids = Object.keys(state.entries).filter((one) => !ours.state.entries[one]);
    const merge = commitOf(state, parents, { line: ids.length > 0 ? ids : "none" });
    this.repository.checkOut(name, ours.state);
    repo.git("update-index", "-q", "--refresh");
    this.expectOf("merge", this.faultsOfCommitting(name, merge), repo.unhooked.tryCli("merge", theirs.id, "--none"));
    this.undoCommand(name);
  }

  /** `settle --waive` must commit a waiver of an error that the audit has, and refuse any other. */
  private waiveByCommand(name, [{ commit, code }, ...others]) {
    const tip = this.branches[name];
    const faults = auditFaults(tip).filter((one) => one.step === commit && one.code === code);
    // The oracle names no commit within a step, and the docs don't say whether a warning can be waived.
    const isError = faults.some(({ severity }) => severity === "error");
    if (others.length > 0 || (faults.length > 0 && !isError)) return;
    this.repository.checkOut(name, tip.state);
    this.repo.git("update-index", "-q", "--refresh");
    const run = this.repo.tryCli("settle", commit.id, "--waive", code, "--why", "It was right");
    const line = new RegExp(`^Ledger-Waive: ${commit.id.slice(0, 7)}\\w* ${code} It was right$`, "m");
    const isWritten = run.status === 0 && line.test(this.repo.git("log", "-1", "--format=%B"));
    this.log.push("     asked settle --waive");
    this.disagree(isWritten === isError ? [] : [isError ? "wrong refusal" : "silent pass"], [run.output]);
    this.events.push(`verdict: settle --waive ${isWritten ? "passes" : "refuses"}`);
    this.undoCommand(name);
  }

  private push(name, commit) {
    const { repo, branches } = this;
    const [ref, before] = [`refs/heads/${name}`, isProtected(name) ? branches[name].id : commit.id.replace(/./g, "0")];
    const change = pushChange(branches, name, commit);
    const faults = gateFaults({ ...change, isAway: true });
    this.expectOf("pre-push", gateFaults(change), repo.tryGit("push", "--dry-run", "origin", `${commit.id}:${ref}`));
    const launcher = repo.path(".ledgerline/bin/ledgerline");
    const received = this.server.run(launcher, ["hook", "pre-receive"], `${before} ${commit.id} ${ref}\n`);
    this.expectOf("pre-receive", faults, received);
    if (isProtected(name)) this.expectOf("ci on a push", faults, pushed(repo, before, { ref, after: commit.id }));
  }

  protected override async checkStaged(action, name, commit) {
    const passed = await super.checkStaged(action, name, commit);
    this.commitWithHooks(name, commit);
    this.repository.writeCommit(commit);
    if (commit.parents.length > 1) this.mergeByCommand(name, commit);
    if (commit.message.waives) this.waiveByCommand(name, commit.message.waives);
    this.push(name, commit);
    return passed;
  }

  protected override async checkRange(action, name, commit, description) {
    const passed = await super.checkRange(action, name, commit, description);
    if (description) {
      const [base, head] = [
        { ref: name, sha: this.branches[name].id },
        { ref: "topic", sha: commit.id },
      ];
      const request = { number: 1, title: "A title", body: messageText(description), user: { login: "a" }, base, head };
      const run = github(this.repo, "pull_request", { action: "opened", pull_request: request });
      this.expectOf("ci on a pull request", gateFaults(rangeChange(this.branches, name, commit, description)), run);
    } else if (commit.ancestors.has(this.branches[name])) this.push(name, commit);
    return passed;
  }
}
