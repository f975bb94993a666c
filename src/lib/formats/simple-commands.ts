import { forEachChild, parse, type SyntaxNode } from "unbash";
import { usageError } from "../base/errors.ts";
import { unlessTooDeep } from "../base/runaway.ts";

/** One program with its arguments, as the shell would start it. */
export interface SimpleCommand {
  /** The program's name, without its folder or `.exe`. */
  program: string;
  /** The program as it was typed. */
  typed: string;
  args: string[];
  /** The `NAME=value` assignments that apply to this command. */
  variables: string[];
  /** The arguments of the `cd` commands that run before this one. */
  folders: string[];
  /** True for a command like `sudo` or `sh -c`, which only starts the commands that follow it in the list. */
  isWrapper: boolean;
  /** Whether output is redirected to a file. */
  writesFile: boolean;
}

interface ShellState {
  exported: string[];
  folders: string[];
  depth: number;
}

/** The programs that start another, each with its options that take the next word as their value. */
const WRAPPERS = new Map<string, RegExp | undefined>([
  ["env", /^(?:-[uC]|--unset|--chdir)$/],
  ["sudo", /^(?:-[A-Za-z]*[ugCDhpRrTtU]|--(?:user|group|chdir|host|prompt|role|type))$/],
  ["doas", /^-[uC]$/],
  ["command", undefined],
  ["builtin", undefined],
  ["exec", /^-a$/],
  ["time", /^(?:-[fo]|--format|--output)$/],
  ["nice", /^(?:-n|--adjustment)$/],
  ["nohup", undefined],
  ["setsid", undefined],
  ["stdbuf", /^-[ioe]$/],
  ["timeout", /^(?:-[ks]|--kill-after|--signal)$/],
  ["xargs", /^(?:-[adEILnPs]|--(?:arg-file|delimiter|max-args|max-procs|max-chars))$/],
  ["npx", /^(?:-p|--package)$/],
]);
const SHELLS = /^(?:ba|da|z|k)?sh$/;
const ASSIGNMENT = /^\w+=/;
const DEEPEST = 8;
/** Each command copies the words, variables and folders that lead to it, so these limits bound the work. */
const MOST_WRAPPERS = 32;
const MOST_SETTINGS = 1000;
const TOO_INVOLVED = "this command line is too deeply nested, or too long, to be read. Split it up.";

/** The words of each command that a wrapper starts. */
function wrappedWords(program: string, args: readonly string[]): string[][] {
  if (program === "find") {
    const started: string[][] = [];
    let open: string[] | undefined;
    for (const word of args) {
      if (word === ";" || word === "+") open = undefined;
      else if (open) open.push(word);
      else if (/^-(?:exec|ok)(?:dir)?$/.test(word)) {
        open = [];
        started.push(open);
      }
    }
    return started;
  }
  // `command -v` only looks a program up.
  if (!WRAPPERS.has(program) || (program === "command" && /^-[vV]$/.test(args[0] ?? ""))) return [];
  let at = 0;
  while (args[at]?.startsWith("-")) at += WRAPPERS.get(program)?.test(args[at] ?? "") ? 2 : 1;
  return [args.slice(program === "timeout" ? at + 1 : at)];
}

function scriptOf(program: string, args: readonly string[]): string | undefined {
  if (program === "eval") return args.join(" ");
  const flag = SHELLS.test(program) ? args.findIndex((word) => /^-[a-z]*c[a-z]*$/.test(word)) : -1;
  return flag < 0 ? undefined : args.slice(flag + 1).find((word) => !word.startsWith("-"));
}

function commandsOfWords(words: readonly string[], shell: ShellState, writesFile: boolean): SimpleCommand[] {
  const at = words.findIndex((word) => !ASSIGNMENT.test(word));
  const typed = words[at];
  if (typed === undefined) return [];
  const [program, args] = [typed.replace(/^.*[\\/]|\.exe$/g, ""), words.slice(at + 1)];
  const { exported, folders, depth } = shell;
  if (depth > MOST_WRAPPERS || exported.length + folders.length > MOST_SETTINGS) throw usageError(TOO_INVOLVED);
  const variables = [...exported, ...words.slice(0, at)];
  const inner = { exported: variables, folders, depth: depth + 1 };
  const script = depth < DEEPEST ? scriptOf(program, args) : undefined;
  const started =
    script === undefined
      ? wrappedWords(program, args).flatMap((wrapped) => commandsOfWords(wrapped, inner, writesFile))
      : commandsOfScript(script, inner);
  const own = { program, typed, args, variables, folders, isWrapper: started.length > 0, writesFile };
  if (program === "export") shell.exported = [...exported, ...args];
  if (program === "cd") shell.folders = [...folders, args.at(-1) ?? ""];
  return [own, ...started];
}

function commandsOfScript(script: string, start: ShellState): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  const visit = (node: SyntaxNode, outer: ShellState): void => {
    const shell = node.type === "Subshell" ? { ...outer } : outer;
    // A substitution runs before the command that holds it.
    forEachChild(node, (child) => visit(child, shell));
    if (node.type !== "Command") return;
    const words = [...node.prefix, ...(node.name ? [node.name] : []), ...node.args].flatMap((part) => {
      if (part.type === "Assignment") return `${part.name}=${part.value.type === "Word" ? part.value.value : ""}`;
      return part.type === "Word" ? part.value : [];
    });
    const writesFile = node.redirects.some(
      (one) =>
        one.type === "Redirect" && one.operator.includes(">") && !/^(?:\d|\/dev\/null)$/.test(one.target?.value ?? ""),
    );
    commands.push(...commandsOfWords(words, shell, writesFile));
  };
  visit(parse(script), start);
  return commands;
}

/** Lists a script's commands. Parsing it as Bash keeps quoted text and here-documents from counting as commands. */
export function simpleCommandsIn(script: string): SimpleCommand[] {
  const commands = unlessTooDeep(() => commandsOfScript(script, { exported: [], folders: [], depth: 0 }));
  if (!commands) throw usageError(TOO_INVOLVED);
  return commands;
}
