import { ORCHESTRATOR_PATH } from "../../core/model/team/orchestrator.ts";
import { pathForUser } from "../../core/store/user-paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";
import { isOnPath, runClient } from "../../lib/system/client.ts";
import { readBodyOption } from "../../terminal/input.ts";
import { openProject } from "../../terminal/open-project.ts";
import { print, printStderr } from "../../terminal/print.ts";
import { planDispatch } from "./dispatch.ts";

/** Returns the client's exit code. */
export async function run(role: string, typed: string | undefined, options: { print?: boolean }): Promise<number> {
  const project = await openProject();
  const task = readBodyOption(typed ?? "").trim() || undefined;
  const hasTerminal = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  const { launch, notes } = await planDispatch(project, { role, task, isHeadless: !hasTerminal && task !== undefined });
  if (!options.print && !hasTerminal && task === undefined)
    throw usageError(`There is no terminal, so ${role} needs a task. Give it after the role, in quotes.`);
  for (const note of notes) printStderr(note);
  if (options.print) {
    const top = pathForUser(project.repository, ".");
    const variables = Object.entries(launch.variables).map(([name, value]) => `${name}=${shellWord(value)}`);
    const command = [...variables, ...[launch.program, ...launch.args].map(shellWord)].join(" ");
    print(top === "." ? command : `(cd ${top} && ${command})`);
    return 0;
  }
  if (!isOnPath(launch.program))
    throw usageError(
      `${launch.program} is not on the PATH. Install it, or give ${role} another runtime in ${ORCHESTRATOR_PATH}.`,
    );
  return runClient(launch);
}
