import { expect, THOROUGH, test } from "../../../support/fixtures.ts";

test("promote takes a guard with no fix, which then refuses; an agent can't uninstall it", ({ repo }) => {
  const id = repo.cli("add", "--title", "Staging was destroyed");
  const flags = ["--rule", "Never destroy.", "--forbid-command", "^terraform destroy"];
  expect(repo.tryCli("promote", id, ...flags)).toExit(0, /staging-was-destroyed\.md.*Not proved/s);
  const call = {
    hook_event_name: "PreToolUse",
    tool_name: "Monitor",
    tool_input: { command: "mise x -- terraform destroy" },
  };
  expect(repo.must(".ledgerline/bin/ledgerline", ["agent", "claude"], JSON.stringify(call))).toContain(
    "Never destroy.",
  );

  const before = repo.status;
  expect(repo.with({ GEMINI_CLI: "1" }).tryCli("uninstall")).toExit(1, "human-only: Uninstalling");
  expect(repo.status).toBe(before);
});

test.runIf(THOROUGH)("a guard with no fix is still checked, and goes into a rule that is there", ({ repo }) => {
  const id = repo.cli("add", "--title", "A table was dropped", "--path", "db/**");
  expect(repo.tryCli("promote", id, "--forbid-text", "DROP", "--catches", "drop")).toExit(2, "catches");
  expect(repo.tryCli("promote", id, "--rule", "No.", "--level", "warn")).toExit(2, "Give the guard too");
  expect(repo.tryCli("promote", id, "--verify", "true", "--timeout", "5")).toExit(2, "--fix COMMIT");
  repo.cli("promote", id, "--forbid-text", "DROP", "--into", "tables");
  repo.cli("promote", id, "--forbid", "delete", "--into", "tables");
  repo.commit("Guard the tables");
  expect(repo.tryCommit("Drop", { "db/a.sql": "DROP TABLE a;\n" }).errors).toEqual(["rule-violated"]);
});

test.runIf(THOROUGH)("a guard that joins strict ones takes no exception, unless a flag says so", ({ repo }) => {
  const id = repo.cli("add", "--title", "A table was dropped", "--path", "db/**");
  const lenient = () => repo.read(".agents/rules/tables.md").match(/exceptions: true/g)?.length ?? 0;
  repo.cli("promote", id, "--forbid-text", "DROP", "--into", "tables", "--no-exceptions");
  repo.cli("promote", id, "--forbid-text", "TRUNCATE", "--into", "tables");
  expect(lenient()).toBe(0);
  repo.cli("promote", id, "--forbid-text", "DELETE", "--into", "tables", "--exceptions");
  expect(lenient()).toBe(1);
});

test.runIf(THOROUGH)("promote names the incident's files that a narrower rule leaves out", ({ repo }) => {
  repo.commit("Tables", { "db/migrations/1.sql": "a\n", "db/seed.sql": "b\n" });
  repo.cli("rule", "add", "tables", "--path", "db/migrations", "--body", "Take care.");
  const id = repo.cli("add", "--title", "A table was emptied", "--path", "db");
  const promote = (...flags) => repo.tryCli("promote", id, "--into", "tables", "--forbid-text", ...flags);
  expect(promote("DROP")).toExit(0, "about db/seed.sql too");
  expect(promote("TRUNCATE", "--in", "db").output).not.toContain("warning");
  repo.commit("Guard the tables");
  expect(repo.tryCommit("Empty", { "db/seed.sql": "TRUNCATE a;\n" }).errors).toEqual(["rule-violated"]);
});
