/** The words after a git command's name. */
export interface GitArguments {
  /** Each option by itself, so `-am x` is `-a`, and `-m` with the value x. */
  options: { name: string; value?: string }[];
  operands: string[];
}

/** `takesValue` matches the options whose value may be the next word. */
export function readGitArguments(words: readonly string[], takesValue: RegExp): GitArguments {
  const read: GitArguments = { options: [], operands: [] };
  const left = [...words];
  for (let word = left.shift(); word !== undefined; word = left.shift()) {
    if (word === "--") read.operands.push(...left.splice(0));
    else if (!/^-./s.test(word)) read.operands.push(word);
    else if (word.startsWith("--")) {
      const [, name = word, value] = /^([^=]*)=(.*)$/s.exec(word) ?? [];
      read.options.push({ name, value: value ?? (takesValue.test(name) ? left.shift() : undefined) });
    } else {
      const [name, rest] = [word.slice(0, 2), word.slice(2)];
      read.options.push({ name, value: takesValue.test(name) ? rest || left.shift() : undefined });
      if (rest !== "" && !takesValue.test(name)) left.unshift(`-${rest}`);
    }
  }
  return read;
}

export function hasOption({ options }: GitArguments, names: RegExp): boolean {
  return options.some(({ name }) => names.test(name));
}

export function optionValues({ options }: GitArguments, names: RegExp): string[] {
  return options.flatMap(({ name, value }) => (names.test(name) && value !== undefined ? [value] : []));
}

/** A word as the shell will pass it. Undefined where only the shell can tell. `$(cat <<'EOF' …)` is how agents write a message. */
export function knownText(word: string): string | undefined {
  const document = /^\$\(\s*cat\s*<<\s*(['"]?)(\w+)\1\n(.*)\n\2\s*\)$/s.exec(word)?.[3];
  return document ?? (/\$[({A-Za-z_]/.test(word) ? undefined : word);
}
