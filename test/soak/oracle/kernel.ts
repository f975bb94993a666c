import { firstParentLine } from "../graph.ts";
import { INVARIANTS, same } from "../state.ts";
import { fault, isGoverned, stepChange } from "./change.ts";
import { isLoosened } from "./config.ts";
import { openFaultsBy } from "./waivers.ts";

export const kernelMeaning = ({ kernel }) => [
  kernel.major,
  INVARIANTS.map((name) => kernel.sections[name]),
  kernel.sections.preamble,
];

const changesKernel = (step) =>
  step.parents.length > 0 && !same(kernelMeaning(step.state), kernelMeaning(step.parents[0].state));

const openFaults = openFaultsBy(kernelFaults);

/** The newest state on a first-parent line whose kernel arrived with no finding, or with waived ones. */
export function lastRightKernel(side, tip = side) {
  return firstParentLine(side).findLast((step) => {
    if (!isGoverned(step.parents[0])) return true;
    return changesKernel(step) && openFaults(step, tip).every(({ isOptional }) => isOptional);
  }).state;
}

const citedIn = (messages) => [...new Set(messages.flatMap(({ rfcs = [] }) => rfcs))];

const canSpend = (step) => changesKernel(step) || (isGoverned(step.parents[0]) && isLoosened(stepChange(step)));

export function isSpent(target, number) {
  return (
    target.state.rfcs[number]?.status === "implemented" ||
    firstParentLine(target).some((step) => canSpend(step) && citedIn(stepChange(step).messages).includes(number))
  );
}

export const isAccepted = (rfc) => rfc?.status === "accepted" || rfc?.status === "implemented";

function rfcFaults({ target, result, messages }, invariants) {
  const cited = citedIn(messages);
  if (cited.length === 0) return [fault("kernel-no-marker")];
  const { rfcs } = result.state;
  const faults = cited.flatMap((number) => {
    const needs = [
      [!rfcs[number], "kernel-rfc-missing"],
      [isSpent(target, number), "kernel-rfc-spent"],
      [rfcs[number] && !isAccepted(rfcs[number]), "kernel-rfc-not-accepted"],
    ];
    return needs.filter(([fails]) => fails).map(([, code], at) => fault(code, "", { isOptional: at > 0 }));
  });
  const named = cited.flatMap((number) => rfcs[number]?.names ?? []);
  const isBeyond = invariants.some((name) => !named.includes(name));
  // Nobody can say what a missing RFC would have named.
  const isOptional = cited.some((number) => !rfcs[number]);
  return isBeyond ? [...faults, fault("kernel-rfc-scope", "", { isOptional })] : faults;
}

export function isAmended({ target, result, changes, tip }) {
  return changes(kernelMeaning) && !same(kernelMeaning(result.state), kernelMeaning(lastRightKernel(target, tip)));
}

/** A looser config needs an RFC as the kernel does, but names no invariant and raises no version. */
export function kernelFaults(change) {
  const { target, result, changes } = change;
  if (!isAmended(change)) return isLoosened(change) ? rfcFaults(change, []) : [];
  const invariants = INVARIANTS.filter((name) => changes(({ kernel }) => kernel.sections[name]));
  const isRaised = result.state.kernel.major > target.state.kernel.major;
  return [...rfcFaults(change, invariants), ...(isRaised ? [] : [fault("kernel-version")])];
}
