import { AGENTS_DIR } from "../../core/model/rules/locations.ts";
import type { Rulebook } from "../../core/model/rules/rulebook.ts";
import { ORCHESTRATOR_PATH, type RoleAssignment, readOrchestrator } from "../../core/model/team/orchestrator.ts";
import { chosenTracker, type TeamFiles } from "../../core/model/team/tracker.ts";
import { ok, type ParseResult, type Problem, parseError, valueOr } from "../../lib/base/result.ts";
import { didYouMean } from "../../lib/base/spelling.ts";
import { unique } from "../../lib/base/text.ts";
import type { AgentLauncher } from "./agent.ts";
import { AGENTS } from "./registry.ts";

/** Launchers by agent name, which the orchestrator file calls the runtime. */
const LAUNCHERS = Object.fromEntries(AGENTS.flatMap(({ name, launcher }) => (launcher ? [[name, launcher]] : [])));

/** A role that can be started. `role` is spelt as its contract's file is, and `runtime` is an agent's name. */
export interface TeamMember extends RoleAssignment {
  runtime: string;
  launcher: AgentLauncher;
}

/** The orchestrator file, checked against the contracts, the trackers and the agents that we can start. */
export interface Team {
  /** Each row that has a runtime, by its role in lower case. */
  members: Map<string, ParseResult<TeamMember>>;
  tracker: string | undefined;
  hasTrackerLine: boolean;
  /** Problems with the file as a whole. A row's problem is in `members`. */
  problems: Problem[];
}

export const RUNTIMES: readonly string[] = Object.keys(LAUNCHERS);

const EFFORTS = unique(Object.values(LAUNCHERS).flatMap(({ effort }) => effort?.levels ?? []));

/** Finds the agent for a name as people write it, such as "Claude Code" or "GitHub Copilot CLI". */
function runtimeNamed(typed: string): string | undefined {
  const letters = typed.toLowerCase().replace(/[\s_-]/g, "");
  const bare = letters.replace(/^(?:github|openai|google|anthropic)|cli$/g, "");
  return RUNTIMES.find((name) => [name, `${name}code`, `${name}agent`].includes(bare));
}

function memberOf(row: RoleAssignment, typedRuntime: string, book: Rulebook): ParseResult<TeamMember> {
  const { model, effort, line } = row;
  const isContract = ({ kind, name }: { kind: string; name: string }): boolean =>
    kind === "role" && name.toLowerCase() === row.role;
  const [contract, broken] = [book.documents.find(isContract), book.unreadable.find(isContract)];
  if (broken) return parseError(`its contract can't be read. ${broken.path}:${broken.line}: ${broken.cause}`, line);
  if (!contract)
    return parseError(
      `the role "${row.role}" has no contract. Write ${AGENTS_DIR}/roles/${row.role}.md, or remove the row.${didYouMean(row.role, roleNames(book))}`,
      line,
    );
  const runtime = runtimeNamed(typedRuntime);
  const launcher = LAUNCHERS[runtime ?? ""];
  if (runtime === undefined || !launcher)
    return parseError(
      `"${typedRuntime}" is no runtime. Write one of ${RUNTIMES.join(", ")}.${didYouMean(typedRuntime, RUNTIMES)}`,
      line,
    );
  // The model becomes a command-line argument, so it must not look like a flag.
  if (model !== undefined && !/^\w[\w.:/@+[\]=,-]*$/.test(model))
    return parseError(`"${model}" is no model's ID. Write the one word that ${launcher.program} --model takes.`, line);
  if (effort !== undefined && !EFFORTS.includes(effort))
    return parseError(
      `"${effort}" is no effort. Write one of ${EFFORTS.join(", ")}.${didYouMean(effort, EFFORTS)}`,
      line,
    );
  return ok({ ...row, role: contract.name, runtime, launcher });
}

export function roleNames({ documents, unreadable }: Rulebook): string[] {
  return [...documents, ...unreadable].filter(({ kind }) => kind === "role").map(({ name }) => name);
}

export function teamOf(files: TeamFiles, book: Rulebook): Team {
  const orchestrator = readOrchestrator(files.orchestrator);
  const tracker = chosenTracker(orchestrator, files);
  return {
    members: new Map(
      orchestrator.assignments.flatMap((row) => (row.runtime ? [[row.role, memberOf(row, row.runtime, book)]] : [])),
    ),
    tracker: valueOr(tracker)?.name,
    hasTrackerLine: orchestrator.tracker !== undefined || orchestrator.hasMistypedTracker === true,
    problems: [...orchestrator.problems, ...(tracker.ok ? [] : [tracker.problem])],
  };
}

export function teamProblemText({ cause, line }: Problem): string {
  return `${ORCHESTRATOR_PATH}:${line}: ${cause}`;
}

/** Why the member's client can't be given its effort. */
export function whyEffortIsUnused({ effort, launcher }: TeamMember, isHeadless: boolean): string | undefined {
  if (effort === undefined) return undefined;
  if (!launcher.effort) return `${launcher.program} has no flag for effort`;
  const { levels, isHeadlessOnly } = launcher.effort;
  if (!levels.includes(effort)) return `${launcher.program} takes only ${levels.join(", ")}`;
  return isHeadlessOnly && !isHeadless ? `${launcher.program} takes an effort only without a terminal` : undefined;
}
