import { shallowClone } from "../../../lib/base/errors.ts";
import { unique } from "../../../lib/base/text.ts";
import type { MessageField } from "../../../lib/formats/commit-message.ts";
import type { Commit } from "../../../lib/git/history/commits.ts";
import { amendmentsOf } from "../../checks/amendments.ts";
import type { Change } from "../../checks/change.ts";
import type { PlacedCitation } from "../../checks/kernel-amended.ts";
import { CONFIG_PATH } from "../../model/config/policy.ts";
import type { Policy } from "../../model/config/schema.ts";
import { certainMarkersOf, isAccepted, markersOf } from "../../model/kernel/rfc.ts";
import { loadRfcs } from "../../store/load-rfcs.ts";
import type { RepoReader } from "../../store/repo-reader.ts";
import { type ChangeContext, historyTip, loadChangeContext } from "../change-context.ts";
import { auditedTip, descriptionOf, stepScope } from "../scope.ts";
import { readConfigChange, readKernelChanges } from "./kernel-changes.ts";

function countingFields({ scope, policy }: ChangeContext): MessageField[] {
  const { result, range } = scope;
  const description = descriptionOf(scope);
  if (description && policy.merges.style === "squash") return [...description.fields];
  const pending = result.kind === "pending" ? result.message : undefined;
  return [description, pending, ...range.commits].flatMap((message) => message?.fields ?? []);
}

/** Maps each used RFC's number to the kernel change that cited it, in `tip`'s first-parent history up to `until`. */
export async function spentRfcs(
  reader: RepoReader,
  policy: Policy,
  tip: string,
  until = tip,
): Promise<Map<number, string>> {
  const timeline = await reader.timeline(tip);
  const spent = new Map<number, string>();
  for (const { commit } of await timeline.touches([CONFIG_PATH, ...policy.kernel.files], until)) {
    const step = timeline.stepOf(commit);
    const markers = markersOf(step?.commits.flatMap(({ fields }) => fields) ?? []);
    if (!step || markers.length === 0) continue;
    const amends = await reader.once(`amends ${commit}`, async () => {
      const past = await loadChangeContext(reader, stepScope(timeline, step));
      if (!past) return false;
      const [config, kernel] = await Promise.all([readConfigChange(past), readKernelChanges(past)]);
      return amendmentsOf({ policy: past.policy, config, kernel }).length > 0;
    });
    if (amends) for (const number of markers) spent.set(number, commit);
  }
  return spent;
}

/**
 * Drops an `RFC:` line that only returns with a backport of the commit that used it. A landed message can't be edited,
 * so such a line is ignored if the change cites another RFC.
 */
async function withoutBackports(
  context: ChangeContext,
  markers: number[],
  spent: ReadonlyMap<number, string>,
): Promise<number[]> {
  const { reader, scope } = context;
  const tip = historyTip(context);
  if (tip === undefined || markers.length < 2 || !markers.some((number) => spent.has(number))) return markers;
  const timeline = await reader.timeline(tip);
  const citing = (commits: readonly Commit[], number: number): string[] =>
    commits.filter(({ fields }) => markersOf(fields).includes(number)).map(({ subject }) => subject);
  const others = markers.filter((number) => {
    const originals = citing(timeline.stepOf(spent.get(number) ?? "")?.commits ?? [], number);
    return !citing(scope.range.commits, number).some((subject) => originals.includes(subject));
  });
  return others.length > 0 ? others : markers;
}

/** Under `style: merge`, the button that would land a pull request without this `RFC:` line, if any. */
function buttonsThatLose({ scope, policy }: ChangeContext, number: number): PlacedCitation["lostBy"] {
  const description = descriptionOf(scope);
  if (!description || policy.merges.style !== "merge") return undefined;
  if (!markersOf(description.fields).includes(number)) return "squash";
  return scope.range.commits.some(({ fields }) => markersOf(fields).includes(number)) ? undefined : "rebase";
}

/** Drops citations that may be wrapped prose and name no usable RFC, unless that would leave none. */
function withoutProse(citations: PlacedCitation[], certain: readonly number[]): PlacedCitation[] {
  const kept = citations.filter(
    ({ number, inResult, implementedInTarget, spentBy }) =>
      certain.includes(number) || (inResult.some(isAccepted) && !implementedInTarget && !spentBy),
  );
  return kept.length > 0 ? kept : citations;
}

export async function readCitations(
  context: ChangeContext,
): Promise<Pick<Change, "citations" | "openRfcs" | "nextRfcNumber" | "isMarkerAssumed">> {
  const { reader, scope, policy, trees } = context;
  const markers = unique(markersOf(countingFields(context))).sort((a, b) => a - b);
  if (markers.length > 0 && reader.repository.isShallow)
    throw shallowClone("only the whole history shows whether an RFC is spent");
  const [inResult, inTarget] = await Promise.all([
    loadRfcs(reader.snapshotOf(trees.result), policy),
    loadRfcs(reader.snapshotOf(trees.target), policy),
  ]);
  const spent =
    scope.target === undefined || (markers.length === 0 && !inResult.some(isAccepted))
      ? new Map<number, string>()
      : await spentRfcs(reader, policy, auditedTip(scope) ?? scope.target, scope.target);
  const cite = (number: number): PlacedCitation => ({
    number,
    inResult: inResult.filter((rfc) => rfc.number === number),
    implementedInTarget: inTarget.some((rfc) => rfc.number === number && rfc.status === "implemented"),
    spentBy: spent.get(number),
    lostBy: buttonsThatLose(context, number),
  });
  const nextRfcNumber = Math.max(0, ...[...inResult, ...inTarget].map(({ number }) => number)) + 1;
  const openRfcs = inResult.filter((rfc) => !spent.has(rfc.number) && !cite(rfc.number).implementedInTarget);
  // An `RFC:` line can't be required before there is a message, or in a merge queue, which has no description.
  const isMarkerAssumed = scope.gate === "queue" || (scope.result.kind === "pending" && !scope.result.message);
  return {
    citations: withoutProse(
      (await withoutBackports(context, markers, spent)).map(cite),
      certainMarkersOf(countingFields(context)),
    ),
    openRfcs,
    nextRfcNumber,
    isMarkerAssumed,
  };
}
