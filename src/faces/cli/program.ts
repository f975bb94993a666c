import { Command, CommanderError, Help } from "commander";
import { defineAgentCommand } from "../../features/agent-hooks/commands.ts";
import { defineCheckCommands } from "../../features/check/commands.ts";
import { defineContextCommand } from "../../features/context/commands.ts";
import { defineHookCommand } from "../../features/git-hooks/commands.ts";
import { defineImportCommand } from "../../features/import/commands.ts";
import { defineInstallCommands } from "../../features/install/commands.ts";
import { defineRfcCommands } from "../../features/kernel/commands.ts";
import { defineKnowledgeCommands } from "../../features/knowledge/commands.ts";
import { defineLookUpCommands } from "../../features/look-up/commands.ts";
import { definePackCommands } from "../../features/packs/commands.ts";
import { defineProveCommands } from "../../features/prove/commands.ts";
import { definePullRequestCommands } from "../../features/pull-request/commands.ts";
import { defineRecordCommands } from "../../features/record/commands.ts";
import { defineRuleCommands } from "../../features/rules/commands.ts";
import { defineSiteCommand } from "../../features/site/commands.ts";
import { defineSuggestCommand } from "../../features/suggest/commands.ts";
import { defineDispatchCommand } from "../../features/team/commands.ts";
import { EXIT, type ExitCode } from "../../lib/base/errors.ts";
import { withoutSecrets } from "../../lib/base/secrets.ts";
import { VERSION } from "../../lib/base/version.ts";
import { COMMAND_EXIT, commandNamed } from "../../terminal/define.ts";
import { defineFaceCommands } from "./commands.ts";
import { warnOfLargeStart } from "./large-start.ts";

const FEATURES = [
  defineRecordCommands,
  defineRuleCommands,
  defineProveCommands,
  defineSuggestCommand,
  defineImportCommand,
  definePackCommands,
  defineLookUpCommands,
  defineSiteCommand,
  defineContextCommand,
  defineKnowledgeCommands,
  defineRfcCommands,
  defineCheckCommands,
  definePullRequestCommands,
  defineDispatchCommand,
  defineHookCommand,
  defineAgentCommand,
  defineInstallCommands,
  defineFaceCommands,
];

/** The commands that a team uses, which lead the help. */
const EVERYDAY = ["add", "merge", "suggest", "promote", "rule", "why", "search", "verify", "audit", "doctor"];
/** The help leaves these to the reference, since only git, a forge's job or an agent's client calls them. */
const CALLED_BY_PROGRAMS = ["hook", "ci", "comment", "agent", "mcp"];

function moreHelp(program: Command): string {
  const names = program.commands.map((command) => command.name());
  const others = names.filter((name) => ![...EVERYDAY, ...CALLED_BY_PROGRAMS].includes(name)).sort();
  const rows = program.createHelp().boxWrap(others.join(", "), 76).replace(/^/gm, "  ");
  return `\nNew here? "demo" plays the whole loop, and "init" sets a repository up.\n\nMore commands, each with its own --help:\n${rows}\n\nExample:\n  ledgerline add --title "Cache key missed the locale"`;
}

export function buildProgram(): Command {
  const program = new Command("ledgerline")
    .description("Makes a team, and its coding agents, learn from what breaks.")
    .version(VERSION)
    .enablePositionalOptions()
    .helpCommand(true)
    .showHelpAfterError("(Add --help for the options and an example.)")
    .configureOutput({ outputError: (text, write) => write(withoutSecrets(text)) })
    .exitOverride();
  for (const defineCommands of FEATURES) defineCommands(program);
  warnOfLargeStart(program);
  // Commander's suggestions for a mistyped command go by the same list, so it is cut only while the help is written.
  return program
    .addHelpText("after", () => moreHelp(program))
    .configureHelp({
      formatHelp(command, helper) {
        helper.visibleCommands = () => EVERYDAY.map((name) => commandNamed(program, name));
        return Help.prototype.formatHelp.call(helper, command, helper);
      },
    });
}

/** Options that the parser has read so far, so that an error is printed in the requested format. */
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
