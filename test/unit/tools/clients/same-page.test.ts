import { expect, test } from "vitest";
import { sameGeneratedPage } from "../../../../src/tools/clients/files/same-page.ts";

const page = (quoted) => `- Procedure:\n\n${quoted.replace(/^/gm, "      ")}\n`;

test.for([
  ["1. Run the tests.", "1. Run\n   the tests.", true],
  ["1. Run the tests.", "1. Skip the tests.", false],
  ["```python\nif a:\n    b()\n    c()\n```", "```python\nif a:\n    b()\nc()\n```", false],
])("a procedure of %j and one of %j are the same: %s", ([a, b, isSame]) => {
  expect(sameGeneratedPage(page(a), page(b))).toBe(isSame);
});
