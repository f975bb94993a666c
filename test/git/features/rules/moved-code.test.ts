import { expect, test } from "../../../support/fixtures.ts";

const CODE = "export function parse(text) {\n  const parts = text.split(';');\n  return parts.map(decode);\n}\n";
const OTHER = Array.from({ length: 20 }, (_, at) => `export const limit${at} = ${at};\n`).join("");
const RULE = "---\npaths: [src/index.ts]\nenforce:\n  - forbid-text: DROP\n---\nKeep the data.\n";

test("code that moves into an existing file is named, and a deletion beside a twin is not", ({ repo }) => {
  const files = { "src/index.ts": CODE, "src/util.ts": OTHER, "src/twin.ts": CODE };
  repo.commit("Guard", { ...files, ".agents/rules/data.md": RULE });
  const moved = repo.tryCommit("Move", {
    "src/index.ts": 'export * from "./util.js";\n',
    "src/util.ts": OTHER + CODE,
    "src/twin.ts": `${CODE}// More.\n`,
  });
  expect(moved).toPass("rule-dead");
  expect(moved.output).toContain('moves code from "src/index.ts" to src/util.ts, where');
});
