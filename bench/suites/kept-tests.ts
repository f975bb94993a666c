import { linkSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { Scratch } from "../support/scratch.ts";
import { type Figure, inStarts, nodeStart, paired, STARTS, type Trial } from "../support/timing.ts";

const GUARDS = 25;
const PACKAGES = 800;
const FILES_A_PACKAGE = 50;
const FILE_BYTES = 10_000;

const codePath = (number: number): string => `src/key-${number}.mjs`;
const testPath = (number: number): string => `test/key-${number}.test.mjs`;

/** 400 MB in 40,000 files. They are hard links, which a copy would have to write out. */
function installDependencies(scratch: Scratch): void {
  scratch.write(".gitignore", "node_modules\n");
  for (let number = 0; number < PACKAGES; number++) {
    const folder = join(scratch.dir, `node_modules/package-${number}`);
    scratch.write(`node_modules/package-${number}/index.js`, `exports.mark = "-";\n//${"x".repeat(FILE_BYTES)}\n`);
    mkdirSync(join(folder, "lib"));
    for (let file = 1; file < FILES_A_PACKAGE; file++)
      linkSync(join(folder, "index.js"), join(folder, `lib/${file}.js`));
  }
}

function commitAll(scratch: Scratch, subject: string): void {
  scratch.git("add", "-A");
  scratch.bareGit("commit", "-qm", subject);
}

function commitFix(scratch: Scratch, number: number): void {
  const start = 'import { mark } from "package-1";\n\nexport const key = (path, locale) => ';
  scratch.write(codePath(number), `${start}path;\n`);
  commitAll(scratch, `Add key ${number}`);
  scratch.write(codePath(number), `${start}path + mark + locale;\n`);
  const lines = [
    'import assert from "node:assert";',
    'import { test } from "node:test";',
    `import { key } from "../${codePath(number)}";`,
    `test("key ${number} keeps the locale", () => assert.equal(key("a", "de"), "a-de"));`,
  ];
  scratch.write(testPath(number), `${lines.join("\n")}\n`);
  commitAll(scratch, `Fix key ${number}`);
}

function byHand(scratch: Scratch, count: number): Trial {
  return () => () => {
    for (let number = 0; number < count; number++) scratch.run("node", ["--test", testPath(number)]);
  };
}

function proofCost(scratch: Scratch): number {
  const proof: Trial = () => {
    scratch.bareGit("reset", "-q", "--hard");
    return () => scratch.cli("add", "--fix", "HEAD");
  };
  const trials = { node: nodeStart(scratch), test: byHand(scratch, 1), proof };
  return paired(5, trials, ({ node, test, proof: whole }) => (whole - 4 * test) / node);
}

/** The runner is node:test, the quickest to start, so our own cost shows most. Each guard lands in a step of its own. */
export function* keptTests(): Generator<Figure> {
  const scratch = new Scratch("kept-tests");
  scratch.cli("init");
  installDependencies(scratch);
  commitAll(scratch, "chore: adopt Ledgerline");
  for (let number = 0; number < GUARDS; number++) {
    commitFix(scratch, number);
    if (number === 0) {
      const work = "add --fix with 400 MB of dependencies, beyond four runs of its test file";
      yield { work, value: proofCost(scratch), unit: STARTS, limit: 15 };
    } else scratch.cli("add", "--fix", "HEAD");
    commitAll(scratch, `Guard key ${number}`);
  }
  const verify: Trial = () => () => scratch.cli("verify");
  scratch.git("switch", "-qc", "topic");
  scratch.write("README.md", "Edited.\n");
  commitAll(scratch, "Edit what no guard reaches");
  yield {
    work: `verify of a change that reaches none of ${GUARDS} guards`,
    value: inStarts(scratch, verify),
    unit: STARTS,
    limit: 5,
  };
  scratch.run("sh", ["-c", "for file in src/*; do echo '// Edited.' >>$file; done"]);
  commitAll(scratch, "Edit all the code");
  const said = scratch.cli("verify");
  if (!said.includes(`${GUARDS} kept tests`)) throw new Error(`verify ran other tests than those to be timed: ${said}`);
  const value = paired(3, { hand: byHand(scratch, GUARDS), verify }, ({ hand, verify: whole }) => whole / hand);
  yield { work: `verify of a change that reaches ${GUARDS} guards`, value, unit: "× those runs by hand", limit: 1.5 };
}
