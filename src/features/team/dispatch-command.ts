import { ORCHESTRATOR_PATH } from "../../core/model/team/orchestrator.ts";
import { pathForUser } from "../../core/store/user-paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";
import { removalCommand, worktreeAddArguments } from "../../lib/git/worktree/linked.ts";
import { isOnPath, runClient } from "../../lib/system/client.ts";
import { readBodyOption } from "../../terminal/input.ts";
import { openProject } from "../../terminal/open-project.ts";
import { print, printStderr } from "../../terminal/print.ts";
import { planDispatch } from "./dispatch.ts";
import { makeWorktree, planWorktree } from "./worktree.ts";

/** Returns the client's exit code. */
export async function run(
  typedRole: string,
  typed: string | undefined,
  options: { print?: boolean; worktree?: boolean },
): Promise<number> {
  const project = await openProject();
  const task = readBodyOption(typed ?? "").trim() || undefined;
  const hasTerminal = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  const isHeadless = !hasTerminal && task !== undefined;
  const { role, launch, notes } = await planDispatch(project, {
    role: typedRole,
    task,
    isHeadless,
    hasWorktree: options.worktree,
  });
  if (!options.print && !hasTerminal && task === undefined)
    throw usageError(`There is no terminal, so ${role} needs a task. Give it after the role, in quotes.`);
  for (const note of notes) printStderr(note);
  if (options.print) {
    const top = pathForUser(project.repository, ".");
    const variables = Object.entries(launch.variables).map(([name, value]) => `${name}=${shellWord(value)}`);
    const command = [...variables, ...[launch.program, ...launch.args].map(shellWord)].join(" ");
    if (options.worktree) {
      const worktree = await planWorktree(project.repository, role);
      const add = worktreeAddArguments(worktree).map(shellWord).join(" ");
      print(`git ${add} && (cd ${shellWord(worktree.folder)} && ${command})`);
    } else print(top === "." ? command : `(cd ${top} && ${command})`);
    return 0;
  }
  if (!isOnPath(launch.program))
    throw usageError(
      `${launch.program} is not on the PATH. Install it, or give ${role} another runtime in ${ORCHESTRATOR_PATH}.`,
    );
  if (!options.worktree) return runClient(launch);
  const made = await makeWorktree(project.repository, role);
  const { folder, branch } = made.worktree;
  for (const note of made.notes) printStderr(note);
  const status = await runClient({ ...launch, folder, variables: { ...launch.variables, PWD: folder } });
  printStderr(
    `The worktree ${folder} is kept, with the branch ${branch}. Once its work is committed and merged, remove both:\n  ${removalCommand(made.worktree)}`,
  );
  return status;
}
