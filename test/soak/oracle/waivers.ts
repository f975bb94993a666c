import { between } from "../graph.ts";
import { stepChange } from "./change.ts";

/**
 * Whether the tip's history waives a fault of one of its steps. No change can waive a finding of its own. Undefined
 * where only some of the step's commits are named, since the oracle doesn't say which of them is to blame.
 */
export function isWaived({ code, subject }, step, tip) {
  const own = between([step.parents[0]], [step]);
  const named = [...tip.ancestors]
    .filter((commit) => !own.includes(commit))
    .flatMap(({ message }) => message.waives ?? [])
    .flatMap((waiver) => (waiver.code === code ? waiver.commit : []));
  const suspects = code.startsWith("line-") ? own.filter(({ id }) => subject.startsWith(id)) : own;
  const count = suspects.filter((commit) => named.includes(commit)).length;
  return count === 0 ? false : count === suspects.length || undefined;
}

/** Makes a function that gives a check's faults in one step, without those that the tip waives. */
export function openFaultsBy(check) {
  const byTip = new WeakMap();
  return (step, tip) => {
    if (!byTip.has(tip)) byTip.set(tip, new Map());
    const known = byTip.get(tip);
    if (!known.has(step)) {
      const open = check(stepChange(step, { tip })).filter((one) => !isWaived(one, step, tip));
      known.set(step, open);
    }
    return known.get(step);
  };
}
