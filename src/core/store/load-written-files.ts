import type { Policy } from "../model/config/schema.ts";
import { isWrittenFile } from "../model/written-files.ts";
import { listRuleFiles } from "./rules/load-rules.ts";
import { listFolders, readFiles, type Snapshot } from "./snapshot.ts";

/** The text of each entry, RFC and document for agents, by path. Secrets are not hidden. */
export async function loadWrittenFiles(snapshot: Snapshot, policy: Policy): Promise<Map<string, string>> {
  const files = [
    ...(await listFolders(snapshot, [policy.ledger.dir, policy.kernel.rfcs])),
    ...(await listRuleFiles(snapshot)),
  ];
  const texts = await readFiles(files.filter(({ path }) => isWrittenFile(policy, path)));
  return new Map([...texts].flatMap(([path, text]) => (text === undefined ? [] : [[path, text]])));
}
