import { forEachChild, parse, type SyntaxNode } from "unbash";
import { usageError } from "../base/errors.ts";
import { unlessTooDeep } from "../base/runaway.ts";
import { type Started, startedBy } from "./command-wrappers.ts";
import { isPowerShell, powerShellAsBash } from "./powershell.ts";

/** One program with its arguments, as the shell would start it. */
export interface SimpleCommand {
  /** The program's name, without its folder or an ending such as `.exe`. */
  program: string;
  /** The program as it was typed. */
  typed: string;
  args: string[];
  /** The `NAME=value` assignments that apply to this command. */
  variables: string[];
  /** The arguments of the `cd` commands that run before this one. */
  folders: string[];
  /** The runners of tools that start this command, such as `uv` for `uv run pytest`. */
  runners: string[];
  /** True for a command like `sudo` or `sh -c`, which only starts the commands that follow it in the list. */
  isWrapper: boolean;
  /** Whether output is redirected to a file. */
  writesFile: boolean;
}

interface ShellState {
  exported: string[];
  folders: string[];
  runners: string[];
  depth: number;
}

const SHELLS = /^(?:ba|da|z|k)?sh$/;
/** Each with the option that its command line follows. Simple lines of cmd.exe read as PowerShell's do. */
const WINDOWS_SHELLS = new Map([
  ["pwsh", /^-c(?:ommand)?$/i],
  ["powershell", /^-c(?:ommand)?$/i],
  ["invoke-expression", /^-command$/i],
  ["iex", /^-command$/i],
  ["cmd", /^\/{1,2}[ck]$/i],
]);
const WINDOWS_ENDING = /\.(?:exe|cmd|bat|ps1)$/i;
const ASSIGNMENT = /^\w+=/;
const DEEPEST = 8;
/** Each command copies the words, variables and folders that lead to it, so these limits bound the work. */
const MOST_WRAPPERS = 32;
const MOST_SETTINGS = 1000;
const TOO_INVOLVED = "this command line is too deeply nested, or too long, to be read. Split it up.";

/** The command line that a shell is given, as Bash. */
function scriptOf(program: string, args: readonly string[]): string | undefined {
  if (program === "eval") return args.join(" ");
  const windowsFlag = WINDOWS_SHELLS.get(program.toLowerCase());
  if (windowsFlag) {
    const flag = args.findIndex((word) => windowsFlag.test(word));
    const line = args.slice(flag + 1);
    // Where the line comes as several words, a word with spaces had its own quotes.
    const text = line.map((word) => (line.length > 1 && /\s/.test(word) ? `'${word.replaceAll("'", "''")}'` : word));
    return line[0]?.startsWith("-") ? undefined : powerShellAsBash(text.join(" "));
  }
  const flag = SHELLS.test(program) ? args.findIndex((word) => /^-[a-z]*c[a-z]*$/.test(word)) : -1;
  return flag < 0 ? undefined : args.slice(flag + 1).find((word) => !word.startsWith("-"));
}

/** Windows ignores the case of a program's name. */
function programOf(typed: string): string {
  const name = typed.replace(/^.*[\\/]/, "");
  return WINDOWS_ENDING.test(name) || /^git$/i.test(name) ? name.replace(WINDOWS_ENDING, "").toLowerCase() : name;
}

/** The variables after some assignments. A bare name is unset. */
function withVariables(variables: readonly string[], changes: readonly string[]): string[] {
  const byName = new Map([...variables, ...changes].map((word) => [word.split("=", 1)[0], word]));
  return [...byName.values()].filter((word) => ASSIGNMENT.test(word));
}

function commandsOfWords(words: readonly string[], shell: ShellState, writesFile: boolean): SimpleCommand[] {
  const at = words.findIndex((word) => !ASSIGNMENT.test(word));
  const typed = words[at];
  if (typed === undefined) return [];
  const [program, args] = [programOf(typed), words.slice(at + 1)];
  const { exported, folders, depth, runners } = shell;
  if (depth > MOST_WRAPPERS || exported.length + folders.length > MOST_SETTINGS) throw usageError(TOO_INVOLVED);
  const variables = at === 0 ? exported : withVariables(exported, words.slice(0, at));
  const script = scriptOf(program, args);
  const started = (script === undefined ? startedBy(program, args) : [{ script }]).flatMap((one: Started) => {
    const inner = {
      exported: variables,
      folders,
      depth: depth + 1,
      runners: one.runner ? [...runners, one.runner] : runners,
    };
    if ("words" in one) return commandsOfWords(one.words, inner, writesFile);
    return depth < DEEPEST ? commandsOfScript(one.script, inner) : [];
  });
  const own = { program, typed, args, variables, folders, runners, isWrapper: started.length > 0, writesFile };
  if (program === "export")
    shell.exported = withVariables(
      exported,
      args.filter((word) => ASSIGNMENT.test(word)),
    );
  if (program === "unset") shell.exported = withVariables(exported, args);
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
export function simpleCommandsIn(script: string, shell?: "powershell"): SimpleCommand[] {
  const commands = unlessTooDeep(() => {
    const bash = shell || isPowerShell(script) ? powerShellAsBash(script) : script;
    return commandsOfScript(bash, { exported: [], folders: [], runners: [], depth: 0 });
  });
  if (!commands) throw usageError(TOO_INVOLVED);
  return commands;
}
