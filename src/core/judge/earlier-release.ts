import type { Change } from "../checks/change.ts";
import type { Finding } from "../checks/finding.ts";
import type { ChangeContext } from "./change-context.ts";

/** Excuses nothing: all history is judged by today's checks. To be deleted with its one call, in judge.ts. */
export async function excuseEarlierRelease(_: ChangeContext, __: Change, findings: Finding[]): Promise<Finding[]> {
  return findings;
}
