import { type SimpleCommand, simpleCommandsIn } from "../../../lib/formats/simple-commands.ts";
import type { GuardKind } from "../guard-kind.ts";
import { backtrackingProblem } from "../matches.ts";
import { compilePattern, patternDoubt, patternsSchema } from "../patterns/pattern.ts";
import type { GuardSettings } from "../settings.ts";

/**
 * Tries the pattern on the command's words, joined by single spaces. An argument that contains spaces is just text,
 * such as a commit message, so a match may run into one but not start in it.
 */
function matchesCommand(pattern: string, { program, typed, args }: SimpleCommand): boolean {
  const { source, flags } = compilePattern(pattern);
  const expression = new RegExp(source, `${flags}gs`);
  if (typed !== program && [typed, ...args].join(" ").search(expression) === 0) return true;
  const words = [program, ...args];
  const text = words.join(" ");
  let [start, found] = [0, text.search(expression)];
  for (const word of words) {
    start += word.length + 1;
    if (found < 0) return false;
    if (found >= start) continue;
    if (!/\s/.test(word)) return true;
    expression.lastIndex = start - 1;
    found = expression.exec(text)?.index ?? -1;
    if (found === start - 1) return true;
  }
  return false;
}

/**
 * Many rules forbid a bare tool in favour of its runner, as in "use `uv run pytest`". Such a line under `spares` keeps
 * that runner allowed.
 */
function forbids(pattern: string, command: SimpleCommand, { spares = [] }: GuardSettings = {}): boolean {
  if (!matchesCommand(pattern, command)) return false;
  const spared = spares.flatMap((sample) => simpleCommandsIn(sample)).filter((one) => matchesCommand(pattern, one));
  return !spared.some(({ runners }) => runners.some((runner) => command.runners.includes(runner)));
}

export const forbidCommand: GuardKind<"forbid-command", string> = {
  key: "forbid-command",
  schema: patternsSchema("forbid-command"),
  pattern: "command",
  flag: { argument: "pattern", help: "refuse a coding agent's shell command that matches" },
  judgeCommand: forbids,
  findProblem: (pattern) => backtrackingProblem(pattern) ?? patternDoubt(pattern),
  refuses: (pattern, sample, settings) =>
    simpleCommandsIn(sample).some((command) => forbids(pattern, command, settings)),
  atom: (pattern) => ({
    kind: "must-not",
    text: `Must not run a command that matches \`${pattern}\`; a hook refuses it.`,
  }),
  words: ({ quoted }) => ({
    says: `forbids this command: ${quoted}`,
    advice: "The way is to do without it, or to ask a person to run it.",
  }),
};
