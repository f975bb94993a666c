import { posix } from "node:path";
import { matchesPath } from "../../../lib/formats/globs/glob.ts";
import { foldersUpToTop, type ReadFile } from "./folders.ts";
import { scriptedRuns, type TestProgram } from "./package-script.ts";
import { parseJsonReport } from "./reports.ts";
import type { TestSetup } from "./runner.ts";
import { declaresJavascriptTest } from "./test-files.ts";

interface Manifest {
  scripts?: Record<string, unknown>;
  dependencies?: object;
  devDependencies?: object;
}

/** The package that a test file imports for each program. */
const PROGRAMS = new Map<string, TestProgram>([
  ["vitest", "vitest"],
  ["@jest/globals", "jest"],
  ["jest", "jest"],
  ["mocha", "mocha"],
  ["node:test", "node"],
  ["ava", "ava"],
  ["tape", "tape"],
  ["tap", "tap"],
]);
/** A file that imports no runner uses its globals, and only these have any. */
const WITH_GLOBALS: readonly TestProgram[] = ["vitest", "jest", "mocha"];
const IMPORT = /^(?!\s*(?:\/[/*]|\*|import type\b)).*?(?:\bfrom\s*|\brequire\(\s*)["']([^"'\n]+)["']/gm;

function setupOf(program: TestProgram, folder: string, run = program === "node" ? "node --test" : program): TestSetup {
  if (program === "ava") return { runner: "tap", run: `${run} --tap`, in: folder };
  if (program === "tap") return { runner: "tap", run: `${run} --reporter=tap`, in: folder };
  return { runner: program === "tape" ? "tap" : program, run, in: folder };
}

/** Asks the test file what it imports, and then each package above it what its scripts run and what it depends on. */
export async function detectJavascript(testFile: string, read: ReadFile): Promise<TestSetup | undefined> {
  const text = await read(testFile);
  const imports = [...(text ?? "").matchAll(IMPORT)].map(([, name = ""]) => name);
  // Such a file is for a runner that needs a browser or another runtime.
  if (imports.some((name) => /^(?:@playwright\/test|bun:test|cypress)$/.test(name))) return undefined;
  const [imported] = imports.flatMap((name) => PROGRAMS.get(name) ?? []);
  const fits = (program: TestProgram): boolean => (imported ? program === imported : WITH_GLOBALS.includes(program));
  // A test of types, which only the compiler judges, is named like any other. Only a script can say that it is run.
  const isSilent = text !== undefined && !imported && /\.[cm]?tsx?$/.test(testFile) && !declaresJavascriptTest(text);
  const packages: { folder: string; manifest: Manifest }[] = [];
  for (const folder of foldersUpToTop(testFile)) {
    const manifest = parseJsonReport<Manifest>(await read(posix.join(folder, "package.json")));
    if (!manifest) continue;
    packages.push({ folder, manifest });
    const texts = Object.entries(manifest.scripts ?? {}).filter(
      (pair): pair is [string, string] => typeof pair[1] === "string",
    );
    const scripts = Object.fromEntries(texts);
    const others = Object.keys(scripts).filter((name) => /^(?:test|unit)./.test(name));
    const all = ["test", ...others].flatMap((name) => scriptedRuns(name, scripts));
    const path = posix.relative(`/${folder}`, `/${testFile}`);
    const namesFile = ({ files }: { files: string[] }): boolean =>
      matchesPath(
        files.map((glob) => posix.normalize(glob)),
        path,
      );
    // A file may get its runner through a helper, so a script that names the file, or is the only kind, counts too.
    const fitting = all.filter(({ program }) => fits(program));
    const runs = fitting.length > 0 || imported ? fitting : all;
    const chosen = runs.find((run) => run.files.length === 0 || namesFile(run)) ?? (isSilent ? undefined : runs[0]);
    if (chosen) return setupOf(chosen.program, folder, chosen.run);
  }
  if (isSilent) return undefined;
  for (const { folder, manifest } of packages) {
    const names = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
    const program = names.flatMap((name) => PROGRAMS.get(name) ?? []).find(fits);
    if (program) return setupOf(program, folder);
  }
  return imported && setupOf(imported, packages[0]?.folder ?? "");
}
