import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, test } from "../../support/fixtures.ts";

const OWN_SERVERS = '{\n\t"mcpServers": {\n\t\t"docs": { "command": "docs-server" }\n\t}\n}\n';
const OWN_TOML = 'model = "a-model"\n\n[mcp_servers.docs]\ncommand = "docs-server"\n';

test("the registered server serves its four tools, as an agent, from a subfolder", async ({ fresh }) => {
  fresh.commit("Add settings", { ".mcp.json": OWN_SERVERS, ".codex/config.toml": OWN_TOML, "db/a.sql": "" });
  expect(fresh.tryCli("init", "--with", "mcp", "--agents", "none")).toExit(2, "--agents claude");
  fresh.sh(fresh.tryCli("init", "--with", "mcp", "--agents", "claude,codex,gemini").fix);
  fresh.cli("rule", "add", "sql", "--path", "db/**", "--body", "Never drop a table.");
  const { docs, ledgerline } = JSON.parse(fresh.read(".mcp.json")).mcpServers;
  expect(docs).toEqual({ command: "docs-server" });
  expect(JSON.parse(fresh.read(".gemini/settings.json"))).toMatchObject({ hooks: {}, mcpServers: { ledgerline } });
  expect(fresh.read(".codex/config.toml")).toContain('[mcp_servers.ledgerline]\ncommand = "git"');

  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ ...ledgerline, cwd: fresh.path("db"), env: fresh.env }));
  const call = async (name, input) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return `${isError ? "Error: " : ""}${content[0].text}`;
  };
  try {
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(["context", "search", "record", "propose"]);
    expect(JSON.stringify(tools).length).toBeLessThan(4000);
    expect(await call("context", { path: ["db/new.sql"] })).toContain("Never drop a table.");
    expect(await call("context", { query: "May I drop a Kafka table?" })).toMatch(/Never drop.*mentions "Kafka"/s);
    expect(await call("context", { paths: ["db/new.sql"] })).toMatch(/^Error: .*paths/s);

    const titles = ["Backup ran out of disk", "Login lost its cookie", "Export skipped a row"];
    const ids = (await Promise.all(titles.map((title) => call("record", { title })))).map(
      (answer) => /^Recorded (\S+)/.exec(answer)[1],
    );
    expect(fresh.tryCli("index", "--check")).toExit(0);
    expect(await call("search", { query: "cookies" })).toContain(`${ids[1]}: Login lost its cookie`);
    expect(await call("record", { title: "Again", recurs: ["INC-ZZZZZZ"] })).toMatch(/^Error: .*INC-ZZZZZZ/);

    const rule = { title: "No truncate", body: "Never truncate.", path: ["db/**"], from: [ids[0]] };
    expect(await call("propose", { ...rule, forbidText: ["("] })).toMatch(/^Error: .*no pattern/s);
    expect(await call("propose", { ...rule, forbidText: ["TRUNCATE"] })).toContain("approve no-truncate");
    expect(fresh.has(".agents/rules/no-truncate.md")).toBe(false);
    fresh.cli("approve", "no-truncate");
    expect(await call("context", { path: ["db/new.sql"] })).toContain("TRUNCATE");
  } finally {
    await client.close();
  }

  fresh.commit("Add the rules");
  fresh.cli("adapt", "--apply");
  expect(fresh.status).toBe("");
  fresh.cli("uninstall");
  expect([JSON.parse(fresh.read(".mcp.json")), fresh.read(".codex/config.toml")]).toEqual([
    JSON.parse(OWN_SERVERS),
    OWN_TOML,
  ]);
  expect(fresh.has(".gemini/settings.json")).toBe(false);
});
