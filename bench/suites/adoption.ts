import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type OldProject, oldProject } from "../support/old-project.ts";
import { CLI, Scratch, TOP } from "../support/scratch.ts";
import { type Figure, inStarts, nodeStart, paired, STARTS, type Trial } from "../support/timing.ts";
import { addedByHooks, plainCommit } from "./hooks.ts";

const ROUNDS = 5;
const KERNEL = "kernel/invariants.md";

function figure(work: string, value: number, limit?: number): Figure {
  return { work, value, unit: STARTS, limit };
}

function cloneOf(server: Scratch): Scratch {
  const clone = new Scratch("old-clone");
  clone.run("rm", ["-r", ".git"]);
  clone.git("clone", "-q", join(server.dir, ".git"), ".");
  return clone;
}

/** What the hooks of both ends add to a push that `arrange` gives, and takes back on the server. */
function addedToPush(clone: Scratch, arrange: () => string[]): number {
  const push =
    (...flags: string[]): Trial =>
    () => {
      const args = arrange();
      return () => clone.git("push", "-q", ...flags, ...args);
    };
  const bare = push("--no-verify", "--receive-pack=git -c core.hooksPath=/dev/null receive-pack");
  const trials = { node: nodeStart(clone), bare, hooked: push() };
  return paired(ROUNDS, trials, (times) => (times.hooked - times.bare) / times.node);
}

function* commits(clone: Scratch, { busyFile }: OldProject): Generator<Figure> {
  /** Each round but the first takes the commit back, and leaves it staged. */
  const again = (message: string): Trial => {
    const before = clone.git("rev-parse", "HEAD").trim();
    return () => {
      clone.git("reset", "-q", "--soft", before);
      return () => clone.git("commit", "-qm", message);
    };
  };
  clone.git("add", "-A");
  yield figure("the adoption commit", inStarts(clone, again("chore: adopt Ledgerline"), ROUNDS), 15);

  const id = /INC-\w+/.exec(clone.cli("add", "--title", "It broke", "--path", busyFile))?.[0] ?? "";
  clone.cli(
    "rule",
    "add",
    "care",
    "--path",
    `${dirname(busyFile)}/**`,
    "--from",
    id,
    "--forbid",
    "delete",
    "--body",
    "Keep.",
  );
  yield figure("the first commit of a rule", inStarts(clone, again("docs: add a rule"), ROUNDS), 15);

  const adopted = clone.git("rev-parse", "HEAD").trim();
  yield figure("what the hooks add to a plain commit on the default branch", addedByHooks(clone, plainCommit));
  clone.git("reset", "-q", "--hard", adopted);

  clone.write(KERNEL, `${readFileSync(join(clone.dir, KERNEL), "utf8")}\nOne more sentence.\n`);
  clone.git("add", KERNEL);
  const refused: Trial = () => () => {
    if (!clone.attempt("git", ["commit", "-qm", "docs: edit the kernel"]).stderr.includes("kernel-no-marker"))
      throw new Error("The kernel edit was not refused.");
  };
  yield figure("a refused kernel edit", inStarts(clone, refused, ROUNDS), 10);
  clone.git("reset", "-q", "--hard");
}

function* firstPush(clone: Scratch, { main }: OldProject): Generator<Figure> {
  const empty = new Scratch("old-empty");
  empty.git("config", "core.bare", "true");
  // What the project's remote holds has landed, and would leave nothing to judge.
  clone.git("remote", "rename", "origin", "other");
  clone.git("branch", "--unset-upstream", main);
  clone.git("remote", "add", "empty", join(empty.dir, ".git"));
  // A dry run has the same hook, and spares packing the whole history, which would drown the figure.
  const added = addedToPush(clone, () => ["--dry-run", "empty", main]);
  yield figure("what the hook adds to a first push to an empty remote", added, 30);

  const [tip, none] = [clone.git("rev-parse", main).trim(), "0".repeat(40)];
  const probe = join(TOP, "push-memory.cjs");
  clone.write("../push-memory.cjs", 'process.on("exit", () => console.log(process.resourceUsage().maxRSS));');
  const line = `refs/heads/${main} ${tip} refs/heads/${main} ${none}\n`;
  const peak = Number(clone.run("node", ["--require", probe, CLI, "hook", "pre-push", "empty"], line));
  yield { work: "  its memory", value: peak / 1024, unit: "MB", limit: 200 };
  clone.git("remote", "rename", "other", "origin");
  clone.git("branch", "-qu", `origin/${main}`, main);

  // An empty server had nothing to learn at its install. It sees the objects as it would in a push's quarantine.
  empty.write(".git/objects/info/alternates", join(clone.dir, ".git/objects"));
  const receive: Trial = () => {
    empty.forgetCaches();
    return () => empty.run("node", [CLI, "hook", "pre-receive"], `${none} ${tip} refs/heads/${main}\n`);
  };
  yield figure("  an empty server's hook, which must read the old history", inStarts(empty, receive, 1));
}

/** Adopts Ledgerline in a copy of the clone at `source`, or in a built-in history. */
export function* adoption(source: string | undefined): Generator<Figure> {
  const project = oldProject(source);
  const { server, main, oldBranch, busyFile } = project;
  const clone = cloneOf(server);
  const install = (scratch: Scratch, ...args: string[]): number => {
    const cold: Trial = () => {
      scratch.forgetCaches();
      return () => scratch.cli(...args);
    };
    return inStarts(scratch, cold, 1);
  };
  const size = Number(server.git("rev-list", "--count", main)).toLocaleString("en");
  yield figure(`a late adoption, at ${size} commits: init`, install(clone, "init", "--agents", "claude"));
  yield figure("  hooks install --server", install(server, "hooks", "install", "--server", ".git"));
  yield* commits(clone, project);
  for (const [limit, ...args] of [
    [15, "audit"],
    [8, "stats"],
    [8, "why", busyFile],
  ] as const) {
    const command: Trial = () => () => clone.cli(...args);
    yield figure(`${args[0]}, after a late adoption`, inStarts(clone, command, ROUNDS), limit);
  }

  const pushAgain = (branch: string): number => {
    const before = server.git("rev-parse", branch).trim();
    return addedToPush(clone, () => {
      server.git("update-ref", `refs/heads/${branch}`, before);
      clone.git("update-ref", `refs/remotes/origin/${branch}`, before);
      return ["origin", branch];
    });
  };
  yield figure("what both ends' hooks add to the adoption's push", pushAgain(main), 20);
  yield* firstPush(clone, project);
  clone.git("switch", "-q", oldBranch);
  clone.write("backport.ts", "export const value = 1;\n");
  clone.git("add", "backport.ts");
  clone.git("commit", "-qm", "fix: backport the value");
  yield figure("what they add to a push of one commit on a branch older than the install", pushAgain(oldBranch), 15);
}
