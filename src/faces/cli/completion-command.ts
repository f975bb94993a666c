import registerProgram from "@bomb.sh/tab/commander";
import type { Command } from "commander";
import { Failure, usageError } from "../../lib/base/errors.ts";
import { CHOICES_OF_MANY } from "../../terminal/define.ts";
import { print } from "../../terminal/print.ts";
import { type CompletionValue, kindsNamedBy, loadCompletionValues } from "./completion-values.ts";

type Completer = ReturnType<typeof registerProgram>;

/** Each shell's variable for the program as typed, so that one script serves every project, release and alias. */
const TYPED_PROGRAM: Record<string, string> = { zsh: "$words[1]", fish: "$args[1]", powershell: "$Program" };

/**
 * Replaces the library's bash script, which needs the bash-completion package, never offers files, and evaluates the
 * line, so that Tab after "> notes" would overwrite that file. Bash splits "=" into a word of its own; we drop it.
 */
const BASH_SCRIPT = `# bash completion for ledgerline
_ledgerline() {
  local word words=() at
  for ((at = 1; at < COMP_CWORD; at++)); do
    [[ \${COMP_WORDS[at]} == = ]] || words+=("\${COMP_WORDS[at]}")
  done
  words+=("\${2#=}")
  COMPREPLY=()
  [[ $3 == *['<>'] ]] && return
  while IFS=$'\\t' read -r word _; do
    [[ -z $word || $word == :* ]] || COMPREPLY+=("$word")
  done <<<"$(eval "$1"' completion bash complete -- "\${words[@]}"' 2>/dev/null)"
}
complete -o default -F _ledgerline ledgerline`;

/** The subcommand that the words name, and its full name, such as "rule add". */
function commandIn(program: Command, words: readonly string[]): { command: Command; path: string } {
  let command = program;
  const names: string[] = [];
  for (const word of words) {
    const child = command.commands.find((one) => one.name() === word);
    if (!child) break;
    command = child;
    names.push(word);
  }
  return { command, path: names.join(" ") };
}

/** Adds completions that commander lacks, such as entry IDs. The project is read only if the current word needs it. */
async function addValues(completer: Completer, program: Command, words: readonly string[]): Promise<void> {
  const [current = "", previous] = words.toReversed();
  const { command, path } = commandIn(program, words.slice(0, -1));
  const option = command.options.find(({ long, required }) =>
    current.startsWith("-") ? current.startsWith(`${long}=`) : required && long === previous,
  );
  const argument = current.startsWith("-") ? undefined : command.registeredArguments[0];
  const known = completer.commands.get(path);
  const slot = option ? known?.options.get(option.long?.slice(2) ?? "") : known?.arguments.get(argument?.name() ?? "");
  const choices = option && CHOICES_OF_MANY.get(option);
  const kinds = kindsNamedBy(path, option?.flags ?? `<${argument?.name()}>`);
  if (!slot || (!choices && kinds.length === 0)) return;
  const values: CompletionValue[] =
    choices?.map((choice) => [choice, ""]) ??
    (await loadCompletionValues(kinds).catch((error) => {
      // Outside a project, or with a broken config, offer nothing and print no error.
      if (error instanceof Failure) return [];
      throw error;
    }));
  slot.handler = (offer: (...value: CompletionValue) => void): void => {
    for (const value of values) offer(...value);
  };
}

export async function run(shell: string, _: unknown, command: Command): Promise<void> {
  const [, request, ...words] = command.args;
  if (request !== undefined && request !== "complete") throw usageError(`Name one shell, without "${request}".`);
  const program = command.parent ?? command;
  const completer = registerProgram(program);
  if (request === undefined) {
    if (shell === "bash") print(BASH_SCRIPT);
    else completer.setup(program.name(), `${TYPED_PROGRAM[shell]} completion ${shell}`, shell);
    return;
  }
  // The library adds a "complete" command, and turns off file completion. Directive 0 makes files the fallback.
  completer.commands.delete("complete");
  Object.defineProperty(completer, "directive", { get: () => 0, set: () => {} });
  await addValues(completer, program, words);
  completer.parse(words);
}
