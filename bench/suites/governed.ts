import { resolve } from "node:path";
import { projectOf } from "../support/project.ts";
import { Scratch } from "../support/scratch.ts";
import { cpuInStarts, type Figure, inStarts, STARTS } from "../support/timing.ts";
import { addedByHooks, plainCommit } from "./hooks.ts";

/** The least that a hook in Node can cost: it asks git for the staged tree, the branches and objects, and reads nothing. */
const EMPTY_HOOK = `const { spawn } = require("child_process");
for (const args of ["write-tree", "for-each-ref", "cat-file --batch"]) spawn("git", args.split(" ")).stdin.end();`;

function* costOf(name: string, scratch: Scratch): Generator<Figure> {
  scratch.write("src/bad.ts", "console.log(1);\n");
  scratch.git("add", "src");
  // A hook that is not really there would be quick too.
  if (scratch.attempt("git", ["commit", "-m", "fix: log"]).status === 0) throw new Error(`${name} refuses nothing.`);
  scratch.git("reset", "-q", "--hard");
  yield {
    work: `${name}, on a commit of a file that a guard covers`,
    value: addedByHooks(scratch, plainCommit),
    unit: STARTS,
  };
  const cpuOf = (git: string): number =>
    cpuInStarts(scratch, `echo "$$ $round" >src/work-0.ts; git add src; ${git} commit -qm "fix: adjust the value"`);
  yield { work: "  their CPU time", value: cpuOf("git") - cpuOf("git -c core.hooksPath=/dev/null"), unit: STARTS };
}

/** `beside` is a repository in which another tool's hooks refuse `console.log` under src/. A copy of it is measured. */
export function* governed(beside: string | undefined): Generator<Figure> {
  const ours = projectOf({ entries: 20, merges: 20 });
  const guard = ["--forbid-text", "console\\.log", "--catches", "console.log(1)"];
  ours.cli("rule", "add", "no-log", "--path", "src/**", ...guard, "--body", "Use the logger.");
  ours.git("commit", "-qm", "docs: add a rule");
  yield* costOf("our hooks", ours);
  ours.write("../empty-hook.cjs", EMPTY_HOOK);
  const value = inStarts(ours, () => () => ours.run("node", ["../empty-hook.cjs"]));
  yield { work: "the floor: Node starts our three git processes, and does nothing more", value, unit: STARTS };
  if (beside === undefined) return;
  const theirs = new Scratch("beside");
  theirs.run("cp", ["-R", `${resolve(beside)}/.`, "."]);
  yield* costOf("the other tool's hooks", theirs);
}
