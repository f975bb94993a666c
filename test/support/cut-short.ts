import { createHash } from "node:crypto";
import { readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { expect } from "vitest";
import { CHECKOUT, Repo } from "./repo.ts";

const DAY = "2026-12-02T12:00:00Z";
/** Of git's folder, only its locks and what an install or a merge leaves there count as a result. */
const GITS_OWN = /\.git\/(?!hooks|config$|MERGE_HEAD$|ledgerline$|ledgerline\/releases|.*\.lock$)/;
/** The lock and the backups of personal preferences, which have no git folder to lie in. */
const PERSONAL_STATE = /^home\/.*\/(?:lock|undo|\.\d+-lock\.ledgerline-tmp)\//;
/** These are no single files that appear whole: git changes them one setting, or one call, at a time. */
const CHANGED_IN_STEPS = /^git$|\.git\/(?:config|MERGE_HEAD)$/;
const BOOKKEEPING = /\/(?:lock|undo|unfinished-merge|unfinished-worktree)\b|-lock\.|-probe-|^rmSync/;

function readFiles(top, folder = top, files = {}) {
  for (const item of readdirSync(folder, { withFileTypes: true })) {
    const place = join(folder, item.name);
    const path = relative(top, place);
    if (GITS_OWN.test(path) || PERSONAL_STATE.test(path) || path === "tmp") continue;
    if (item.isDirectory()) readFiles(top, place, files);
    else if (item.isSymbolicLink()) files[path] = readlinkSync(place);
    else
      files[path] = `${statSync(place).mode & 0o100} ${createHash("sha1").update(readFileSync(place)).digest("hex")}`;
  }
  return files;
}

const differences = (one, other) => Object.keys({ ...one, ...other }).filter((path) => one[path] !== other[path]);

/** A writer, ready to be run again and again from the same start. All that it can write lies in `world`. */
export class Trial {
  constructor(source, writer, folder, world = join(folder, "world")) {
    Object.assign(this, { writer, world, start: join(folder, "start"), log: join(folder, "faults.log") });
    this.outside = source.at(folder);
    this.outside.must("sh", ["-ec", 'mkdir -p "$1/tmp"; cp -a "$2" "$1/project"', "sh", world, source.dir]);
    this.repo = new Repo(join(world, "project"), join(world, "home"), {
      TMPDIR: join(world, "tmp"),
      GIT_AUTHOR_DATE: DAY,
      GIT_COMMITTER_DATE: DAY,
    });
    writer.prepare?.(this.repo);
    this.repo.write({ "notes.txt": "The user's own, and never staged." });
    this.outside.must("cp", ["-a", world, this.start]);
    this.before = this.state();
    this.undisturbed = this.run();
    expect(this.undisturbed).toExit(writer.status ?? 0);
    /** Each write and each writing git call of an undisturbed run. */
    this.points = readFileSync(this.log, "utf8").split("\n").filter(Boolean);
    this.done = this.state();
  }

  /** The last point that changes anything, where a run has the most to undo. */
  get lastChange() {
    return this.points.findLastIndex((point) => !BOOKKEEPING.test(point) && point !== "git write-tree");
  }

  reset() {
    const script =
      'find "$1" -mindepth 1 -delete; cp -a "$2/." "$1"; git -C "$1/project" update-index -q --refresh || :';
    this.outside.must("sh", ["-ec", script, "sh", this.world, this.start]);
  }

  run({ fault, at, script = this.writer.script } = {}) {
    this.outside.write({ "faults.log": "" });
    const preload = `--require "${join(CHECKOUT, "test/support/faults.cjs")}"`;
    const env = { NODE_OPTIONS: preload, FAULT_LOG: this.log, FAULT: fault, FAULT_AT: at?.toString() };
    return this.repo.with(env).trySh(script);
  }

  /** Every file, what is staged, the branches and the last commit. It throws where git is not usable. */
  state() {
    return { ...readFiles(this.world), git: this.repo.sh("git rev-parse HEAD; git ls-files --stage; git branch") };
  }

  /** An MCP server exits 0 whatever its tool did, and a refusal exits as a failure does. So their words count too. */
  endedAsUsual({ status, output }) {
    if (status !== this.undisturbed.status || output.includes('"isError":true')) return false;
    return status === 0 || output === this.undisturbed.output;
  }

  /** What must hold after a run that met a signal or else a full disk, now that there is space again. */
  expectRecovery(run, label, { wasKilled = false } = {}) {
    const { before, done, writer } = this;
    let about = `${label}\n${run.output}`;
    const left = this.state();
    expect(run.output, about).not.toMatch(/^\s+at .*:\d+|bug in Ledgerline/m);
    if (writer.status) expect(run.status, `a refusal became a pass: ${about}`).not.toBe(0);
    if (this.endedAsUsual(run)) return expect(differences(left, done), `it passed, unfinished: ${about}`).toEqual([]);
    if (!wasKilled) {
      expect(run.output, about).toMatch(/disk is full.*(?:\n.*)?run the command again/i);
      expect(
        run.output.includes(this.world) || /Can't write \S|Git could not/.test(run.output),
        `no file: ${about}`,
      ).toBe(true);
      if (!writer.inSteps) expect(differences(left, before), `not as it was: ${about}`).toEqual([]);
    }
    const isScratch = (path) => wasKilled && writer.inSteps && path.includes(".ledgerline-tmp");
    const halfWritten = differences(left, before).filter(
      (path) => left[path] !== done[path] && !CHANGED_IN_STEPS.test(path) && !isScratch(path),
    );
    // Where git itself stopped halfway through a file, the printed fix takes that back.
    const fix = writer.status && !run.output.includes("did not start") ? undefined : run.fixes.join("");
    if (!fix) expect(halfWritten, `half written: ${about}`).toEqual([]);

    const isFinished = () => isDeepStrictEqual(this.state(), done) && !isDeepStrictEqual(before, done);
    if (isFinished()) return;
    if (fix) {
      const fixed = this.run({ script: fix });
      about += `\nand its fix:\n${fixed.output}`;
      expect(fixed.status, about).toBe(0);
      if (isFinished()) return;
    }
    const again = this.run();
    about += `\nand again:\n${again.output}`;
    expect(again.status, about).toBe(this.undisturbed.status);
    expect(differences(this.state(), done), about).toEqual([]);
    expect(again.output, about).not.toContain("This is like");
  }

  /** Brings a fault about at one point: "full", or the name of a signal. */
  expectSurvives(fault, at) {
    this.reset();
    const run = this.run({ fault, at });
    const label = `${fault} at ${at}, ${this.points[at]}`;
    // A hook's death shows in git's exit code, and a command's in having none.
    if (fault === "SIGKILL") expect(this.endedAsUsual(run), `it lived: ${label}`).toBe(false);
    // Only SIGKILL gives a command no chance to remove its scratch checkout.
    else expect(readdirSync(join(this.world, "tmp")), label).toEqual([]);
    this.expectRecovery(run, label, { wasKilled: fault !== "full" });
  }
}
