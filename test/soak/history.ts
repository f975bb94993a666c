import { RepoReader } from "../../src/core/store/repo-reader.ts";
import { judgeOutgoing } from "../../src/core/verify/push-commands.ts";
import { open } from "../../src/faces/api.ts";
import { findCheckout } from "../../src/features/agent-hooks/agent-checkout.ts";
import { findObjection } from "../../src/features/agent-hooks/edit-objection.ts";
import { Repository } from "../../src/lib/git/repository.ts";
import { differences, differencesOfRun } from "./compare.ts";
import { EDITS, LATE_EDITS, randomEdit } from "./edits.ts";
import { between, commitOf, firstParentLine, newestShared } from "./graph.ts";
import { addPack, SUBJECTS } from "./last-edits.ts";
import { agentObjection, OPEN } from "./oracle/agent.ts";
import { auditFaults, auditWarnings } from "./oracle/audit.ts";
import { decisionFaults } from "./oracle/decisions.ts";
import { commitChange, gateFaults, isProtected, pushChange, rangeChange } from "./oracle/gates.ts";
import { randomFrom } from "./random.ts";
import { SoakRepository } from "./repository.ts";
import { EMPTY, isInPack, merged, same, withItem } from "./state.ts";
import { filesOf, messageText } from "./texts.ts";

const STEPS = 20;
/** They follow the others and their audit, so that a seed which once showed a fault still plays that history. */
const LATE_STEPS = 6;
/** After those come the steps that keep to one of the `SUBJECTS`. A longer history takes a new subject so often. */
const LAST_STEPS = 4;

/** A protected branch that is older than the install, and one that is younger. */
const [OLD, NEW] = ["release/1", "release/2"];
const OLD_BRANCH_EDITS = Object.keys(EDITS).filter((name) => !/rule|index|row/.test(name));
const AGENT_EDITS = Object.keys(EDITS).filter((name) => !/^(rename|move|allow|amend|refresh|backport)/.test(name));

const DAMAGE = ["edit an entry", "drop an entry", "edit the kernel", "amend with no MAJOR", "add a forbidden line"];
const RULE_EDITS = [
  ...Object.keys(LATE_EDITS),
  ...Object.keys(EDITS).filter((name) => /rule|RFC$|forbidden/.test(name)),
];

/** Whether a commit does something that may be a person's to decide. */
function mayDecideSomething({ state, parents, message }) {
  const redacted = ({ entries }) =>
    Object.values(entries).flatMap(({ redacts }) => (redacts ? [redacts, entries[redacts]?.story] : []));
  const parts = ({ rules, settings, rfcs, packs, entries }) => [rules, settings, rfcs, packs, redacted({ entries })];
  const messages = [message, ...between(parents.slice(0, 1), parents.slice(1)).map((one) => one.message)];
  return !same(parts(state), parts(parents[0].state)) || messages.some(({ waives }) => waives);
}

const waiversOf = (step, code) => between(step.parents.slice(0, 1), [step]).map((commit) => ({ commit, code }));

export class Disagreement extends Error {}

const short = (text) => text.replace(/\b([\da-f]{8})[\da-f]{32,}/g, "$1");

/** One seeded history. Each step asks the product for one verdict, and holds it against the oracle's. */
export class History {
  /** What happened, for a person to read. */
  readonly log = [];
  /** Each action, verdict and finding that occurred. */
  readonly events = [];
  steps = 0;
  protected readonly branches = {};
  /** The protected branch that each topic left. */
  private readonly homes = {};
  private readonly random;
  /** Remotes draw from a stream of their own, so that a seed has the same commits whatever they do. */
  private readonly remoteRandom;
  /** The remote that holds what the protected branches do. */
  private readonly projectRemote;
  protected readonly repository;
  private project;
  /** One of the `SUBJECTS`, in the last steps. */
  private subject;
  private action;

  constructor(seed, dir) {
    this.random = randomFrom(seed);
    this.remoteRandom = randomFrom(-seed);
    this.projectRemote = this.remoteRandom.pick(["origin", "upstream"]);
    this.repository = new SoakRepository(dir);
  }

  async play(steps = STEPS, lastSteps = LAST_STEPS) {
    this.adopt();
    this.project = await open(this.repository.dir);
    const weights = {
      commitOnTopic: 11,
      commitOnProtected: 11,
      commitOnOld: 2,
      sync: 3,
      land: 8,
      mergeProtected: 3,
      settle: 2,
      agentEdit: 6,
    };
    try {
      while (this.steps < steps) await this[this.random.weighted(weights)]();
      await this.audit("main");
      if (this.random.oneIn(4)) await this.audit(NEW);
      const lateWeights = { commitRuleEdit: 6, sync: 2, land: 3, mergeProtected: 1 };
      while (this.steps < steps + LATE_STEPS) await this[this.random.weighted(lateWeights)]();
      await this.audit("main");
      const end = this.steps + lastSteps;
      while (this.steps < end) await this.playSubject(Math.min(end, this.steps + LAST_STEPS));
    } finally {
      await this.project.close();
    }
  }

  private async playSubject(end) {
    const { random } = this;
    this.subject = random.pick(Object.keys(SUBJECTS));
    // So few steps must start with something to work on.
    const { main } = this.branches;
    const pack = this.subject === "packs" && !random.oneIn(4) && addPack({ state: main.state, random });
    const start = this.subject === "waivers" ? this.edit("main", DAMAGE) : pack;
    if (start) this.move("main", commitOf(start.state, [main], start.message));
    const waivers = this.subject === "waivers" ? { waive: 14, waiveOwn: 3 } : { waive: 1 };
    const weights = { commitOnSubject: 16, ...waivers, rollBack: 2, sync: 2, land: 5, mergeProtected: 1 };
    while (this.steps < end) await this[random.weighted(weights)]();
    await this.audit("main");
  }

  protected move(name, commit) {
    if (commit && !commit.id) this.repository.writeCommit(commit);
    this.repository.setBranch(name, commit);
    if (commit) this.branches[name] = commit;
    else delete this.branches[name];
    this.log.push(`     ${name} ${commit ? `is now ${short(commit.id)}` : "is deleted"}`);
    if (isProtected(name)) this.repository.setRemoteBranch(this.projectRemote, name, commit);
    else if (commit && !this.remoteRandom.oneIn(3)) this.moveContributor(commit);
  }

  /** A contributor has the topic's work on a branch with a protected name. */
  private moveContributor(commit) {
    const name = this.remoteRandom.pick(["main", "main", NEW, "release/9"]);
    this.repository.setRemoteBranch("alice", name, commit);
    this.events.push("action: fetch from a contributor");
    this.log.push(`     alice/${name} is now ${short(commit.id)}`);
  }

  /** Asks the push gate about a fork whose protected branches each stopped at some earlier step. */
  private async pushToFork(name, commit) {
    const { branches, remoteRandom } = this;
    if (!remoteRandom.oneIn(3) || !commit.ancestors.has(branches[name])) return;
    if (!commit.id) this.repository.writeCommit(commit);
    const fork = {};
    for (const one of ["main", NEW]) {
      fork[one] = remoteRandom.pick(firstParentLine(branches[one]));
      this.repository.setRemoteBranch("fork", one, fork[one]);
    }
    this.log.push(short(`     push ${commit.id} to a fork with main at ${fork.main.id}, ${NEW} at ${fork[NEW].id}`));
    const repository = await Repository.open(this.repository.dir);
    const update = { ref: `refs/heads/${name}`, before: fork[name]?.id, after: commit.id };
    const judged = await judgeOutgoing(new RepoReader(repository), "fork", [update]).finally(() => repository.close());
    const errors = judged.flatMap(({ findings }) => findings).filter(({ severity }) => severity === "error");
    const run = { status: errors.length > 0 ? 1 : 0, errors: errors.map(({ code }) => code) };
    this.disagree(differencesOfRun(gateFaults(pushChange(branches, name, commit)), run), run.errors);
    this.events.push(`verdict: a push to a fork ${run.status === 0 ? "passes" : "refuses"}`);
  }

  protected adopt() {
    const after = (start, names) =>
      names.reduce((state, name) => EDITS[name][1]({ state, random: this.random }).state, start);
    const first = commitOf(after(EMPTY, Array(4).fill("add a file")), []);
    this.move("main", first);
    this.move(OLD, first);
    const installed = after({ ...first.state, config: true }, [
      "add a rule",
      "add a rule",
      "add an entry",
      "add an entry",
    ]);
    this.move("main", commitOf(installed, [first]));
    this.move(NEW, this.branches.main);
    this.repository.checkOut("main", installed);
  }

  protected disagree(problems, said) {
    if (problems.length > 0) throw new Disagreement(short([...problems, "The product said:", ...said].join("\n")));
  }

  private compare(gate, faults, result, stepOf) {
    const said = result.findings.map(({ severity, code, commit, path, message }) =>
      ["  ", severity, code, commit, path, message].filter(Boolean).join(" "),
    );
    this.disagree(differences(faults, result, stepOf), said);
    this.events.push(`verdict: ${gate} ${result.ok ? "passes" : "refuses"}`);
    if (this.subject && gate !== "audit") {
      const who = gate.startsWith("an agent") ? `${this.subject}, as an agent` : this.action;
      this.events.push(`last steps: ${who} - ${result.ok ? "accepted" : "refused"}`);
    }
    for (const { code, severity, breach, isOptional, excuse } of faults) {
      const guard = breach && `(${breach.guard.kind}${isInPack(breach.name) ? ", of a pack" : ""})`;
      const kind = [code, guard, severity, excuse && `(${excuse})`].filter(Boolean).join(" ");
      if (!isOptional) this.events.push(`${gate === "audit" ? "audit" : "finding"}: ${kind}`);
    }
    return result.ok;
  }

  private step(action, detail, message) {
    this.action = action;
    this.events.push(`action: ${action}`);
    const fields = message ? messageText(message).split("\n").slice(5, -1).join("; ") : "";
    this.log.push(short(`${String(++this.steps).padStart(3)}. ${action}, ${detail}${fields && ` [${fields}]`}`));
  }

  protected async checkStaged(action, name, commit) {
    this.step(action, `staged on ${name}`, commit.message);
    this.repository.checkOut(name, commit.state, commit.parents[1]);
    const result = await this.project.check({ message: messageText(commit.message) });
    return this.compare("staged", gateFaults(commitChange(this.branches, name, commit)), result);
  }

  /** Asks what would be refused only because a coding agent makes the commit. */
  private async checkAsAgent(name, commit) {
    const { state, parents } = commit;
    if (!mayDecideSomething(commit)) return;
    this.log.push(`     staged on ${name} by an agent`);
    this.repository.checkOut(name, state, parents[1]);
    process.env.AI_AGENT = "1";
    const result = await this.project.check({ message: messageText(commit.message) }).finally(() => {
      delete process.env.AI_AGENT;
    });
    const faults = decisionFaults(commitChange(this.branches, name, commit));
    const open = faults.flatMap(({ subject, isOptional }) => (isOptional ? subject : []));
    const findings = result.findings.filter(({ code, path }) => code === "human-only" && !open.includes(path));
    this.compare(`an agent's ${parents.length > 1 ? "merge" : "commit"}`, faults, {
      ok: findings.every(({ severity }) => severity !== "error"),
      findings,
    });
  }

  protected async checkRange(action, name, commit, description) {
    if (!commit.id) this.repository.writeCommit(commit);
    const range = `${name}..${commit.id}`;
    this.step(action, `as ${range}`, description ?? commit.message);
    const result = await this.project.check({ range, ...(description && { message: messageText(description) }) });
    const change = rangeChange(this.branches, name, commit, description);
    const faults = gateFaults(change);
    return this.compare("range", [...faults, ...auditWarnings(change, faults)], result);
  }

  /** What passes goes on the branch, and so does some of what is refused. */
  private keep(name, commit, passed) {
    if (!passed && !this.random.oneIn(3)) return false;
    if (!passed) this.events.push(`action: ${isProtected(name) ? "land" : "commit"} what was refused`);
    this.move(name, commit);
    return true;
  }

  /** Judges the next commit of a branch as its hook would, or as a range once it is made. */
  private async offer(action, name, commit) {
    const asRange = isProtected(name) && this.random.oneIn(3);
    const passed = await (asRange ? this.checkRange(action, name, commit) : this.checkStaged(action, name, commit));
    await this.pushToFork(name, commit);
    await this.checkAsAgent(name, commit);
    return this.keep(name, commit, passed);
  }

  private edit(name, names, edits) {
    const { random, branches } = this;
    const past = random.pick(
      firstParentLine(branches[name])
        .slice(-5, -1)
        .filter(({ state }) => state.config === branches[name].state.config),
    );
    const { state } = branches[name];
    const history = firstParentLine(branches[name]).map((commit) => commit.state);
    return randomEdit({ state, random, past: past?.state ?? state, main: branches.main.state, history }, names, edits);
  }

  private editedCommit(name, names, edits) {
    const { name: action, state, message } = this.edit(name, names, edits);
    const line = this.random.oneIn(25) ? { line: this.random.pick(["malformed", ["INC-0"], "none"]) } : {};
    return [action, commitOf(state, [this.branches[name]], { ...message, ...line })];
  }

  private anyTopic() {
    return this.random.pick(Object.keys(this.homes));
  }

  private newTopic(home) {
    const name = `topic-${this.random.serial()}`;
    this.homes[name] = home;
    this.move(name, this.branches[home]);
    return name;
  }

  async commitOnTopic() {
    let name = this.anyTopic();
    if (!name || this.random.oneIn(5)) name = this.newTopic(this.random.oneIn(5) ? NEW : "main");
    const [action, commit] = this.editedCommit(name);
    await this.offer(action, name, commit);
  }

  async commitOnProtected() {
    const name = this.random.oneIn(4) ? NEW : "main";
    const [action, commit] = this.editedCommit(name);
    await this.offer(action, name, commit);
  }

  async commitRuleEdit() {
    const name = (this.random.oneIn(2) && this.anyTopic()) || "main";
    const [action, commit] = this.editedCommit(name, RULE_EDITS);
    await this.offer(action, name, commit);
  }

  async commitOnSubject() {
    const { random } = this;
    const name = random.oneIn(4) ? (random.oneIn(2) && this.anyTopic()) || this.newTopic("main") : "main";
    const edits = SUBJECTS[this.subject];
    const [action, commit] = this.editedCommit(name, Object.keys(edits), edits);
    await this.offer(action, name, commit);
  }

  /** No hook judges a branch that has no config, so this asks whether it could land. */
  async commitOnOld() {
    const [action, commit] = this.editedCommit(OLD, OLD_BRANCH_EDITS);
    this.keep(OLD, commit, await this.checkRange(action, "main", commit));
  }

  /** A line for what brings these entries: mostly the right one. */
  private lineFor(ids, isSync) {
    const right = ids.length > 0 ? ids : isSync ? "sync" : "none";
    return this.random.oneIn(3)
      ? this.random.pick([undefined, undefined, "none", "none", "malformed", [...ids, "INC-0"]])
      : right;
  }

  /** Undefined where there is nothing to merge. */
  private mergeOf(name, from) {
    const { random } = this;
    const [ours, theirs] = [this.branches[name], this.branches[from]];
    if (ours.ancestors.has(theirs)) return undefined;
    const base = newestShared([ours], [theirs])[0].state;
    let state = random.oneIn(2) ? merged(base, ours.state, theirs.state) : merged(base, theirs.state, ours.state);
    if (random.oneIn(12)) state = withItem(state, "entries", Object.keys(state.entries).at(-1), undefined);
    const ids = Object.keys(state.entries).filter((id) => !ours.state.entries[id]);
    const isSync = isProtected(from);
    return commitOf(state, [ours, theirs], { line: this.lineFor(isSync && random.oneIn(2) ? [] : ids, isSync) });
  }

  async sync() {
    const name = this.anyTopic();
    const merge = name && this.mergeOf(name, this.homes[name]);
    if (merge) await this.offer("merge the target into a topic", name, merge);
  }

  async mergeProtected() {
    const [name, from] = this.random.pick([
      ["main", OLD],
      ["main", OLD],
      ["main", NEW],
      ["main", NEW],
      [NEW, "main"],
    ]);
    const merge = this.mergeOf(name, from);
    if (merge) await this.offer(`merge ${from} into ${name}`, name, merge);
  }

  async land(topic = this.anyTopic(), after = "") {
    const { random } = this;
    const name = random.oneIn(8) ? "main" : this.homes[topic];
    const merge = topic && this.mergeOf(name, topic);
    if (!merge) return;
    const [ours, theirs] = merge.parents;
    const way = random.pick([
      "merge",
      "merge",
      "squash",
      "pull request",
      theirs.ancestors.has(ours) ? "fast-forward" : "merge",
    ]);
    let hasLanded = false;
    if (way === "pull request") {
      hasLanded = this.keep(
        name,
        merge,
        await this.checkRange(`land a pull request${after}`, name, theirs, merge.message),
      );
    } else if (way === "fast-forward") {
      hasLanded = this.keep(name, theirs, await this.checkRange(`land by a fast-forward${after}`, name, theirs));
    } else {
      const rfcs = between([ours], [theirs]).flatMap(({ message }) => message.rfcs ?? []);
      const commit = way === "merge" ? merge : commitOf(merge.state, [ours], { ...merge.message, rfcs });
      hasLanded = await this.offer(`land by a ${way}${after}`, name, commit);
    }
    if (!hasLanded && random.oneIn(2)) return;
    this.move(topic, undefined);
    delete this.homes[topic];
  }

  /** Supplies the line of a commit that landed without a right one. */
  async settle() {
    const tip = this.branches.main;
    const faulty = auditFaults(tip).find(({ code, severity }) => code.startsWith("line-") && severity === "error");
    const commit = [...tip.ancestors].find(({ id }) => faulty?.subject.startsWith(id));
    if (!commit) return;
    const ids = Object.keys(commit.state.entries).filter((id) => !commit.parents[0].state.entries[id]);
    const settles = { commit, line: ids.length > 0 ? ids : "none" };
    await this.offer("settle a line", "main", commitOf(tip.state, [tip], { line: "none", settles }));
  }

  /** Waives an error of the audit, mostly the newest, or gets its code or its commit wrong. */
  async waive() {
    const { random } = this;
    const tip = this.branches.main;
    const errors = auditFaults(tip).filter(({ step, severity }) => step && severity === "error");
    const { step, code } = (random.oneIn(3) ? random.pick(errors) : errors.at(-1)) ?? {};
    if (!step) return;
    const [action, waives] = random.pick([
      ...Array(4).fill(["waive a finding", waiversOf(step, code)]),
      ["waive another code", waiversOf(step, code === "entry-edited" ? "entry-removed" : "entry-edited")],
      ["waive another commit", waiversOf(step.parents[0], code)],
    ]);
    await this.offer(action, "main", commitOf(tip.state, [tip], { line: "none", waives }));
  }

  /** A topic does damage, waives that itself, and tries to land. */
  async waiveOwn() {
    const name = this.newTopic("main");
    this.move(name, this.editedCommit(name, DAMAGE)[1]);
    const damage = this.branches[name];
    const codes = new Set(gateFaults(rangeChange(this.branches, "main", damage)).map(({ code }) => code));
    const waives = [...codes].flatMap((code) => waiversOf(damage, code));
    if (waives.length > 0) this.move(name, commitOf(damage.state, [damage], { line: "none", waives }));
    await this.land(name, ", with its own waiver");
  }

  /** The Revert button, with no line, on a step that changed code and added an entry. Some do one thing more. */
  async rollBack() {
    const { random } = this;
    const before = this.branches.main;
    const after = (state, name) => EDITS[name][1]({ state, random }).state;
    const step = commitOf(after(after(before.state, "add a file"), "add an entry"), [before]);
    this.move("main", step);
    const isExact = !random.oneIn(3);
    const revert = commitOf(isExact ? before.state : after(before.state, "add a file"), [step]);
    const passed = await this.checkRange(isExact ? "roll back" : "roll back, and do more", "main", revert, {});
    this.keep("main", commitOf(revert.state, [step, revert]), passed);
  }

  async agentEdit() {
    const { dir } = this.repository;
    const name = (this.random.oneIn(2) && this.anyTopic()) || "main";
    const { name: action, state } = this.edit(name, AGENT_EDITS);
    const [before, after] = [filesOf(this.branches[name].state), filesOf(state)];
    const paths = [...new Set([...before.keys(), ...after.keys()])].filter(
      (path) => before.get(path) !== after.get(path) && !/RULES\.md|rules\.md/.test(path),
    );
    if (paths.length !== 1) return;
    const [path] = paths;
    this.step("an agent's edit", `on ${name}: ${action}, in ${path}`);
    this.repository.checkOut(name, this.branches[name].state);
    const checkout = await findCheckout(dir, dir);
    const edit = after.has(path) ? { path, content: after.get(path) } : { path, deletes: true };
    const said = await findObjection(checkout, edit).finally(() => checkout.repository.close());
    const expected = agentObjection(this.branches, name, state);
    const problem = expected ? `silent pass of ${expected}` : "wrong refusal";
    this.disagree(expected === OPEN || Boolean(said) === Boolean(expected) ? [] : [problem], [said ?? "nothing"]);
    this.events.push(`verdict: agent ${expected ? `is refused ${expected}` : "may edit"}`);
  }

  private async audit(name) {
    this.log.push(`     audit ${name}`);
    const line = firstParentLine(this.branches[name]);
    const stepOf = ({ commit }) => line.find(({ ancestors }) => [...ancestors].some(({ id }) => id === commit));
    this.compare("audit", auditFaults(this.branches[name]), await this.project.audit(name), stepOf);
  }
}
