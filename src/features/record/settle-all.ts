import type { OwnCommit } from "../../core/apply/own-commit.ts";
import type { Finding } from "../../core/checks/finding.ts";
import { waivedInBulk, waiverKey } from "../../core/checks/wording/bulk-waiver.ts";
import { wordFindings } from "../../core/checks/wording/word-findings.ts";
import { auditBranch, type Judgement } from "../../core/gates/check-and-audit.ts";
import { waiverText } from "../../core/model/ledger/own-messages.ts";
import type { Project } from "../../core/store/project.ts";
import { counted, unique } from "../../lib/base/text.ts";
import {
  isPublished,
  requireKnownCode,
  requireNoMerge,
  requireReason,
  type SettleInput,
  settlingMessage,
} from "./settle.ts";

interface BulkWaiver {
  audit: Judgement;
  waived: Finding[];
  /** Commits whose findings stay open, because they are not pushed yet. */
  unpublished: string[];
  /** Undefined where nothing is waived. */
  commit: OwnCommit | undefined;
}

/** Audits HEAD, and plans the one empty commit that waives what may be waived in bulk. */
export async function planBulkWaiver(
  project: Project,
  { waive, why, message }: Partial<SettleInput>,
): Promise<BulkWaiver> {
  if (waive !== undefined) requireKnownCode(waive);
  const reason = requireReason(why);
  requireNoMerge(project);
  const audit = await auditBranch(project.repository, undefined);
  const wanted = waivedInBulk(wordFindings(audit.findings, audit.fixes), waive).map(({ finding }) => finding);
  const unpublished: string[] = [];
  for (const commit of unique(wanted.flatMap((finding) => finding.commit ?? [])))
    if (!(await isPublished(project, commit))) unpublished.push(commit);
  const waived = wanted.filter(({ commit = "" }) => !unpublished.includes(commit));
  if (waived.length === 0) return { audit, waived, unpublished, commit: undefined };
  const waivers = new Map(waived.map((one) => [waiverKey(one), { commit: one.commit ?? "", code: one.code }]));
  const action = `waive ${counted(waived.length, "past finding")}`;
  const whole = settlingMessage(action, waiverText([...waivers.values()], reason), message);
  return { audit, waived, unpublished, commit: { message: whole, only: [] } };
}
