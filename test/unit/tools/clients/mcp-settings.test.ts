import { expect, test } from "vitest";
import { mcpInJson, mcpInToml } from "../../../../src/tools/clients/mcp-settings.ts";

const json = mcpInJson("a.json", "servers");
const toml = mcpInToml("a.toml", "servers");

test.each([
  ["no JSON file", json, undefined],
  ["JSON with a comment", json, '{\n  // Ours.\n  "theme": "dark"\n}\n'],
  ["JSON with CRLF", json, '{\r\n  "theme": "dark"\r\n}\r\n'],
  ["no TOML file", toml, undefined],
  ["TOML with another server", toml, '[servers.docs]\ncommand = "docs"\n'],
])("%s takes the server once, and gives it back", (_, { rewrite }, text) => {
  const added = rewrite(text, true);
  expect(added).toContain("ledgerline");
  expect([rewrite(added, true), rewrite(added, false), rewrite(text, false)]).toEqual([added, text, text]);
});

test.each([
  [json, '{ "servers": { "ledgerline": { "command": "mine" } } }'],
  [toml, '[servers.ledgerline]\ncommand = "mine"\n'],
  [toml, '[servers]\nledgerline = { command = "mine" }\n'],
  [toml, 'servers."ledgerline".command = "mine"\n'],
])("the owner's server of our name stays (%#)", ({ rewrite }, text) => {
  expect([rewrite(text, true), rewrite(text, false)]).toEqual([text, text]);
});

test.each([
  [json, '{ "servers": [] }', "a map under"],
  [json, '{ "servers": ', "not JSON"],
  [toml, 'servers = { docs = { command = "docs" } }\n', "inline table"],
])("a file that can't take the server says why (%#)", ({ rewrite }, text, cause) => {
  expect(() => rewrite(text, true)).toThrow(cause);
  expect(rewrite(text, false)).toBe(text);
});
