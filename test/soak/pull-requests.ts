import { isError } from "../../src/core/checks/finding.ts";
import { auditBranch } from "../../src/core/gates/check-and-audit.ts";
import { judgeCiEvent } from "../../src/core/gates/ci.ts";
import { RepoReader } from "../../src/core/store/repo-reader.ts";
import { Repository } from "../../src/lib/git/repository.ts";
import { FORGES as DESCRIPTORS } from "../../src/tools/forges/registry.ts";
import { Repo } from "../support/repo.ts";
import { FORGES, press } from "./buttons.ts";
import { EDITS, LATE_EDITS, randomEdit } from "./edits.ts";
import { between, commitOf, firstParentLine, newestShared } from "./graph.ts";
import { Disagreement } from "./history.ts";
import { randomFrom } from "./random.ts";
import { SoakRepository } from "./repository.ts";
import { EMPTY, merged } from "./state.ts";
import { messageText } from "./texts.ts";

const STEPS = 40;
const BOT = "tidy-bot";
const ANY_EDIT = Object.keys({ ...EDITS, ...LATE_EDITS });
const ORDINARY_EDITS = ANY_EDIT.filter((name) =>
  /^(add (an entry|a rule|a file)|amend the kernel|move a folder with its rules|add a (harmless|forbidden) line|rename a file|allow .*)$/.test(
    name,
  ),
);
const PROSE =
  "This sentence is long enough for a forge to wrap it, so that the next word, Ledger: aside, may start a line.";

/**
 * A project that takes only pull requests. It needs no oracle: once a pull request's job has passed, each allowed
 * button must leave the target's job and an audit with no error.
 */
export class PullRequestHistory {
  readonly log = [];
  readonly events = [];
  steps = 0;
  private readonly random;
  private readonly repository;
  private readonly repo;
  private readonly forge;
  private readonly style;
  private main;
  /** Each is { name, tip, author, below }, where `below` is the topic that it is stacked on. */
  private topics = [];

  constructor(seed, dir) {
    this.random = randomFrom(seed);
    this.repository = new SoakRepository(dir);
    this.repo = new Repo(dir);
    const forge = this.random.pick(["github", "github", "gitea", "gitlab"]);
    [this.forge, this.style] = [FORGES[forge], this.random.pick(["merge", "merge", "squash"])];
    this.log.push(`${forge}, style: ${this.style}`);
  }

  async play(steps = STEPS) {
    const { random, style } = this;
    const settings = { ...EMPTY.settings, bots: [BOT], style, index: random.oneIn(4) ? "always" : "protected" };
    const state = [...Array(4).fill("add a file"), "add a rule", "add a rule", "add an entry"].reduce(
      (before, name) => EDITS[name][1]({ state: before, random }).state,
      { ...EMPTY, config: true, settings },
    );
    this.moveMain(this.repository.writeCommit(commitOf(state, [])));
    this.repository.checkOut("main", state);
    const weights = { open: 5, commit: 4, update: 2, pull: 2, submit: 9, rollBack: 1 };
    for (; this.steps < steps; this.steps++) await this[this.topics.length > 0 ? random.weighted(weights) : "open"]();
  }

  private moveMain(commit) {
    this.main = commit;
    this.repository.setBranch("main", commit);
    this.repository.setRemoteBranch("origin", "main", commit);
  }

  private move(topic, commit, action) {
    topic.tip = this.repository.writeCommit(commit);
    this.repository.setRemoteBranch("origin", topic.name, commit);
    this.log.push(`${topic.name}: ${action}, as ${commit.id.slice(0, 8)}`);
  }

  private edited(tip, author) {
    const { random } = this;
    const past = random.pick(firstParentLine(tip).slice(-4)).state;
    const context = { state: tip.state, random, past, main: this.main.state };
    const { name, state, message } = randomEdit(context, random.oneIn(3) ? ANY_EDIT : ORDINARY_EDITS);
    const line = random.oneIn(12) ? { line: random.pick(["none", "malformed", ["INC-0"]]) } : {};
    return [Object.assign(commitOf(state, [tip], { ...message, ...line }), { author }), name];
  }

  private open() {
    const { random } = this;
    const below = random.oneIn(4) ? random.pick(this.topics) : undefined;
    const topic = { name: `topic-${random.serial()}`, author: random.oneIn(4) ? BOT : "Test", below };
    this.topics.push(topic);
    this.move(topic, ...this.edited(below?.tip ?? this.main, topic.author));
  }

  private commit() {
    const topic = this.random.pick(this.topics);
    this.move(topic, ...this.edited(topic.tip, this.random.oneIn(3) ? "Test" : topic.author));
  }

  private mergeOf(ours, theirs, message = {}) {
    return commitOf(merged(newestShared([ours], [theirs])[0].state, ours.state, theirs.state), [ours, theirs], message);
  }

  /** "Update branch", whose merge has no line. */
  private update() {
    const topic = this.random.pick(this.topics);
    if (!topic.tip.ancestors.has(this.main)) this.move(topic, this.mergeOf(topic.tip, this.main), "update the branch");
  }

  /** A contributor pulls what someone pushed to their branch. */
  private pull() {
    const topic = this.random.pick(this.topics);
    const [theirs, name] = this.edited(topic.tip.parents[0], "Test");
    const merge = this.mergeOf(topic.tip, this.repository.writeCommit(theirs));
    this.move(topic, Object.assign(merge, { isPull: true }), `pull "${name}"`);
  }

  /** Mostly the right lines, as the job's refusals would have them written. */
  private describe(topic, target) {
    const { random } = this;
    const commits = between([target], [topic.tip]);
    const gained = (commit, before) => Object.keys(commit.state.entries).filter((id) => !before.state.entries[id]);
    const ids = gained(topic.tip, target);
    const isSilent = random.oneIn(topic.author === BOT ? 1 : 12) && !random.oneIn(5);
    const copied = (key) => commits.flatMap(({ message }) => (random.oneIn(5) ? [] : (message[key] ?? [])));
    const fields = {
      line: isSilent ? undefined : ids.length > 0 ? ids : "none",
      rfcs: copied("rfcs"),
      allows: copied("allows"),
    };
    const answers = commits
      .filter(({ isPull }) => isPull && !random.oneIn(6))
      .map((merge) => `Ledger-For: ${merge.id} ${gained(merge, merge.parents[0]).join(", ") || "none"}\n`);
    const text = `${PROSE.slice(random.below(30))}\n${messageText(fields)}${answers.join("")}`;
    const recorded =
      ids.length === 1 && random.oneIn(3) ? text.replace(`Ledger: ${ids[0]}`, `Ledger: new Incident ${ids[0]}`) : text;
    return random.oneIn(2) ? recorded.replaceAll("\n", "\r\n") : recorded;
  }

  private async errorsOf(ask) {
    const repository = await Repository.open(this.repository.dir);
    const { findings } = await ask(repository).finally(() => repository.close());
    return findings.filter(isError);
  }

  private runJob([variables, event]) {
    const home = this.repo.at(this.repo.home).write({ "event.json": JSON.stringify(event ?? {}) });
    const env = { ...variables, GITHUB_EVENT_PATH: home.path("event.json") };
    const read = DESCRIPTORS.find(({ isJob }) => isJob(env)).readEvent(env);
    return this.errorsOf((repository) => judgeCiEvent(new RepoReader(repository), read));
  }

  /** Runs the job and, if it passes, presses each button. Gives the tips that they made. */
  private async offer(topic, target, body, { isRollback = false } = {}) {
    const { random, forge } = this;
    const [number, settings] = [random.serial(), forge.settings(random, this.style)];
    const base = { ref: topic.below?.name ?? "main", sha: target.id };
    // GitLab's job can't see who opened the request, so there a bot's commits must come from the bot.
    const opener = forge !== FORGES.gitlab && random.oneIn(5) ? random.pick([BOT, "Test"]) : topic.author;
    const request = {
      number,
      title: `Work ${number}`,
      body,
      opener,
      base,
      head: { ref: topic.name, sha: topic.tip.id },
    };
    this.log.push(`${topic.name} into ${base.ref}, by ${opener}: ${JSON.stringify({ body, settings })}`);
    const refusals = await this.runJob(forge.request(request, settings));
    for (const { code, onceLanded } of refusals)
      this.events.push(
        `refused: ${code}${onceLanded ? `, ${onceLanded.isBehind ? "as it is behind" : `by ${onceLanded.button}`}` : ""}`,
      );
    if (refusals.length > 0) return [];
    const tips = [];
    for (const button of forge.buttons(settings)) {
      const id = press(this.repo, forge, settings, button, request);
      if (id === undefined || id === target.id) continue;
      tips.push({ button, id });
      if (topic.below) continue;
      this.moveMain({ id });
      const errors = await this.runJob(forge.push("main", target.id, id));
      const ofAudit = isRollback ? [] : await this.errorsOf((repository) => auditBranch(repository, "main"));
      // An entry that was added in a browser has no row until the next refresh.
      errors.push(...ofAudit.filter(({ code }) => code !== "index-stale"));
      this.moveMain(target);
      if (errors.length > 0)
        throw new Disagreement(
          `The job passed, and ${button} (${id}) turned main red:\n${errors.map((one) => JSON.stringify(one)).join("\n")}`,
        );
      this.events.push(`green: ${isRollback ? "a rollback by " : ""}${button}`);
    }
    return tips;
  }

  private async submit() {
    const { random } = this;
    const topic = random.pick(this.topics);
    const target = topic.below?.tip ?? this.main;
    const landed = random.pick(await this.offer(topic, target, this.describe(topic, target)));
    if (!landed && random.oneIn(2)) return;
    this.topics = this.topics.filter((other) => other !== topic);
    for (const other of this.topics) if (other.below === topic) other.below = topic.below;
    if (!landed) return;
    const commits = between([target], [topic.tip]);
    const kinds = {
      "a stack": topic.below || topic.isStack,
      "an inner merge": commits.some(({ isPull }) => isPull),
      "a bot's": topic.author === BOT,
      behind: !topic.tip.ancestors.has(target),
    };
    for (const [kind, is] of Object.entries(kinds)) if (is) this.events.push(`landed: ${kind}`);
    const { state } = this.mergeOf(target, topic.tip);
    const parents = ["merge", "fast-forward"].includes(landed.button) ? [target, topic.tip] : [target];
    const commit = Object.assign(commitOf(state, parents), { id: landed.id });
    this.log.push(`${topic.name} lands by ${landed.button}, as ${landed.id.slice(0, 8)}`);
    if (!topic.below) return this.moveMain(commit);
    Object.assign(topic.below, { tip: commit, isStack: true });
    this.repository.setRemoteBranch("origin", topic.below.name, commit);
  }

  /** The Revert button on the newest pull request. An audit names what it took until a refresh, so it doesn't stay. */
  private async rollBack() {
    const { main, repo } = this;
    const [before] = main.parents;
    if (!before) return;
    const id = repo.git("commit-tree", "-p", main.id, "-m", 'Revert "Work"', `${before.id}^{tree}`);
    const topic = { name: "revert", author: "Test", tip: { id } };
    await this.offer(topic, main, "Reverts team/app#1", { isRollback: true });
  }
}
