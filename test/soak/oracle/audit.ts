import { firstParentLine } from "../graph.ts";
import { same } from "../state.ts";
import { fault, isGoverned, stepChange } from "./change.ts";
import { inModeOf, isLoosened, loosenings } from "./config.ts";
import { danglingAt, lacksRow, landedStory } from "./entries.ts";
import { faultsOf } from "./gates.ts";
import { reaches } from "./guards.ts";
import { isAmended, kernelMeaning, lastRightKernel } from "./kernel.ts";
import { packFaultsAt } from "./packs.ts";
import { isWaived } from "./waivers.ts";

/** Undefined where the file has changed since in another way, and the contract doesn't say which it is. */
function isBreachUndone({ key, name, guard, lines, path }, step, tip) {
  const rule = step.parents[0].state.rules[name];
  if (guard.kind === "forbid-text") {
    const holders = Object.values(tip.state.files).filter((file) =>
      file.lines.some(({ serial }) => serial === lines[0].serial),
    );
    return (
      holders.length === 0 ||
      (holders.every((file) => file.path === path || reaches(rule, guard, file)) ? false : undefined)
    );
  }
  const [before, after, now] = [step.parents[0], step, tip].map(({ state }) => state.files[key]);
  if (same(now, before)) return true;
  // A later rule may have come to reach a file that moved away.
  const mayBeReached = guard.kind === "require-text" && !same(tip.state.rules, step.state.rules);
  return same(now, after) && !mayBeReached ? false : undefined;
}

function isUndone({ code, subject, breach }, step, later, tip) {
  if (code === "entry-removed") return subject in tip.state.entries;
  if (code === "entry-edited") return tip.state.entries[subject]?.story === landedStory(tip, subject);
  if (code === "rule-violated") return isBreachUndone(breach, step, tip);
  if (code === "entry-invalid") return !danglingAt(tip).some((one) => one.subject === subject);
  if (!code.startsWith("kernel-")) return false;
  const change = stepChange(step, { tip });
  const right = kernelMeaning(lastRightKernel(change.target, tip));
  return (
    (!isAmended(change) || later.some(({ state }) => same(kernelMeaning(state), right))) &&
    (!isLoosened(change) || later.some(({ state }) => loosenings(change.target.state, state).length === 0))
  );
}

/** The faults of each first-parent step, with that `step`, and then those of the tip. */
export function auditFaults(tip) {
  const steps = firstParentLine(tip).filter(({ parents }) => isGoverned(parents[0]));
  const past = steps.flatMap((step, at) =>
    faultsOf(stepChange(step, { tip })).map((one) => {
      if (one.severity === "warning") return { ...one, step };
      const waived = isWaived(one, step, tip);
      if (waived) return { ...one, step, severity: "warning", excuse: "waived" };
      const undone = isUndone(one, step, steps.slice(at + 1), tip);
      return {
        ...one,
        step,
        severity: undone ? "warning" : [undone, waived].includes(undefined) ? "either" : one.severity,
      };
    }),
  );
  const isStale = Object.keys(tip.state.entries).some((id) => lacksRow(tip.state, id));
  const isNew = ({ code, subject }) => !past.some((one) => one.code === code && one.subject === subject);
  const standing = [...(isStale ? [fault("index-stale")] : []), ...packFaultsAt(tip), ...danglingAt(tip).filter(isNew)];
  return [...past, ...inModeOf(tip, standing)];
}

/** A gate that lets several steps land warns of each error that an audit will then find in them. */
export function auditWarnings({ target, result, description }, faults) {
  if (description || faults.some(({ severity }) => severity !== "warning") || !result.ancestors.has(target)) return [];
  return auditFaults(result)
    .filter(({ step, severity }) => step && !target.ancestors.has(step) && severity === "error")
    .map(({ code, subject, isOptional }) => fault(code, subject, { severity: "warning", isOptional }));
}
