import { readdirSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, relative } from "node:path";
import { unique } from "../../../lib/base/text.ts";
import { shellWord } from "../../../lib/formats/shell-word.ts";
import { pathWithin, readStat, readText, realPath } from "../../../lib/system/read.ts";
import { foldersFrom } from "./folders.ts";
import { readJunitCases } from "./junit-xml.ts";
import { commandWith, textFrom, withoutReport } from "./reports.ts";
import { NotRun, type Runner, type TestJob, type TestReport } from "./runner.ts";

const FLAGS = ["--rootdir=.", "--junit-prefix=", "--continue-on-collection-errors", "--maxfail=0", "--color=no"];
const ENV = { PYTHONDONTWRITEBYTECODE: "1", UV_NO_SYNC: "1", UV_OFFLINE: "1" };

/** Pytest names a case's class as `tests.test_cache.TestLocale`, and a whole module's case as `tests.test_cache`. */
export function readPytestReport(xml: string | undefined, files: readonly string[]): TestReport | undefined {
  const cases = readJunitCases(xml);
  if (!cases) return undefined;
  const report: TestReport = { results: [], unloaded: [] };
  for (const file of files) {
    const module = `${file.replace(/\.py$/, "").replaceAll("/", ".")}.`;
    for (const { classname, name, outcome, message = "" } of cases) {
      if (classname === "" && outcome === "failed" && module.startsWith(`${name}.`))
        report.unloaded.push({ file, message: textFrom(message, /^E /m) ?? message });
      if (!`${classname}.`.startsWith(module)) continue;
      const parts = [...classname.slice(module.length).split(".").filter(Boolean), name.replace(/\[.*/s, "")];
      report.results.push({ file, name: parts.join(" > "), outcome, message });
    }
  }
  return report;
}

function listNames(folder: string): string[] {
  return readStat(realPath(folder))?.isDirectory() ? readdirSync(folder) : [];
}

/** A linked environment's editable installs name the working tree. These are the same folders in the checkout. */
function listEditableFolders(environment: string, top: string): string[] {
  const workingTree = join(dirname(realPath(environment)), relative(dirname(environment), top));
  return listNames(join(environment, "lib"))
    .map((python) => join(environment, "lib", python, "site-packages"))
    .flatMap((site) => listNames(site).flatMap((name) => (name.endsWith(".pth") ? join(site, name) : [])))
    .flatMap((path) => (readText(path) ?? "").split(/\r?\n/).filter((line) => isAbsolute(line)))
    .flatMap((line) => pathWithin(workingTree, line) ?? [])
    .map((path) => join(top, path));
}

/** Puts the project's environment on the PATH, and the checkout's code before any installed copy of it. */
function pathSettings({ top, folder, setup }: TestJob): string {
  const environments = foldersFrom(setup.in)
    .flatMap((above) => [join(top, above, ".venv"), join(top, above, "venv")])
    .filter((path) => readStat(path));
  const roots = ["src", "lib"].map((name) => join(folder, name)).filter((path) => !readStat(join(path, "__init__.py")));
  const code = unique([...roots, folder, ...environments.flatMap((one) => listEditableFolders(one, top))]);
  const programs = environments.map((one) => `${shellWord(join(one, "bin"))}:`).join("");
  const rest = `"\${PYTHONPATH:+${delimiter}$PYTHONPATH}"`;
  return `export PATH=${programs}"$PATH" PYTHONPATH=${shellWord(code.join(delimiter))}${rest}`;
}

/** Selects by -k, since pytest takes the ID of a test that is gone for a misuse. With any other kind of name, all run. */
export function pytestSelection(names: readonly string[] = []): string[] {
  const tests = names.map((name) => name.split(" > "));
  if (tests.length === 0 || !tests.flat().every((part) => /^(?!(?:and|or|not)$)\w+$/.test(part))) return [];
  return ["-k", tests.map((parts) => `(${parts.join(" and ")})`).join(" or ")];
}

export const pytest: Runner = {
  command: "pytest",
  sources: /\.py$/,
  config: /^(?:\.?pytest\.(?:ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini|conftest\.py)$/,
  async run(job) {
    const path = job.freshPath("pytest.xml");
    // The cache is moved, not turned off: a project's options, such as --ff, may need it.
    const places = [`--junitxml=${path}`, "-o", `cache_dir=${join(job.top, ".git/pytest-cache")}`];
    const files = job.files.map((file) => `./${file}`);
    const command = commandWith(job, [...FLAGS, ...places, ...pytestSelection(job.names), ...files]);
    const ran = await job.sh(`${pathSettings(job)}\n${command}`, ENV);
    const report = readPytestReport(readText(path), job.files);
    if (!report) return withoutReport(job.files, ran, /^ImportError while loading conftest/m);
    // Pytest writes a well-formed report even when it is interrupted (2), breaks (3) or is misused (4).
    if (report.unloaded.length === 0 && [2, 3, 4].includes(ran.status ?? 0))
      throw new NotRun("it stopped before the end of the tests", ran.output);
    return report;
  },
};
