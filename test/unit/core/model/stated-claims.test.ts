import { expect, test } from "vitest";
import { readAgentDocument } from "../../../../src/core/model/rules/document.ts";
import { locationOf } from "../../../../src/core/model/rules/locations.ts";

const PATH = ".agents/knowledge/port.md";

test.for([
  ["a stated claim counts", "claim: eighty", "The port is 80.", "eighty"],
  ["the text, as 0.2.0 stored it, is no claim", "claim: The port is 80.", "The port\nis 80.", undefined],
  ["nor is the text of a fix", "claim: Restart it.", "Fix: Restart it.", undefined],
  ["the text counts once it is tied", "claim: The port is 80.\ntied: true", "The port is 80.", "The port is 80."],
])("%s", ([, fields, body, claim]) => {
  const read = readAgentDocument(PATH, locationOf(PATH), `---\nby: agent\ntopic: port\n${fields}\n---\n\n${body}\n`);
  expect(read).toMatchObject({ ok: true, value: { claim } });
});
