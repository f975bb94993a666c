import { dirname, join } from "node:path";
import { shellWord } from "../../../lib/formats/shell-word.ts";
import { pathWithin, readText } from "../../../lib/system/read.ts";
import { allUnloaded, commandWith, LEFT_OUT, parseJsonReport, runEach, textFrom } from "./reports.ts";
import { NotRun, type Runner, type TestJob, type TestResult } from "./runner.ts";

interface Target {
  package: string;
  name: string;
  kind: string[];
  src_path: string;
}

const OUTCOMES: Record<string, TestResult["outcome"]> = { ok: "passed", FAILED: "failed", ignored: "skipped" };

/** The names that follow a keyword in Rust source, where `end` follows them. */
function namesAfter(keyword: string, end: string, source: string): Set<string | undefined> {
  const declarations = source.matchAll(new RegExp(`\\b${keyword}\\s+(?:r#)?(\\w+)\\s*${end}`, "g"));
  return new Set([...declarations].map(([, name]) => name));
}

/** Reads what a test binary printed, for the file that is this module of it. Undefined unless the output is whole. */
export function readCargoOutput(
  text: string,
  file: string,
  module: string[],
  source: string,
): TestResult[] | undefined {
  if (!/^test result: /m.test(text)) return undefined;
  const [otherFiles, functions] = [namesAfter("mod", ";", source), namesAfter("fn", "[(<]", source)];
  const inlineModules = namesAfter("mod", "\\{", source);
  // What failed tests printed comes after the outcomes, and may look like one.
  const [outcomes = "", ...failures] = text.split(/^---- (?=\S+ stdout ----$)/m);
  const lines = outcomes.matchAll(/^test (\S+)(?: - should panic)? \.\.\. [\s\S]*?(ok$|FAILED$|ignored\b)/gm);
  return [...lines].flatMap(([, path = "", word = ""]) => {
    const all = path.replaceAll("r#", "").split("::");
    const parts = all.slice(module.length);
    if (module.some((part, at) => all[at] !== part) || (parts.length > 1 && otherFiles.has(parts[0]))) return [];
    // Macros such as rstest make a module of a function, with a test for each row.
    const end = parts.findIndex((part) => functions.has(part) && !inlineModules.has(part));
    const name = parts.slice(0, end < 0 ? undefined : end + 1).join(" > ");
    const printed = failures.find((failure) => failure.startsWith(`${path} `));
    const message = printed?.slice(printed.indexOf("\n")).split(/^(?:note: run with |failures:$)/m)[0];
    return [{ file, name, outcome: OUTCOMES[word] ?? "failed", message }];
  });
}

/** The target that compiles a file, and the file's module path in it. */
function placeOf(path: string, targets: readonly Target[]): { target: Target; module: string[] } | undefined {
  const own = targets.find((target) => join(target.src_path) === path);
  if (own) return { target: own, module: [] };
  const places = targets.flatMap((target) => {
    const inside = pathWithin(dirname(target.src_path), path);
    const module = inside?.replace(/(?:\/mod)?\.rs$/, "").split("/");
    return module && namesAfter("mod", "[;{]", readText(target.src_path) ?? "").has(module[0])
      ? { target, module }
      : [];
  });
  return places[0];
}

function flagsFor({ name, kind: [kind = ""] }: Target): string[] {
  return ["bin", "test", "example", "bench"].includes(kind) ? [`--${kind}`, name] : ["--lib"];
}

async function listTargets(job: TestJob, env: Record<string, string>): Promise<Target[]> {
  const path = job.freshPath("cargo.json");
  const ran = await job.sh(`cargo metadata --no-deps --format-version 1 > ${shellWord(path)}`, env);
  const metadata = parseJsonReport<{ packages: { name: string; targets: Target[] }[] }>(readText(path));
  if (!metadata) throw new NotRun("cargo could not read the package", ran.output);
  return metadata.packages.flatMap(({ name, targets }) => targets.map((target) => ({ ...target, package: name })));
}

export const cargo: Runner = {
  command: "cargo test",
  sources: /\.rs$/,
  config: /^Cargo\.toml$/,
  async run(job) {
    const env = {
      CARGO_NET_OFFLINE: "true",
      CARGO_TARGET_DIR: join(job.top, ".git/cargo-target"),
      CARGO_TERM_COLOR: "never",
      RUST_TEST_NOCAPTURE: "0",
      INSTA_UPDATE: "no",
    };
    const targets = await listTargets(job, env);
    return runEach(job.files, async (file) => {
      const place = placeOf(join(job.folder, file), targets);
      if (!place) return allUnloaded([file], LEFT_OUT);
      const { target, module } = place;
      const filters = job.names?.map((name) => name.split(" > ").at(-1) ?? name) ?? module.slice(-1);
      // A configured command may choose the package itself, or end in arguments for the test binary.
      const [ours = "", theirs = ""] = commandWith(job, []).split(/ --(?= |$)/);
      const chosen = / (?:-p|--package|--workspace)\b/.test(ours) ? [] : ["-p", target.package];
      const [forCargo, forTests] = [
        [...chosen, ...flagsFor(target)],
        ["--format", "pretty", ...filters],
      ].map((words) => words.map(shellWord).join(" "));
      const path = job.freshPath("cargo.txt");
      const ran = await job.sh(`${ours} ${forCargo} --${theirs} ${forTests} > ${shellWord(path)}`, env);
      const printed = readText(path) ?? "";
      const results = readCargoOutput(printed, file, module, readText(join(job.folder, file)) ?? "");
      if (results) return { results, unloaded: [] };
      if (/^error: (?:could not compile|target .* requires the features)/m.test(ran.output))
        return allUnloaded([file], textFrom(ran.output, /^error/m) ?? "");
      throw new NotRun("it wrote no report, or only part of one", ran.output + printed);
    });
  },
};
