import { firstParentLine } from "../graph.ts";
import { keysOf, same } from "../state.ts";

/** Where a later step has edited the file too, only a merge of texts could tell, so the answer is yes. */
function mayUndo(step, base, result) {
  const [before, after, now, then] = [step.parents[0], step, base, result].map(({ state }) => state.files);
  return keysOf(before, after, now, then).every((key) => {
    if (same(before[key], after[key])) return same(now[key], then[key]);
    return !same(now[key], after[key]) || same(then[key], before[key]);
  });
}

/** The one rollback of which the oracle is sure: all of the target's newest step is undone, and nothing else is done. */
function undoesTarget(target, base, result) {
  const [before, after] = [target.parents[0]?.state, target.state];
  if (base !== target || !same(result.state, before) || !same(before.kernel, after.kernel)) return false;
  return !Object.entries(after.entries).some(([id, { redacts }]) => redacts && !before.entries[id]);
}

/** A job, a server and an audit only warn of a rollback's lines and guards. The first two also let it take entries. */
export function withRollbackInMind(faults, { target, bases: [base], result, isAway, tip }) {
  if (!(isAway || tip) || !base || same(base.state.files, result.state.files)) return faults;
  if (!firstParentLine(target).some((step) => step.parents[0] && mayUndo(step, base, result))) return faults;
  const isExcused = ({ code }) => /^line-|^rule-violated/.test(code) || (isAway && /^entry-removed|^index-/.test(code));
  const excused = undoesTarget(target, base, result)
    ? { severity: "warning", excuse: "in a rollback" }
    : { severity: "either" };
  return faults.map((one) => (isExcused(one) && one.severity === "error" ? { ...one, ...excused } : one));
}
