import { join } from "node:path";
import { expect, IN_CI, lacks, test } from "../../../support/fixtures.ts";
import { expectGate } from "../../../support/gate.ts";
import { CHECKOUT } from "../../../support/repo.ts";
import { WRITERS } from "../../../support/writers.ts";

const orchestrator = (row) => ({
  ".agents/orchestrator.md": `| Role | Runtime | Model | Effort |\n|-|-|-|-|\n| builder | ${row} |\n\nTracker: github\n`,
});

test("dispatch, doctor and context read the orchestrator file", ({ repo }) => {
  repo.cli("adapt", "--apply", "--with", "team");
  expect(repo.write(orchestrator("Claude Code | opus | high")).cli("dispatch", "builder", "update", "--print")).toBe(
    "LEDGERLINE_ROLE=builder claude --model opus --effort high --print 'Task: update'",
  );
  expect(repo.cli("context", "--role", "builder")).toMatch(/## Your role\n[\s\S]*# Tickets in GitHub/);
  repo.write({ ".agents/orchestrator.md": (text) => `${text}\nShow me the diff.\n\n<!-- Not yet. -->\n` });
  expect(repo.cli("context", "--role", "lead")).toMatch(/Show me the diff\.\s+From .agents.trackers/);
  expect(repo.cli("context", "--role", "builder")).not.toContain("Show me the diff.");
  expect(repo.write(orchestrator("gemini | | high")).tryCli("dispatch", "builder", "--print")).toExit(
    0,
    "not passed on",
  );
  expect(repo.write(orchestrator("gemini | --yolo | ")).tryCli("dispatch", "builder", "--print")).toExit(2, "md:3:");
  expect(repo.tryCli("doctor")).toExit(1, "is no model's ID");
  const table = "| Role | Runtime | Model | Effort |\n|-|-|-|-|\n| biulder | claude | | |\n";
  repo.write({ ".agents/orchestrator.md": table });
  expect(repo.tryCli("dispatch", "builder", "--print")).toExit(2, /md:3: the role "biulder"/);
  repo.write({ ".agents/orchestrator.md": `${table.replace("biulder", "builder")}\nTraker: files\n` });
  expect(repo.tryCli("doctor")).toExit(1, 'Did you mean "Tracker:"');
});

test("two builders get a gated worktree each under husky, and no work is lost", ({ fresh }) => {
  fresh.at(fresh.home).write({ "bin/claude": '#!/bin/sh\necho "$LEDGERLINE_ROLE" >work.txt\nexit 7\n' }, 0o755);
  const repo = fresh.with({ PATH: `${join(fresh.home, "bin")}:${fresh.env.PATH}` });
  repo.must(join(CHECKOUT, "node_modules/.bin/husky"), []);
  repo.install("--with", "team");
  const dispatch = (...flags) => repo.tryCli("dispatch", "builder", "Do it", "--worktree", ...flags);
  repo.write(orchestrator("claude | | "));
  expect(dispatch()).toExit(2, "holds only what is committed");
  repo.commit("Adopt");
  expect(dispatch("--print")).toExit(0, /^git worktree add .* -b builder-1 .* && \(cd /);

  const command = ".ledgerline/bin/ledgerline dispatch builder 'Do it' --worktree";
  repo.sh(`${command} & ${command} & wait`);
  // With no post-checkout hook, nothing fills husky's folder in the new worktree.
  repo.write({ ".husky/_/post-checkout": null, "mine.txt": "x\n" });
  const third = dispatch();
  expect(third).toExit(7, "Your uncommitted changes stay here");
  const worktrees = [1, 2, 3].map((number) => repo.at(`${repo.dir}.worktrees/builder-${number}`));
  expect([repo, ...worktrees].map((one) => one.has("work.txt"))).toEqual([false, true, true, true]);

  const [removal] = /git worktree remove .*/.exec(third.output);
  expect(repo.trySh(removal)).toExit(128, "untracked files");
  worktrees[2].commit("Work");
  for (const worktree of [worktrees[0], worktrees[2]]) expectGate(worktree);
  expect(repo.trySh(removal).status).not.toBe(0);
  expect(repo.git("show", "builder-3:work.txt")).toBe("builder");
});

test.runIf(IN_CI)("what a dispatch that was cut short has left is used again, or else named", ({ repo, skip }) => {
  skip(lacks("setsid"));
  const { prepare, script } = WRITERS["dispatch --worktree"];
  prepare(repo);
  const worktree = (number) => repo.at(`../project.worktrees/builder-${number}`);
  // Dispatch gets a process group of its own, which a filter signals during the checkout, or a hook after it.
  const cutShort = (files) => {
    repo.write(files, 0o755);
    expect(repo.run("setsid", ["sh", "-c", script]).status).toBe(null);
    for (const path of Object.keys(files)) repo.write({ [path]: null });
  };
  const duringCheckout = (signal) => {
    repo.git("config", "filter.stop.smudge", `kill -${signal} 0`);
    cutShort({ ".git/info/attributes": "README.md filter=stop\n" });
  };
  const afterCheckout = () => cutShort({ ".git/hooks/post-checkout": "#!/bin/sh\nkill -KILL 0\n" });

  duringCheckout("INT");
  expect(repo.trySh(script)).toExit(0, "on the new branch builder-1");

  duringCheckout("KILL");
  const afterKill = repo.trySh(script);
  expect(afterKill).toExit(0, /left \S+builder-2, where no agent was started.*on the new branch builder-3/s);
  repo.sh(/git worktree remove .*/.exec(afterKill.output)[0]);
  expect(worktree(2).has(".")).toBe(false);

  afterCheckout();
  expect(repo.trySh(script)).toExit(0, "on the new branch builder-2");

  afterCheckout();
  worktree(4).write({ "README.md": "A person's work.\n" });
  const afterEdit = repo.trySh(script);
  expect(afterEdit).toExit(0, /left \S+builder-4,.*on the new branch builder-5/s);
  expect(repo.trySh(/git worktree remove .*/.exec(afterEdit.output)[0])).toExit(128, "modified");
});

test("a finding is shown its nearest, and the printed command ties the two", ({ repo }) => {
  repo.cli("remember", "--finding", "The staging database has a read replica.");
  const { output } = repo.tryCli("remember", "--finding", "The staging database has no read replica.");
  expect(repo.trySh(/\S+ledgerline tie .*/.exec(output)[0])).toExit(0, "now contradict each other");
});

test("a preference reaches every agent until it is retired, and a finding says when its files have changed", ({
  repo,
}) => {
  repo.cli("adapt", "--apply");
  repo.cli("prefer", "yarn", "--over", "npm");
  repo.cli("prefer", "bun", "--over", "yarn");
  for (const text of [repo.cli("context"), repo.read("AGENTS.md")])
    expect(text.match(/Prefer \w+ over \w+/g)).toEqual(["Prefer bun over yarn"]);

  repo.write({ "ops/a.conf": "80\n" });
  for (const text of ["Staging listens on 80.", "The port of staging is 80."])
    repo.cli("remember", "--finding", text, "--topic", "port", "--path", "ops/*.conf");
  repo.unhooked.commit("Keep them", {
    ".agents/knowledge/by-hand.md": "---\nby: agent\npaths: [ops/*.conf]\n---\n\nNo proxy is set.\n",
  });
  const notes = () => repo.cli("context", "--path", "ops/a.conf").match(/to be verified.*\)/g);
  repo.write({ "ops/other.txt": "x\n" });
  expect(notes()).toEqual(Array(3).fill("to be verified)"));
  repo.write({ "ops/a.conf": "81\n" });
  expect(notes()).toEqual(Array(3).fill("to be verified; its files have changed since it was written)"));

  const edit = (session_id) => {
    const tool_input = { file_path: repo.path("ops/a.conf"), content: "82" };
    const event = { hook_event_name: "PreToolUse", session_id, cwd: repo.dir, tool_name: "Write", tool_input };
    return repo.sh(`echo '${JSON.stringify(event)}' | .ledgerline/bin/ledgerline agent claude`);
  };
  expect(edit("one")).toContain("to be verified)");
  repo.git("add", "ops");
  expect([edit("one"), edit("two").match(/have changed since/g)?.length]).toEqual(["", 3]);
});

test("whoever makes the starting context large is told the causes, once", ({ repo }) => {
  const add = (name, body) => repo.tryCli("rule", "add", name, "--always", "--body", body);
  expect(add("big", "Keep it tidy. ".repeat(1500))).toExit(0, "21 KB  .agents/rules/big.md");
  expect(add("small", "Be brief.").output).not.toContain("starts with");
});
