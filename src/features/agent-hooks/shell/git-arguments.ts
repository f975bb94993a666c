import type { SimpleCommand } from "../../../lib/formats/simple-commands.ts";

interface GitOption {
  name: string;
  value?: string;
  /** The word that holds the option, as it was typed. */
  word: string;
}

/** The words after a git command's name. */
export interface GitArguments {
  /** Each option by itself, so `-am x` is `-a`, and `-m` with the value x. */
  options: GitOption[];
  operands: string[];
}

export interface GitCommand {
  name: string;
  given: GitArguments;
  /** The words between `git` and the name, such as `-c key=value`. */
  globalWords: string[];
  /** The arguments of each `cd` and `-C` before the command, in order. */
  folders: string[];
}

const GLOBAL_TAKES_VALUE = /^(?:-[cC]|--(?:git-dir|work-tree|namespace|config-env))$/;
/** By command, the options whose value may be the next word. */
const TAKES_VALUE = new Map([
  ["commit", /^(?:-[mFCct]|--(?:message|file|author|date|trailer|template|cleanup|fixup|squash|re\w+-message))$/],
  ["merge", /^(?:-[mFsX]|--(?:message|file|strategy|strategy-option|cleanup|into-name))$/],
  ["push", /^(?:-o|--(?:push-option|repo|receive-pack|exec))$/],
  ["replay", /^--(?:onto|advance|revert|ref-action)$/],
  ["config", /^(?:-f|--(?:file|blob|type|default|comment|value))$/],
]);
/** By command, the short options whose value is optional, and so can only be the rest of their word, as in `-uno`. */
const TAKES_REST_OF_WORD = new Map([
  ["commit", /^-[uS]$/],
  ["merge", /^-S$/],
  ["am", /^-S$/],
]);

function readArguments(command: string, words: readonly string[]): GitArguments {
  const takesValue = (name: string): boolean => TAKES_VALUE.get(command)?.test(name) ?? false;
  const { options, operands }: GitArguments = { options: [], operands: [] };
  const left = [...words];
  for (let word = left.shift(); word !== undefined; word = left.shift()) {
    if (word === "--") operands.push(...left.splice(0));
    else if (!/^-./s.test(word)) operands.push(word);
    else if (word.startsWith("--")) {
      const [, name = word, value] = /^([^=]*)=(.*)$/s.exec(word) ?? [];
      options.push({ name, value: value ?? (takesValue(name) ? left.shift() : undefined), word });
    } else {
      for (let at = 1; at < word.length; at++) {
        const [name, rest] = [`-${word[at]}`, word.slice(at + 1)];
        const attached = TAKES_REST_OF_WORD.get(command)?.test(name) ? rest : undefined;
        const value = takesValue(name) ? rest || left.shift() : attached;
        options.push({ name, value, word });
        if (value !== undefined) break;
      }
    }
  }
  return { options, operands };
}

/** Undefined for any other program than git. */
export function gitCommandOf({ program, args, folders: from }: SimpleCommand): GitCommand | undefined {
  if (program !== "git") return undefined;
  const folders = [...from];
  let at = 0;
  for (; args[at]?.startsWith("-"); at++) {
    if (args[at] === "-C") folders.push(args[at + 1] ?? "");
    if (GLOBAL_TAKES_VALUE.test(args[at] ?? "")) at++;
  }
  const name = args[at] ?? "";
  return { name, given: readArguments(name, args.slice(at + 1)), globalWords: args.slice(0, at), folders };
}

export function hasOption({ options }: GitArguments, names: RegExp): boolean {
  return options.some(({ name }) => names.test(name));
}

export function optionValues({ options }: GitArguments, names: RegExp): string[] {
  return options.flatMap(({ name, value }) => (names.test(name) && value !== undefined ? [value] : []));
}

/**
 * A word's value, or undefined if it needs shell expansion. `$(cat <<'EOF' …)`, which agents use for messages, is read.
 */
export function knownText(word: string): string | undefined {
  const document = /^\$\(\s*cat\s*<<\s*(['"]?)(\w+)\1\n(.*)\n\2\s*\)$/s.exec(word)?.[3];
  return document ?? (/\$[({A-Za-z_]/.test(word) ? undefined : word);
}
