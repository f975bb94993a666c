import { expect, test } from "../../../support/fixtures.ts";

const orchestrator = (row) => ({
  ".agents/orchestrator.md": `| Role | Runtime | Model | Effort |\n|-|-|-|-|\n| builder | ${row} |\n\nTracker: github\n`,
});

test("dispatch, doctor and context read the orchestrator file", ({ repo }) => {
  repo.cli("adapt", "--apply", "--with", "team");
  expect(repo.write(orchestrator("Claude Code | opus | high")).cli("dispatch", "builder", "update", "--print")).toBe(
    "LEDGERLINE_ROLE=builder claude --model opus --effort high --print 'Task: update'",
  );
  expect(repo.cli("context", "--role", "builder")).toMatch(/## Your role\n[\s\S]*# Tickets in GitHub/);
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

test("a finding is shown its nearest, and the printed command ties the two", ({ repo }) => {
  repo.cli("remember", "--finding", "The staging database has a read replica.");
  const { output } = repo.tryCli("remember", "--finding", "The staging database has no read replica.");
  expect(repo.trySh(/\S+ledgerline tie .*/.exec(output)[0])).toExit(0, "now contradict each other");
});

test("whoever makes the starting context large is told the causes, once", ({ repo }) => {
  const add = (name, body) => repo.tryCli("rule", "add", name, "--always", "--body", body);
  expect(add("big", "Keep it tidy. ".repeat(1500))).toExit(0, "21 KB  .agents/rules/big.md");
  expect(add("small", "Be brief.").output).not.toContain("starts with");
});
