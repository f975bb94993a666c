import { writeDocument } from "../../src/lib/formats/markdown/front-matter.ts";
import { Scratch } from "../support/scratch.ts";
import { type Figure, inStarts, paired, STARTS, type Trial } from "../support/timing.ts";

const PATTERNS = { "forbid-text": "DROP TABLE", "forbid-match": "catch\\s*\\{\\s*\\}", "require-text": "^export " };
const GUARDS = Object.entries(PATTERNS).map(([kind, pattern]) => ({ [kind]: pattern }));

/** Each file holds an old violation, so a check that loses track of it fails, and ends the benchmark. */
function sourceText(number: number): string {
  const lines = Array.from({ length: 40 }, (_, at) => `export const value${at} = ${number * 40 + at};\n`);
  return `${lines.join("")}try { run("DROP TABLE t${number}"); } catch {}\n`;
}

function projectWith(
  name: string,
  rules: string[][],
  files: number,
  guardsOf: (rule: number) => typeof GUARDS,
): Scratch {
  const scratch = new Scratch(name);
  scratch.cli("init", "--agents", "claude");
  for (const [number, paths] of rules.entries()) {
    const fields = { title: `Rule ${number}`, paths, enforce: guardsOf(number) };
    scratch.write(`.agents/rules/rule-${number}.md`, writeDocument(fields, "Keep to it."));
  }
  for (let number = 0; number < files; number++) scratch.write(`src/old/part-${number}/index.js`, sourceText(number));
  scratch.cli("index");
  scratch.git("add", "-A");
  scratch.bareGit("commit", "-qm", "chore: adopt Ledgerline");
  return scratch;
}

function checking(scratch: Scratch): Trial {
  return () => () => scratch.cli("check");
}

function movedFiles(count: number): Trial {
  const scratch = projectWith(`moved-${count}`, [["src"]], count, () => GUARDS);
  scratch.git("mv", "src/old", "src/new");
  return checking(scratch);
}

/** One rule in ten reaches every file, and each of the others one folder. */
function manyRules(): number {
  const paths = Array.from({ length: 1000 }, (_, at) => [
    at % 10 === 0 ? "src/**/*.js" : `src/old/part-${at % 500}/**`,
  ]);
  const scratch = projectWith("many-rules", paths, 500, (rule) =>
    Object.entries(PATTERNS)
      .slice(rule % 3, (rule % 3) + 1)
      .map(([kind, pattern]) => ({ [kind]: `${pattern}|marker${rule}` })),
  );
  for (let number = 0; number < 500; number++)
    scratch.write(`src/old/part-${number}/index.js`, `${sourceText(number)}export const added = ${number};\n`);
  scratch.git("add", "-A");
  return inStarts(scratch, checking(scratch), 5);
}

export function* guards(): Generator<Figure> {
  const trials = { few: movedFiles(500), many: movedFiles(5000) };
  const value = paired(5, trials, ({ few, many }) => many / few);
  yield { work: "check, on 5,000 moved files with one name", value, unit: "× 500 files", limit: 12 };
  yield { work: "check, with 1,000 enforced rules on 500 files", value: manyRules(), unit: STARTS, limit: 40 };
}
