import { newestShared } from "../graph.ts";
import { keysOf, same } from "../state.ts";
import { fault } from "./change.ts";
import { isAccepted } from "./kernel.ts";

/** What a person alone changes, each as a path and a way to read it from a state. */
function bindingParts(states) {
  const rules = keysOf(...states.map((state) => state.rules));
  return [
    [".ledgerline/config.yml", ({ settings }) => settings],
    ...rules.map((name) => [`.agents/rules/${name}.md`, (state) => state.rules[name]]),
  ];
}

/** A part is the first parent's, with the edits of whatever landed work a merge brings. */
function partFaults({ result, landed, elsewhere }, [path, read]) {
  const [parent, ...heads] = result.parents;
  const now = read(result.state);
  let expected = read(parent.state);
  if (same(now, expected)) return [];
  // The oracle knows no lines, so it can't say what git makes of two edits of one file.
  let isOptional = false;
  for (const brought of heads.length > 0 ? newestShared(heads, [...landed, ...elsewhere]) : []) {
    const forks = newestShared([parent], [brought]).map(({ state }) => read(state));
    const [before, after] = [forks[0], read(brought.state)];
    if (forks.some((one) => !same(one, before))) isOptional = true;
    if (same(before, after)) continue;
    if (same(expected, before)) expected = after;
    else if (expected && before && after) isOptional = true;
  }
  return same(now, expected) && !isOptional ? [] : [fault("human-only", path, { isOptional })];
}

/** What is refused only because a coding agent is making the commit. */
export function decisionFaults(change) {
  const { result, target } = change;
  const accepted = Object.keys(result.state.rfcs).filter(
    (number) =>
      isAccepted(result.state.rfcs[number]) && !result.parents.some(({ state }) => isAccepted(state.rfcs[number])),
  );
  const parts = target.state.settings.mayDecide ? [] : bindingParts([result.state, result.parents[0].state]);
  return [
    ...accepted.map((number) => fault("human-only", `rfcs/${number.padStart(4, "0")}-change.md`)),
    ...parts.flatMap((part) => partFaults(change, part)),
  ];
}
