import { posix } from "node:path";
import { forEachChild, parse, type SyntaxNode } from "unbash";
import { shellWord } from "../../../lib/formats/shell-word.ts";

/** A word as the shell reads it, and as it was typed: its variables must still expand when we run it. */
interface Word {
  value: string;
  typed: string;
}

interface Step {
  words: Word[];
  typed: string;
}

export type TestProgram = "vitest" | "jest" | "mocha" | "node" | "ava" | "tape" | "tap";

/** A script's call of a test program, with what must come before it, and without its files and reporters. */
export interface ScriptedRun {
  program: TestProgram;
  run: string;
  /** The files, folders and globs that the script names. */
  files: string[];
}

const ASSIGNMENT = /^\w+=/;
const COVERAGE_WRAPPER = /^(?:nyc|c8|istanbul)$/;
const LAUNCHER = /^(?:npx|env|cross-env|npm|pnpm|yarn|exec|node)$/;
/** Steps that judge the code and build nothing. An old test need not satisfy today's linter. */
const CHECK =
  /lint|prettier|\b(?:xo|standard|biome|tsd|knip|attw|audit|format|fmt|check|typecheck|types|size-limit|install|ci)\b|--noEmit/i;
const DROPPED =
  /^--(?:no-)?(?:(?:test-)?reporters?(?:-.*)?|watch.*|bail|fail-fast|(?:experimental-)?(?:test-)?coverage.*|collect-?coverage.*|check-coverage|output-?file.*|json|(?:test-)?update.*|run|ci|tap|cache.*|parallel|exit|forbid-only|allow-?only|pass-?with-?no-?tests|watchman|test-?path-?patterns?|spec|recursive|shard|only-?changed|changed.*)(?:=|$)/i;
const DROPPED_LETTERS: Partial<Record<TestProgram, RegExp>> = {
  vitest: /^-[uw]$|^--ui$/,
  jest: /^-[buo]$/,
  mocha: /^-(?:[bwp]$|[RO])/,
  ava: /^-[tuw]$/,
  tap: /^-(?:[bw]$|R)/,
};
/** Options whose value may look like a test file. */
const TAKES_FILE =
  /^(?:-[rc]|--(?:require|import|(?:experimental-)?loader|config|file|root|rootDir|dir|project|ignore|exclude|env-file|setupFiles\w*|globalSetup|test\w*Ignore\w*|testMatch|testRegex))$/;
const TAKES_NOTHING =
  /^--(?:no-.*|test|test-only|exit|recursive|bail|run|ci|tap|coverage|watch|verbose|silent|globals|check-leaks|parallel|runInBand|enable-source-maps|expose-gc|experimental-(?!loader).*)$/;
const LOOKS_LIKE_TESTS = /[*/]|\.[cm]?[jt]sx?$|^(?:tests?|specs?|src|lib|__tests__|\.)$/;

function stepsOf(script: string): Step[] {
  const steps: Step[] = [];
  const typed = ({ pos, end }: { pos: number; end: number }): string => script.slice(pos, end);
  const visit = (node: SyntaxNode): void => {
    if (node.type === "Command") {
      const words = [...node.prefix, ...(node.name ? [node.name] : []), ...node.args].flatMap((part) => {
        if (part.type === "Assignment") return { value: typed(part), typed: typed(part) };
        return part.type === "Word" ? { value: part.value, typed: typed(part) } : [];
      });
      steps.push({ words, typed: typed(node) });
      return;
    }
    // A pipeline, a subshell or an `a || b` is one step, unless the test program is in it.
    const start = steps.length;
    forEachChild(node, visit);
    const isList = /^(?:Script|Statement)$/.test(node.type) || (node.type === "AndOr" && !typed(node).includes("||"));
    if (!isList && steps.length > start && !steps.slice(start).some(({ words }) => testCallIn(words)))
      steps.splice(start, steps.length, { words: [], typed: `{ ${typed(node)}; }` });
  };
  visit(parse(script));
  return steps;
}

function programName({ value }: Word): string {
  return posix.basename(value).replace(/^_|\.[cm]?js$/g, "");
}

function testCallIn(words: readonly Word[]): { program: TestProgram; at: number } | undefined {
  const names = words.map(programName);
  const first = names[words.findIndex(({ value }) => !ASSIGNMENT.test(value))] ?? "";
  const isWrapped = LAUNCHER.test(first) || COVERAGE_WRAPPER.test(first) || first === "dotenv";
  for (const [at, name] of names.entries()) {
    if (ASSIGNMENT.test(words[at]?.value ?? "")) continue;
    if (/^(?:vitest|jest|mocha|ava|tape|tap)$/.test(name)) return { program: name as TestProgram, at };
    if (name === "ts-mocha") return { program: "mocha", at };
    if (/^(?:react-scripts|craco)$/.test(name) && names[at + 1] === "test") return { program: "jest", at: at + 1 };
    if (/^(?:node|tsx)$/.test(name) && names.includes("--test")) return { program: "node", at };
    if (!isWrapped) break;
  }
  return undefined;
}

/** The scripts of this package that a step runs. */
function scriptsCalledBy(words: readonly Word[], scripts: Record<string, string>): string[] {
  const [program = "", ...args] = words
    .map(({ value }) => value)
    .filter((word) => !/^-|^\w+=|^(?:cross-)?env$/.test(word));
  if (COVERAGE_WRAPPER.test(program)) {
    const at = words.findIndex(({ value }) => /^(?:npm|pnpm|yarn)$/.test(value));
    return at < 0 ? [] : scriptsCalledBy(words.slice(at), scripts);
  }
  const matching = (pattern: string): string[] =>
    Object.keys(scripts).filter(
      (name) => name === pattern || (pattern.endsWith("*") && name.startsWith(pattern.replace(/\*+$/, ""))),
    );
  if (/^(?:run-[sp]|npm-run-all2?)$/.test(program)) return args.flatMap(matching);
  const leavesPackage = words.some(({ value }) =>
    /^(?:-[rwFC]|--(?:recursive|filter|workspaces?|prefix|dir))(?:=|$)/.test(value),
  );
  if (!/^(?:npm|pnpm|yarn|bun|node)$/.test(program) || leavesPackage) return [];
  return matching((/^run(?:-script)?$/.test(args[0] ?? "") ? args[1] : args[0]) ?? "");
}

/** The steps of a script and its `pre` script, with the steps of each script that leads to a test program in its place. */
function expand(name: string, scripts: Record<string, string>, callers: readonly string[]): Step[] {
  if (callers.includes(name)) return [];
  const steps = [`pre${name}`, name].flatMap((one) => stepsOf(scripts[one] ?? ""));
  return steps.flatMap((step) => {
    const called = scriptsCalledBy(step.words, scripts);
    if (called.length === 0) return step;
    const variables = step.words.filter(({ value }) => ASSIGNMENT.test(value));
    const dashes = step.words.findIndex(({ value }) => value === "--");
    const passedOn = dashes < 0 ? [] : step.words.slice(dashes + 1);
    return called.flatMap((one) => {
      const inner = expand(one, scripts, [...callers, name]);
      if (inner.some(({ words }) => testCallIn(words)))
        return inner.map((own) =>
          testCallIn(own.words) ? { ...own, words: [...variables, ...own.words, ...passedOn] } : own,
        );
      if (inner.every(({ typed }) => CHECK.test(typed))) return [];
      return called.length === 1 && !/^(?:run-|npm-run)/.test(step.typed)
        ? step
        : { words: [], typed: `npm run ${shellWord(one)}` };
    });
  });
}

/** What starts the test program: its variables, and Node's options or dotenv where the script has them. */
function launcherOf(before: readonly Word[]): string[] {
  const variables = before.filter(({ value }) => ASSIGNMENT.test(value));
  const at = before.findIndex((word) => /^(?:node|dotenv|react-scripts|craco)$/.test(programName(word)));
  const rest = at < 0 ? [] : before.slice(at).filter((word) => !variables.includes(word));
  // cross-env also takes an assignment that is quoted whole.
  const assignments = variables.map(({ value, typed }) =>
    ASSIGNMENT.test(typed) ? typed : value.replace(/(?<==).*/s, shellWord),
  );
  return [...assignments, ...rest.map(({ typed }) => typed)];
}

function splitArguments(program: TestProgram, args: readonly Word[]): { options: string[]; files: string[] } {
  const [options, files]: [string[], string[]] = [[], []];
  for (let at = 0; at < args.length; at++) {
    const [{ value, typed }, next] = [args[at] as Word, args[at + 1]];
    if (!value.startsWith("-")) {
      if (program !== "vitest" || !/^(?:run|watch|dev)$/.test(value)) files.push(value);
      continue;
    }
    const mayTake =
      next !== undefined && !next.value.startsWith("-") && !/=|^--$/.test(value) && !TAKES_NOTHING.test(value);
    const taken = mayTake && (TAKES_FILE.test(value) || !LOOKS_LIKE_TESTS.test(next.value)) ? [next.typed] : [];
    at += taken.length;
    if (value !== "--" && !DROPPED.test(value) && !DROPPED_LETTERS[program]?.test(value)) options.push(typed, ...taken);
  }
  return { options, files };
}

/** Each call of a test program that a package's script makes, in order. */
export function scriptedRuns(name: string, scripts: Record<string, string>): ScriptedRun[] {
  const runs: ScriptedRun[] = [];
  const before: string[] = [];
  for (const { words, typed } of expand(name, scripts, [])) {
    const call = testCallIn(words);
    if (!call) {
      if (!CHECK.test(typed) || /\bbuild\b|^export /.test(typed)) before.push(typed);
      continue;
    }
    const { options, files } = splitArguments(call.program, words.slice(call.at + 1));
    const command = [...launcherOf(words.slice(0, call.at)), words[call.at]?.typed, ...options].join(" ");
    runs.push({ program: call.program, run: [...before, command].join(" && "), files });
  }
  return runs;
}
