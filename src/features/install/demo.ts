import { join } from "node:path";
import { LAUNCHER_PATH } from "../../core/model/config/paths.ts";
import { ownRelease } from "../../core/store/release/own-release.ts";
import { cannotVerify } from "../../lib/base/errors.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";
import { listFiles, readText } from "../../lib/system/read.ts";
import { scratchShell } from "../../lib/system/shell.ts";
import { writeFile } from "../../lib/system/write.ts";

/** Called with each step of the demo as it happens. */
export type DemoListener = (kind: "scene" | "command" | "output" | "edit", text: string) => void;

class Demo {
  private readonly shell: ReturnType<typeof scratchShell>;
  private scenes = 0;

  constructor(
    readonly folder: string,
    private readonly report: DemoListener,
  ) {
    this.shell = scratchShell(folder);
  }

  scene(title: string): void {
    this.report("scene", `${++this.scenes}. ${title}`);
  }

  /** Runs a command, and throws unless it succeeds or, if `refusal` is given, fails with that text. */
  runQuietly(command: string, refusal?: string): string {
    const { status, output } = this.shell(command);
    if (refusal === undefined ? status === 0 : status !== 0 && output.includes(refusal)) return output.trim();
    throw cannotVerify(`the demo went wrong in ${this.folder}, at: ${command}\n${output}`);
  }

  show(command: string, refusal?: string): void {
    this.report("command", command);
    this.report("output", this.runQuietly(command, refusal));
  }

  edit(path: string, change: (text: string) => string): void {
    this.report("edit", path);
    writeFile(join(this.folder, path), change(readText(join(this.folder, path)) ?? ""));
  }
}

const SOURCE = "src/cache.mjs";
const TEST = "test/cache.test.mjs";
const BUGGY_SOURCE = "export const cacheKey = (path, locale) => path;\n";
const REGRESSION_TEST = [
  "import assert from 'node:assert';",
  "import test from 'node:test';",
  `import { cacheKey } from '../${SOURCE}';`,
  "",
  "test('each locale has its own key', () => {",
  "  assert.notEqual(cacheKey('/prices', 'fr'), cacheKey('/prices', 'en'));",
  "});",
  "",
].join("\n");

function playFix(demo: Demo): void {
  demo.scene("A bug is fixed on a branch, with a regression test");
  demo.runQuietly("git switch -qc fix-cache");
  demo.edit(SOURCE, (text) => text.replace("=> path", '=> locale + ":" + path'));
  demo.edit(TEST, () => REGRESSION_TEST);
  demo.show("git add -A && git commit -m 'fix: cache key missed the locale'");
}

function playGuard(demo: Demo): void {
  demo.scene("A merge that doesn't say what was learned is refused");
  demo.runQuietly("git switch -q main");
  demo.show("git merge --no-ff --no-edit fix-cache", "line-missing");

  demo.scene("One command records the incident, and finds, proves and keeps the fix's test");
  demo.show(`${LAUNCHER_PATH} add --fix fix-cache`);
  demo.show("git commit --no-edit");

  demo.scene("The bug comes back, with its test flipped to pass. Both are refused together");
  demo.edit(SOURCE, () => BUGGY_SOURCE);
  demo.edit(TEST, (text) => text.replace("notEqual", "equal"));
  demo.runQuietly(`node --test ${TEST}`);
  demo.show(`${LAUNCHER_PATH} verify`, "rule-violated");
  demo.runQuietly("git checkout -q HEAD -- src test");

  demo.scene("The ledger shows what guards the code");
  demo.show(`${LAUNCHER_PATH} why ${SOURCE}`);
}

function playLedger(demo: Demo): void {
  demo.scene("A landed entry never changes");
  const entry = listFiles(join(demo.folder, "ledger")).find((path) => path.includes("cache-key"));
  demo.edit(`ledger/${entry}`, (text) => text.replace("missed the locale", "was a little off"));
  demo.show("git commit -am 'Soften the story'", "entry-edited");
  demo.runQuietly("git checkout -q HEAD -- ledger");
}

const RFC_REASONS = `
## Why

French users saw English pages, because a cache key missed the locale.

## The change

A new invariant, I99: no page is served in the wrong language.

## What it costs

Each cache holds one copy of a page for each locale.
`;

function playKernel(demo: Demo): void {
  const kernel = "kernel/invariants.md";
  // A fork may have its own kernel, so the demo adds an invariant and relies on none.
  demo.scene("The kernel doesn't change without an RFC");
  demo.edit(
    kernel,
    (text) => `${text}\n## I99. Caches are keyed by locale\n\nNo page is served in the wrong language.\n`,
  );
  demo.show("git commit -am 'Add an invariant'", "kernel-no-marker");

  demo.scene("With an accepted RFC and a new MAJOR, it does");
  demo.show(`${LAUNCHER_PATH} rfc new 'Key caches by locale' --changes I99`);
  const rfc = `rfcs/${listFiles(join(demo.folder, "rfcs")).find((path) => path.startsWith("0001"))}`;
  demo.edit(rfc, (text) => text.replace(/(?<=^# RFC .*\n)[\s\S]*/m, RFC_REASONS));
  demo.show(`${LAUNCHER_PATH} rfc accept 1`);
  const major = Number(/^version:\D*(\d+)/m.exec(readText(join(demo.folder, kernel)) ?? "")?.[1] ?? 0);
  demo.show(`${LAUNCHER_PATH} rfc bump ${major + 1} ${kernel}`);
  demo.show("git commit -m 'Add an invariant' --trailer 'RFC: 0001'");
}

/** Plays the whole loop in an empty folder, through the real hooks. */
export function playDemo(folder: string, report: DemoListener): void {
  const demo = new Demo(folder, report);
  demo.runQuietly(
    "git init -qb main && git config user.name 'Ledgerline demo' && git config user.email demo@example.com",
  );
  writeFile(join(folder, SOURCE), BUGGY_SOURCE);
  demo.runQuietly(
    `${shellWord(process.execPath)} ${shellWord(join(ownRelease(), "bin", "ledgerline"))} init && git add -A && git commit -qm 'Adopt Ledgerline'`,
  );
  playFix(demo);
  playGuard(demo);
  playLedger(demo);
  playKernel(demo);
}
