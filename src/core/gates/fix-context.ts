import type { Repository } from "../../lib/git/repository.ts";
import type { FixContext, FixTarget } from "../checks/wording/wording.ts";
import type { Policy } from "../model/config/schema.ts";
import { INDEX_NAME } from "../model/ledger/ledger-index.ts";
import { pathForUser, toolFor } from "../store/user-paths.ts";
/** What the wording of a fix needs to know: how this user runs Ledgerline, and types a path. */
export function fixContext(repository: Repository, policy: Policy, fixTarget: FixTarget): FixContext {
  const path = (inRepository: string): string => pathForUser(repository, inRepository);
  return { tool: toolFor(repository), path, indexPath: `${policy.ledger.dir}/${INDEX_NAME}`, fixTarget };
}
