import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { buildProgram } from "../../../../src/faces/cli/program.ts";
import { HOOKS } from "../../../../src/features/git-hooks/hook-command.ts";
import { commandsOf } from "../../../support/commands.ts";
import { Trial } from "../../../support/cut-short.ts";
import { expect, THOROUGH, test } from "../../../support/fixtures.ts";
import { CHECKOUT } from "../../../support/repo.ts";
import { prepareForReaders, READERS, WRITERS } from "../../../support/writers.ts";

/** EVERY_WRITE=1 tries each fault at each point, which takes about half an hour. */
const EVERY_WRITE = Boolean(process.env.EVERY_WRITE);
const QUICK = ["add"];

function faultsFor({ points, lastChange }) {
  if (!EVERY_WRITE) return ["SIGKILL", "full"].map((fault) => [fault, lastChange]);
  // Removing a file needs no space. Ctrl-C differs from a kill only while git runs.
  return points.flatMap((point, at) =>
    ["SIGKILL", !point.startsWith("rmSync") && "full", point.startsWith("git") && "SIGINT"]
      .filter(Boolean)
      .map((fault) => [fault, at]),
  );
}

test.for(Object.keys(WRITERS).filter((name) => THOROUGH || EVERY_WRITE || QUICK.includes(name)))(
  "%s survives a kill and a full disk",
  EVERY_WRITE ? { timeout: 3_600_000 } : {},
  async (name, { repo, fresh, folder }) => {
    const trial = new Trial(WRITERS[name].fresh ? fresh : repo, WRITERS[name], folder);
    expect(trial.lastChange).not.toBe(-1);
    const faults = faultsFor(trial);
    const problems = [];
    for (const [fault, at] of faults) {
      try {
        trial.expectSurvives(fault, at);
      } catch (error) {
        problems.push(`${error.message}\n${JSON.stringify(error.actual)}`.replaceAll(folder, ""));
      }
      await setImmediate();
    }
    if (EVERY_WRITE)
      console.info([`${name}: ${trial.points.length} points, ${faults.length} faults`, ...problems].join("\n! "));
    expect(problems).toEqual([]);
  },
);

/** These take a new ID, number or name at each run, or make a commit. */
const RECORDERS = [
  ...["add", "mcp record", "mcp propose", "promote", "propose", "remember", "prefer", "prefer --personal"],
  ...["add --fix", "rfc new", "rule add", "settle", "merge", "import (a file)", "import (rules)"],
];

test.for(THOROUGH ? RECORDERS : QUICK)("%s, killed before it could answer, records once", (name, { repo, folder }) => {
  const trial = new Trial(repo, WRITERS[name], folder);
  // The last point is the lock's release, when the run's own notes are gone.
  for (const at of new Set([trial.lastChange + 1, trial.points.length - 1])) {
    trial.reset();
    trial.run({ fault: "SIGKILL", at });
    expect(trial.run().output).not.toContain("This is like");
    expect(trial.state(), trial.points[at]).toEqual(trial.done);
  }
});

test("the same words are a new entry once the first is committed, and other words at once", ({ repo }) => {
  const add = (...flags) => repo.cli("add", "--title", "ディスク", ...flags);
  const first = add();
  repo.git("reset", "-q");
  expect(add()).toBe(first);
  expect(repo.status).not.toContain("??");
  expect(add("--body", "Again.")).not.toBe(first);
  repo.commit("Record");
  expect(add()).not.toBe(first);
});

test("every command and hook is listed as a writer or a reader", () => {
  const listed = Object.keys({ ...WRITERS, ...READERS });
  const names = [
    ...commandsOf(buildProgram()).map(([name]) => name),
    ...Object.keys(HOOKS).map((name) => `hook ${name}`),
  ];
  expect(names.filter((name) => !listed.some((one) => `${one} `.startsWith(`${name} `)))).toEqual([]);
});

test.runIf(THOROUGH)(
  "a reader writes nothing, and gives the same answer where no cache can be written",
  ({ repo, folder }) => {
    prepareForReaders(repo);
    const preload = `--require "${join(CHECKOUT, "test/support/faults.cjs")}"`;
    const answer = (script, fault) => {
      repo.sh("rm -rf .git/ledgerline/cache .git/ledgerline/agents");
      const env = { NODE_OPTIONS: preload, FAULT_LOG: join(folder, "faults.log"), FAULT: fault };
      const { status, output } = repo.with(env).trySh(script);
      return { status, output };
    };
    const state = () => repo.sh("git status --porcelain --ignored; git diff HEAD; git for-each-ref; git worktree list");
    const before = state();
    for (const [name, script] of Object.entries(READERS).filter(([, script]) => script)) {
      const usual = answer(script);
      expect(usual.status, `${name}: ${usual.output}`).toBeLessThan(2);
      expect(answer(script, "no caches"), name).toEqual(usual);
      expect(state(), `${name} is a writer`).toBe(before);
    }
  },
);
