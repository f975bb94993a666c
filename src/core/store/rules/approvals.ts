import { join } from "node:path";
import * as z from "zod/mini";
import { fingerprint } from "../../../lib/base/text.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { listFiles, readText } from "../../../lib/system/read.ts";
import { writeFile } from "../../../lib/system/write.ts";

/*
 * What a person's `approve` wrote in this clone, so that a coding agent may commit it. An approval names the committed
 * text that it replaces, so an old one can't bring back what a person has since made stricter.
 */

const schema = z.object({ path: z.string(), before: z.optional(z.string()), after: z.string() });

export type Approval = z.infer<typeof schema>;

function folderFor({ sharedDir }: Repository, path: string): string {
  return join(sharedDir, "approved", fingerprint(path));
}

export function saveApproval(repository: Repository, approval: Approval): void {
  const text = JSON.stringify(approval);
  writeFile(join(folderFor(repository, approval.path), `${fingerprint(text)}.json`), text);
}

/** The approvals recorded for a path. Damaged records are skipped. */
export function loadApprovals(repository: Repository, path: string): Approval[] {
  const folder = folderFor(repository, path);
  return listFiles(folder).flatMap((name) => {
    try {
      const approval = schema.parse(JSON.parse(readText(join(folder, name)) ?? ""));
      return approval.path === path ? [approval] : [];
    } catch {
      return [];
    }
  });
}
