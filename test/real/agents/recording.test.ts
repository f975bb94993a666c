import { expect, test } from "../../support/fixtures.ts";
import { TOOL, WORDS, wire } from "./support/project.ts";
import { CLIENTS, runClient } from "./support/run-client.ts";
import { mcp, shell } from "./support/script.ts";

test.concurrent.for(CLIENTS)("%s calls the MCP server that was registered", async (client, { repo, expect }) => {
  wire(repo, client, { flags: ["--with", "mcp"] });

  const run = await runClient(client, repo, {
    context: mcp("context", { path: ["db/new.sql"] }),
    record: () => {
      // This stands for a file that an MCP tool writes.
      repo.write({ "api/a.ts": "a\n" });
      return mcp("record", { title: "The export lost its last row" });
    },
  });

  expect(run.after.context).toContain(WORDS.db);
  expect.soft(run.after.record).toContain(WORDS.api);
  const [id] = run.after.record.match(/INC-\w{6}/) ?? [run.after.record];
  expect(repo.cli("show", id)).toContain("The export lost its last row");
});

test("Codex records an incident in its sandbox, and is told why it can't propose there", async ({ repo }) => {
  wire(repo, "codex");
  const script = {
    probe: shell("touch .git/probe"),
    add: shell(`${TOOL} add --title "The export lost its last row"`),
    propose: shell(`${TOOL} propose rows --always --body "Count the rows."`),
  };

  const run = await runClient("codex", repo, script, { sandbox: "workspace-write" });

  expect(run.after.probe).toContain("Read-only file system");
  expect(run.after.add).toContain("exited with code 0");
  expect(repo.cli("list")).toContain("The export lost its last row");
  expect(run.after.propose).toMatch(/\.agents.*read-only/s);
});
