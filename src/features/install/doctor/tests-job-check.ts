import { rulesIn } from "../../../core/model/rules/rulebook.ts";
import { loadRules } from "../../../core/store/rules/load-rules.ts";
import { workingSnapshot } from "../../../core/store/working-snapshot.ts";
import { inspectTestsJob } from "../../../tools/forges/tests-job/unrun-guards.ts";
import { type DoctorContext, type DoctorResult, failing, fine } from "./doctor-check.ts";

export async function checkTestsJob({ repository, rerun }: DoctorContext): Promise<DoctorResult | undefined> {
  const snapshot = workingSnapshot(repository);
  const job = await inspectTestsJob(snapshot, rulesIn(await loadRules(snapshot)));
  if (!job) return undefined;
  const { state, path, warning = "" } = job;
  const caveat = "no job runs the kept tests and verify commands";
  switch (state) {
    case "runs":
      return fine(`in ${path}`);
    case "no-ci":
      return fine(warning, caveat);
    case "deleted":
      return fine(`${warning} "adapt --apply --take ${path}" writes it again.`, caveat);
    case "due":
      return failing(warning, rerun("adapt --apply"));
    case "placeholder":
      return failing(warning, {
        advice: `In ${path}, replace the line that fails with what installs your test tools.`,
      });
    case "disabled":
      return failing(warning, { advice: `Repair ${path}, or write it afresh with "adapt --apply --take ${path}".` });
  }
}
