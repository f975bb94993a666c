import { type Command, CommanderError, InvalidArgumentError, Option } from "commander";
import type { Format } from "./print.ts";

/** Adds a command whose help ends with an example. */
export function define(parent: Command, usage: string, summary: string, example: string): Command {
  return parent.command(usage).description(summary).addHelpText("after", `\nExample:\n  ledgerline ${example}`);
}

export function commandNamed(parent: Command, name: string): Command {
  const command = parent.commands.find((one) => one.name() === name);
  if (!command) throw new Error(`No feature defines the command ${name}.`);
  return command;
}

/** The choices of each `many` option, for completion. Commander's `choices()` would repeat them in the help. */
export const CHOICES_OF_MANY = new WeakMap<Option, readonly string[] | undefined>();

/** An option that may be given several times. */
export function many(flags: string, description: string, choices?: readonly string[]): Option {
  const option = new Option(flags, description).argParser((value: string, earlier: string[] = []) => {
    if (!choices) return [...earlier, value];
    const items = value
      .toLowerCase()
      .split(",")
      .map((item) => item.trim());
    if (items.some((item) => !choices.includes(item)))
      throw new InvalidArgumentError(`The choices are ${choices.join(", ")}.`);
    return [...earlier, ...items];
  });
  CHOICES_OF_MANY.set(option, choices);
  return option;
}

export function format(...more: Format[]): Option {
  return new Option("--format <format>", "how to print").choices(["text", "json", ...more]).default("text");
}

export const COMMAND_EXIT = "ledgerline.exit";

/** Loads a command's file only when it runs. Commander ignores an action's result, so the exit code is thrown. */
export function lazily<A extends unknown[]>(
  load: () => Promise<(...args: A) => Promise<unknown>>,
): (...args: A) => Promise<void> {
  return async (...args) => {
    const exitCode = await (await load())(...args);
    if (typeof exitCode === "number") throw new CommanderError(exitCode, COMMAND_EXIT, "");
  };
}
