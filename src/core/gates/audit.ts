import { shallowClone } from "../../lib/base/errors.ts";
import { matchSecrets } from "../../lib/base/secrets.ts";
import { excused, type Finding, isError, isSameFault } from "../checks/finding.ts";
import { projectsOfAudit } from "../judge/change/rule-facts.ts";
import { type ChangeContext, loadChangeContext } from "../judge/change-context.ts";
import { judge } from "../judge/judge.ts";
import { partitionCommits } from "../judge/prefilter.ts";
import { type Committed, stepScope } from "../judge/scope.ts";
import { judgeTip } from "../judge/tip.ts";
import { isUndone } from "../judge/undone.ts";
import type { Policy } from "../model/config/schema.ts";
import type { LedgerLine } from "../model/ledger/line.ts";
import { countByStatus, type Status, withStatus } from "../model/ledger/status.ts";
import type { HistoryStep, Timeline } from "../store/ledger/timeline.ts";
import { oldHistoryOf } from "../store/old-history.ts";
import type { RepoReader } from "../store/repo-reader.ts";

export interface AuditSummary {
  commits: number;
  /** The commits that need a `Ledger:` line: every merge since the adoption. */
  merges: number;
  saidNone: number;
  entries: Record<Status, number>;
}

export interface Audit {
  policy: Policy;
  findings: Finding[];
  summary: AuditSummary;
}

/** Steps that are judged together share their round trips to git. */
const STEPS_AT_ONCE = 64;

/** The context for judging a branch's tip. Undefined if the branch never had a config. */
export function loadTipContext(reader: RepoReader, tip: string): Promise<ChangeContext | undefined> {
  const range = { commits: [], bases: [tip], hitsShallowBoundary: false };
  const revisions: Committed = { target: tip, result: { kind: "commit", id: tip }, range, landed: [tip], lands: true };
  return loadChangeContext(reader, { ...revisions, gate: "history", branchTip: tip });
}

/** Judges past steps. A finding that was since undone becomes a warning; `standing` are the tip's findings. */
export async function auditSteps(
  now: ChangeContext,
  timeline: Timeline,
  steps: readonly HistoryStep[],
  standing: readonly Finding[],
  onProgress?: (done: number, all: number) => void,
): Promise<{ findings: Finding[]; lines: (LedgerLine["kind"] | undefined)[] }> {
  const findings: Finding[] = [];
  const lines: (LedgerLine["kind"] | undefined)[] = [];
  for (let at = 0; at < steps.length; at += STEPS_AT_ONCE) {
    onProgress?.(at, steps.length);
    const verdicts = await Promise.all(
      steps.slice(at, at + STEPS_AT_ONCE).map((step) => judge(now.reader, stepScope(timeline, step))),
    );
    for (const finding of verdicts.flatMap((verdict) => verdict?.findings ?? [])) {
      const stillStands = standing.some((one) => isSameFault(one, finding));
      const undone = finding.excuse === undefined && (await isUndone(now, timeline, finding, stillStands));
      findings.push(undone ? excused(finding, "since undone") : finding);
    }
    const messages = verdicts.flatMap((verdict) => verdict?.change.messages ?? []);
    lines.push(...messages.filter(({ owesLine }) => owesLine).map(({ line }) => line?.kind));
  }
  return { findings, lines };
}

/** Sets `tipHolds` on a past error that needs a repair rather than a waiver. `standing` are the tip's findings. */
async function withWhatTipHolds(now: ChangeContext, finding: Finding, standing: readonly Finding[]): Promise<Finding> {
  if (!isError(finding)) return finding;
  if (standing.some((one) => isError(one) && isSameFault(one, finding))) return { ...finding, tipHolds: "fault" };
  if (finding.code !== "rule-violated") return finding;
  const text = await now.reader.repository.trees.text(now.trees.result, finding.path ?? "");
  // If the file has been renamed, look for the secret in the line that the guard refused.
  const holdsSecret = matchSecrets(text ?? finding.quoted ?? "").some(({ isExcused }) => !isExcused);
  return holdsSecret ? { ...finding, tipHolds: "secret" } : finding;
}

/** Judges each first-parent step of a branch, then its tip. Undefined if the branch never had a config. */
export async function audit(
  reader: RepoReader,
  tip: string,
  onProgress: (done: number, all: number) => void,
): Promise<Audit | undefined> {
  if (reader.repository.isShallow) throw shallowClone("an audit needs the whole history");
  const now = await loadTipContext(reader, tip);
  if (!now) return undefined;
  // Git lists the history while the entries are read.
  const [timeline, standing] = await Promise.all([reader.timeline(tip), judgeTip(now), projectsOfAudit(now, tip)]);
  const { steps, start } = timeline;
  const partition = await partitionCommits(now, timeline, steps, (done) => onProgress(done, steps.length));
  const past = await auditSteps(now, timeline, partition.toJudge, standing, onProgress);
  const lines = [...partition.lines, ...past.lines];
  return {
    policy: now.policy,
    findings: [
      ...(await Promise.all(past.findings.map((finding) => withWhatTipHolds(now, finding, standing)))),
      ...standing.filter((one) => !past.findings.some((finding) => isSameFault(one, finding))),
    ],
    summary: {
      commits:
        timeline.commits.length + (start === undefined ? 0 : await oldHistoryOf(reader.repository).count([start], [])),
      merges: lines.length,
      saidNone: lines.filter((kind) => kind === "none").length,
      entries: countByStatus(withStatus((await reader.entriesIn(now.ledgers.result)).entries)),
    },
  };
}
