import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { atomsOf } from "../../../../src/core/model/context/atoms.ts";
import { readRulebook } from "../../../../src/core/model/rules/rulebook.ts";
import { readOrchestrator } from "../../../../src/core/model/team/orchestrator.ts";
import { buildProgram } from "../../../../src/faces/cli/program.ts";

const HEAD = "| Role | Runtime | Model | Effort |\n|-|-|-|-|\n";
const ROW = "| lead | codex | gpt-5.5 | high |\n";

test.for([
  `${HEAD}${ROW}Tracker: files\n`,
  `\uFEFF${HEAD}${ROW}\n**Tracker:** \`Files\`\n`.replaceAll("\n", "\r\n"),
  "Effort | Role | Agent | Model\n-|-|-|-\nHigh | **Lead** | `codex` | gpt-5.5\n\n- tracker：files",
])("the orchestrator %j is read", (text) => {
  expect(readOrchestrator(text)).toMatchObject({
    assignments: [{ role: "lead", runtime: "codex", model: "gpt-5.5", effort: "high" }],
    tracker: { name: "files" },
    problems: [],
  });
});

test.for([
  [`${HEAD}${ROW}${ROW}`, 4, "already has a row"],
  [`${HEAD}\n${ROW}`, 4, "in no table"],
  [`${HEAD}| lead | codex | | x | high |\n`, 3, "more cells"],
  [`${HEAD}| lead | codex | high |\n`, 3, "fewer cells"],
  [`${HEAD.replace("Model", "Modle")}${ROW}`, 1, "none for the model"],
  [`${HEAD}${ROW}\nTraker: files\n`, 5, "Did you mean"],
])("the orchestrator %j has a mistake on line %i", ([text, line, words]) => {
  expect(readOrchestrator(text).problems).toEqual([{ line, cause: expect.stringContaining(words) }]);
});

const atomsIn = (path, text) => atomsOf(readRulebook(new Map([[path, text]])).documents[0]);

test.for([
  ...["Rationale", "Background", "2. Background and rationale", "理由", "理由（Why）", "Vì sao?".normalize("NFD")].map(
    (heading) => [`## ${heading}\n\nIt broke.`, "rationale"],
  ),
  ["理由：壊れた。", "rationale"],
  ["## 禁止事項\n\n- 直接編集する。", "must-not"],
  ["## Background jobs\n\nRetry them.", "rule"],
  ["# Context\n\nPass it first.", "rule"],
  ["Background: use the token.", "rule"],
  ["## Background\n\n### Rules\n\nRetry them.", "rule"],
  ["## Why\n\nNever do that.", "must-not"],
  ["Never do that. (INC-7K3QXM)", "must-not"],
])("%j is one atom, of the kind %s", ([text, kind]) => {
  expect(atomsIn(".agents/rules/a.md", text).map((atom) => atom.kind)).toEqual([kind]);
});

const TEXTS = readdirSync("templates", { recursive: true }).filter((path) =>
  /^(?:(?:roles|skills|trackers)\/.*|orchestrator)\.md$/.test(path),
);

test.for(TEXTS)("%s is short, and each command and flag in it exists", (path) => {
  const text = readFileSync(`templates/${path}`, "utf8");
  expect(text.trimEnd().split("\n").length).toBeLessThanOrEqual(25);
  for (const [, line] of text.matchAll(/`ledgerline ([^`]+)`/g)) {
    const words = line.replace(/"[^"]*"/g, "").split(/\s+/);
    let command = buildProgram();
    while (command?.commands.length > 0) {
      const word = words.shift();
      command = command.commands.find((one) => one.name() === word);
    }
    expect(command, line).toBeDefined();
    const flags = ["--help", ...command.options.map(({ long }) => long)];
    expect(flags, line).toEqual(expect.arrayContaining(words.filter((word) => word.startsWith("--"))));
  }
});
