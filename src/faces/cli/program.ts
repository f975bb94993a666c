import { Command, CommanderError } from "commander";
import { defineJudging } from "../../features/check/commands.ts";
import { defineServing } from "../../features/context/commands.ts";
import { defineSettingUp } from "../../features/install/commands.ts";
import { defineGoverning } from "../../features/kernel/commands.ts";
import { defineLookingUp } from "../../features/look-up/commands.ts";
import { defineRecording } from "../../features/record/commands.ts";
import { defineTeam } from "../../features/team/commands.ts";
import { EXIT, type ExitCode } from "../../lib/base/errors.ts";
import { withoutSecrets } from "../../lib/base/secrets.ts";
import { VERSION } from "../../lib/base/version.ts";
import { COMMAND_EXIT } from "../../terminal/define.ts";
import { defineCompletion } from "./completion-commands.ts";
import { warnOfLargeStart } from "./large-start.ts";

const GROUPS: Record<string, (program: Command) => void> = {
  "Record:": defineRecording,
  "Judge:": defineJudging,
  "Look up:": defineLookingUp,
  "Govern:": defineGoverning,
  "Serve agents:": defineServing,
  "Run the team:": defineTeam,
  "Set up:": defineSettingUp,
};

export function buildProgram(): Command {
  const program = new Command("ledgerline")
    .description("Makes a team, and its coding agents, learn from what breaks.")
    .version(VERSION)
    .enablePositionalOptions()
    .configureOutput({ outputError: (text, write) => write(withoutSecrets(text)) })
    .helpCommand(true)
    .showHelpAfterError("(Add --help for the options and an example.)")
    .addHelpText("after", '\nExample:\n  ledgerline add --title "Cache key missed the locale"')
    .exitOverride();
  for (const [heading, defineGroup] of Object.entries(GROUPS)) defineGroup(program.commandsGroup(heading));
  defineCompletion(program);
  warnOfLargeStart(program);
  return program;
}

/** What the parser has read of this call, for printing an error. */
export interface Invocation {
  format?: string;
}

export async function runProgram(args: readonly string[], call: Invocation): Promise<ExitCode> {
  const program = buildProgram().hook("preAction", (_, command) => {
    call.format = command.opts().format;
  });
  try {
    await program.parseAsync(args, { from: "user" });
    return EXIT.clean;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.code === COMMAND_EXIT) return error.exitCode as ExitCode;
    return error.exitCode === 0 ? EXIT.clean : EXIT.usageError;
  }
}
