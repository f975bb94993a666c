import { ORCHESTRATOR_PATH } from "../../core/model/team/orchestrator.ts";
import type { Project } from "../../core/store/project.ts";
import { readApplied } from "../../core/store/release/applied.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import { loadTeamFiles } from "../../core/store/rules/load-team.ts";
import { toolFor } from "../../core/store/user-paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { didYouMean } from "../../lib/base/spelling.ts";
import type { ClientLaunch } from "../../lib/system/client.ts";
import {
  RUNTIMES,
  roleNames,
  type TeamMember,
  teamOf,
  teamProblemText,
  whyEffortIsUnused,
} from "../../tools/clients/team-members.ts";
import { worktreesFolder } from "./worktree.ts";

export interface DispatchInput {
  role: string;
  task?: string;
  /** True without a terminal: the client does the task and exits. */
  isHeadless: boolean;
  hasWorktree?: boolean;
}

function launchArguments(member: TeamMember, { task, isHeadless }: Omit<DispatchInput, "role">): string[] {
  const { launcher, model, effort } = member;
  const givesEffort = effort !== undefined && !whyEffortIsUnused(member, isHeadless);
  // A client would read "--yolo" as its flag, and "update" as its subcommand, even after "--".
  const prompt = task?.replace(/^(?=-|[\w-]+$)/, "Task: ");
  return [
    ...((isHeadless && launcher.headlessCommand) || []),
    ...(model === undefined ? [] : ["--model", model]),
    ...((givesEffort && launcher.effort?.args(effort)) || []),
    ...(prompt === undefined ? [] : (isHeadless ? launcher.headlessTask : launcher.interactiveTask)(prompt)),
  ];
}

async function loadMember({ reader, repository }: Project, typed: string): Promise<TeamMember> {
  const [book, files] = await Promise.all([loadRules(reader.workingTree, []), loadTeamFiles(reader.workingTree)]);
  if (!files)
    throw usageError(
      `There is no file ${ORCHESTRATOR_PATH}, which says what runs each role.`,
      `${toolFor(repository)} adapt --apply --with team`,
    );
  const { members, problems } = teamOf(files, book);
  if (problems[0]) throw usageError(teamProblemText(problems[0]));
  const [role, roles] = [typed.toLowerCase(), roleNames(book)];
  const member = members.get(role);
  if (member?.ok) return member.value;
  if (member) throw usageError(teamProblemText(member.problem));
  if (!roles.some((name) => name.toLowerCase() === role))
    throw usageError(
      `There is no role "${typed}". These are: ${roles.join(", ") || "none"}.${didYouMean(typed, roles)}`,
    );
  for (const [name, row] of members) {
    const isMistyped = !roles.some((known) => known.toLowerCase() === name) && didYouMean(name, [role]) !== "";
    if (isMistyped && !row.ok) throw usageError(teamProblemText(row.problem));
  }
  throw usageError(
    `${ORCHESTRATOR_PATH} gives ${role} no runtime. In its row, write one of ${RUNTIMES.join(", ")}, as in: | ${role} | ${RUNTIMES[0]} | | |`,
  );
}

/** The command that starts a role's client, and warnings to print first. */
export async function planDispatch(
  project: Project,
  input: DispatchInput,
): Promise<{ role: string; launch: ClientLaunch; notes: string[] }> {
  const { repository } = project;
  const member = await loadMember(project, input.role);
  const { role, runtime, effort, launcher } = member;
  const notes: string[] = [];
  const unused = whyEffortIsUnused(member, input.isHeadless);
  if (unused) notes.push(`The effort "${effort}" is not passed on: ${unused}.`);
  const wired = readApplied(repository.root)?.agents ?? [];
  if (!wired.includes(runtime))
    notes.push(
      `${runtime} is not wired in this project, so no hook gives it the contract. Wire it: ${toolFor(repository)} adapt --apply --agents ${[...wired, runtime].join()}`,
    );
  if (input.hasWorktree && launcher.trustsByFolder)
    notes.push(
      `${runtime} trusts by folder. If it refuses the worktree, start it once in ${worktreesFolder(repository)} and trust that.`,
    );
  const launch = {
    program: launcher.program,
    args: launchArguments(member, input),
    variables: { LEDGERLINE_ROLE: role },
    // Started in a subfolder, Claude Code runs none of the project's hooks.
    folder: repository.root,
    isHeadless: input.isHeadless,
  };
  return { role, launch, notes };
}
