import { ORCHESTRATOR_PATH } from "../../../core/model/team/orchestrator.ts";
import { loadRules } from "../../../core/store/rules/load-rules.ts";
import { loadTeamFiles } from "../../../core/store/rules/load-team.ts";
import { workingSnapshot } from "../../../core/store/working-snapshot.ts";
import { teamOf, teamProblemText, whyEffortIsUnused } from "../../../tools/clients/team-members.ts";
import { type DoctorContext, type DoctorResult, failing, fine } from "./doctor-check.ts";

export async function checkTeam({ repository }: DoctorContext): Promise<DoctorResult | undefined> {
  const snapshot = workingSnapshot(repository);
  const files = await loadTeamFiles(snapshot);
  if (!files) return undefined;
  const team = teamOf(files, await loadRules(snapshot, []));
  const rows = [...team.members.values()];
  const problems = [...team.problems, ...rows.flatMap((row) => (row.ok ? [] : [row.problem]))];
  if (problems.length > 0) {
    const causes = problems.slice(0, 5).map(teamProblemText).join(" ");
    // An orchestrator.md that 0.1.0 installed has no Tracker line, and may hold any text.
    if (!team.hasTrackerLine) return fine(`not ready for dispatch. ${causes}`);
    return failing(causes, { advice: `Fix ${ORCHESTRATOR_PATH}.` });
  }
  const members = rows
    .flatMap((row) => (row.ok ? [row.value] : []))
    .map((member) => {
      const unused = whyEffortIsUnused(member, true);
      return `${member.role} on ${member.runtime}${unused ? ` (its effort is unused: ${unused})` : ""}`;
    });
  return fine(`${members.join(", ") || "no role has a runtime yet"}; tracker: ${team.tracker ?? "not set"}`);
}
