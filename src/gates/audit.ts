import { excused, type Finding } from "../checks/finding.ts";
import type { Policy } from "../config/policy.ts";
import { countByStatus, type Status, withStatus } from "../ledger/status.ts";
import { shallowClone } from "../text/failure.ts";
import { type Setting, settingOf } from "./builder/setting.ts";
import { wholeLedger } from "./catalog.ts";
import { consistencyFindings } from "./consistency.ts";
import { judge } from "./judge.ts";
import { sortSteps } from "./quiet-steps.ts";
import type { Sources } from "./sources.ts";
import type { Step, Timeline } from "./timeline.ts";
import { isUndone } from "./undone.ts";

export interface AuditSummary {
  commits: number;
  /** Those that owe a line: every merge since the adoption. */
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

async function governedSteps(sources: Sources, timeline: Timeline): Promise<Step[]> {
  const { steps } = timeline;
  if (await sources.policies.inTree(steps[0]?.commit.tree)) return steps;
  // Once a step is governed, so is each later one.
  let [low, high] = [0, steps.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (await timeline.isGoverned(steps[middle]?.commit.id ?? "")) high = middle;
    else low = middle + 1;
  }
  return steps.slice(low);
}

async function entriesByStatus({ sources, ledgers }: Setting): Promise<Record<Status, number>> {
  const { entries } = (await wholeLedger(sources, ledgers.result)).catalog;
  return countByStatus(withStatus(entries));
}

function isTwin(a: Finding, b: Finding): boolean {
  return a.code === b.code && (a.id ?? a.path) === (b.id ?? b.path);
}

/** Each first-parent step of a branch, then its tip's consistency. Undefined when it never had a config. */
export async function audit(
  sources: Sources,
  tip: string,
  onProgress: (done: number, all: number) => void,
): Promise<Audit | undefined> {
  if (sources.repository.isShallow) throw shallowClone("an audit needs the whole history");
  const span = { commits: [], bases: [tip], isCut: false };
  const now = await settingOf(sources, {
    target: tip,
    result: { kind: "commit", id: tip },
    span,
    landed: [tip],
    lands: true,
    pastOf: tip,
  });
  if (!now) return undefined;
  // Git lists the history while the entries are read.
  const [timeline, standing] = await Promise.all([sources.timeline(tip), consistencyFindings(now)]);
  const governed = await governedSteps(sources, timeline);
  const { doubtful: steps, lines } = await sortSteps(now, timeline, governed, (done) =>
    onProgress(done, governed.length),
  );
  const past: Finding[] = [];
  let [merges, saidNone] = [lines.length, lines.filter((kind) => kind === "none").length];
  for (let at = 0; at < steps.length; at += STEPS_AT_ONCE) {
    onProgress(at, steps.length);
    const verdicts = await Promise.all(
      steps.slice(at, at + STEPS_AT_ONCE).map((step) => judge(sources, timeline.scopeOf(step))),
    );
    past.push(...verdicts.flatMap((verdict) => verdict?.findings ?? []));
    const landings = verdicts.flatMap((verdict) => verdict?.change.messages ?? []).filter(({ owesLine }) => owesLine);
    merges += landings.length;
    saidNone += landings.filter(({ line }) => line?.kind === "none").length;
  }
  const findings: Finding[] = [];
  for (const finding of past) {
    const undone =
      finding.excuse === undefined &&
      (await isUndone(
        now,
        timeline,
        finding,
        standing.some((one) => isTwin(one, finding)),
      ));
    findings.push(undone ? excused(finding, "since undone") : finding);
  }
  findings.push(...standing.filter((one) => !past.some((finding) => isTwin(one, finding))));
  return {
    policy: now.policy,
    findings,
    summary: { commits: timeline.commits.length, merges, saidNone, entries: await entriesByStatus(now) },
  };
}
