import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { CHECKOUT, KERNEL, Repo } from "../support/repo.ts";

const GUIDE = join(CHECKOUT, "docs/guide");
/** IDs, commits and days, which differ in each run. */
const VARYING = /INC-[0-9A-Z]{6}|\b[0-9a-f]{10,12}\b|\d{4}-\d\d-\d\d/g;

const BUGGY_CACHE = "export const cacheKey = (path) => path;\n";
const START = {
  "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  ".github/workflows/test.yml":
    "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v4\n      - run: npm test\n",
  "src/cache.js": BUGGY_CACHE,
  "src/pay.js": "export function pay(card) {\n  console.log(card);\n  return card.charge();\n}\n",
  "db/001.sql": "CREATE TABLE carts (id int);\n",
  "LESSONS.md":
    "## 2026-03-25: Backups were never restored\n\nNobody had tried.\n\n## 2026-05-02: A retry charged a card twice\n\nThe call had no key.\n",
};
const FIX = {
  "src/cache.js": 'export const cacheKey = (path, locale) => locale + ":" + path;\n',
  "test/cache.test.js": `import assert from "node:assert";
import test from "node:test";
import { cacheKey } from "../src/cache.js";
test("each locale has its own key", () => assert.notEqual(cacheKey("/", "en"), cacheKey("/", "fr")));
`,
};
/** What the reader does to each file that the guide opens with $EDITOR. */
const EDITS = {
  "src/cache.js": BUGGY_CACHE,
  "test/cache.test.js": (text) => text.replace("notEqual", "equal"),
  "src/pay.js": (text) => text.replace("  console.log(card);\n", ""),
  "rfcs/0001-let-old-entries-go.md": (text) => text.replace(/^What went wrong.*/m, "Nobody reads the old ones."),
  [KERNEL]: (text) => text.replace("not clutter", "for a year"),
};

/** Each `sh` block of the guide in reading order, with the lines of the `text` block straight after it. */
function readSteps() {
  const pages = readdirSync(GUIDE).sort();
  return pages.flatMap((page) =>
    [...readFileSync(join(GUIDE, page), "utf8").matchAll(/^```sh\n(.*?)\n```\n(?:\n```text\n(.*?)\n```\n)?/gms)].map(
      ([, script, output = ""]) => ({
        page,
        commands: script.split(/(?<!\\)\n/),
        shown: output.split("\n").filter(Boolean),
      }),
    ),
  );
}

function makeShop(folder) {
  const company = Repo.create(join(folder, "company-rules"));
  company.commit("Start", {
    ".ledgerline/config.yml": "format: 1\n",
    ".agents/rules/no-debugger.md":
      "---\ntitle: No debugger statements\npaths: [src]\nenforce:\n  - forbid-text: debugger\n---\n",
  });
  const origin = Repo.create(join(folder, "origin.git"), "--bare");
  const shop = Repo.create(join(folder, "shop"));
  shop.commit("Start the shop", START);
  shop.commit("fix: cache key missed the locale", FIX);
  shop.git("remote", "add", "origin", origin.dir);
  shop.git("push", "-qu", "origin", "main");
  symlinkSync(CHECKOUT, join(shop.home, "ledgerline"));
  return shop.with({ PATH: `${shop.path(".ledgerline/bin")}:${shop.env.PATH}` });
}

/** A shown line as a pattern: "…" is any text, and each varying word is a group. */
function patternOf(line) {
  const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll("…", ".*");
  return new RegExp(`^${line.split(VARYING).map(literal).join("([\\w-]+)")}$`, "m");
}

test("the guide's commands work in order, and print what it shows", ({ folder }) => {
  const shop = makeShop(folder);
  const inThisRun = new Map();
  const steps = readSteps();
  expect(new Set(steps.map(({ page }) => page)).size).toBe(readdirSync(GUIDE).length - 1);

  for (const { page, commands, shown } of steps) {
    let output = "";
    for (const command of commands) {
      const [program, ...files] = command.split(" ");
      if (program === "$EDITOR") {
        shop.write(Object.fromEntries(files.map((file) => [file, EDITS[file]])));
        continue;
      }
      const run = shop.trySh(command.replace(VARYING, (word) => inThisRun.get(word) ?? word));
      expect(run.status, `${page}: ${command}\n${run.output}`).toBe(command.endsWith("# refused") ? 1 : 0);
      output += run.output;
    }
    for (const line of shown) {
      expect(output, page).toMatch(patternOf(line));
      const [, ...printed] = patternOf(line).exec(output);
      for (const [at, word] of (line.match(VARYING) ?? []).entries()) inThisRun.set(word, printed[at]);
    }
  }
});
