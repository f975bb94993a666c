import { between, newestShared } from "../graph.ts";
import { entryPath, keysOf, MANIFEST_PATH, rulePath, same } from "../state.ts";
import { fault } from "./change.ts";
import { inModeOf } from "./config.ts";
import { newRedactions } from "./entries.ts";
import { isAccepted } from "./kernel.ts";

/** What a person alone changes, each as a path and a way to read it from a state. */
function bindingParts(change) {
  const { state: now, parents } = change.result;
  const rules = keysOf(now.rules, parents[0].state.rules);
  const redacted = newRedactions(change).flatMap(([id, { redacts }]) =>
    [id, redacts].filter((one) => now.entries[one] && change.changes(({ entries }) => entries[one]?.story)),
  );
  return [
    [".ledgerline/config.yml", ({ settings }) => settings],
    ...rules.map((name) => [rulePath(name), (state) => state.rules[name]]),
    [MANIFEST_PATH, ({ packs }) => packs.org],
    ...redacted.map((id) => [entryPath(id, now.entries[id]), ({ entries }) => entries[id]?.story]),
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

/** A merge may bring only the waivers that have landed. */
function waiverFaults({ result, landed, elsewhere }) {
  const brought = between([...landed, ...elsewhere], result.parents.slice(1));
  return [result, ...brought].some(({ message }) => message.waives) ? [fault("human-only")] : [];
}

/** What is refused only because a coding agent is making the commit. */
export function decisionFaults(change) {
  const { result, target } = change;
  const accepted = Object.keys(result.state.rfcs).filter(
    (number) =>
      isAccepted(result.state.rfcs[number]) && !result.parents.some(({ state }) => isAccepted(state.rfcs[number])),
  );
  const decided = [...bindingParts(change).flatMap((part) => partFaults(change, part)), ...waiverFaults(change)];
  return inModeOf(target, [
    ...accepted.map((number) => fault("human-only", `rfcs/${number.padStart(4, "0")}-change.md`)),
    ...(target.state.settings.mayDecide ? [] : decided),
  ]);
}
