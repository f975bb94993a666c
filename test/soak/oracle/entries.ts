import { firstParentLine, newestShared } from "../graph.ts";
import { keysOf } from "../state.ts";
import { fault } from "./change.ts";

/** Nothing here redacts or waives, so an entry's last rightly landed text is its first. */
export function landedStory(tip, id) {
  return firstParentLine(tip).find(({ state }) => state.entries[id])?.state.entries[id].story;
}

function landedFaults({ target, bases, result, changes }) {
  const sides = [target, ...bases];
  return keysOf(...[...sides, result].map(({ state }) => state.entries)).flatMap((id) => {
    if (!changes((state) => state.entries[id]?.story)) return [];
    const story = result.state.entries[id]?.story;
    if (story === undefined) return fault("entry-removed", id);
    const right = sides.map((side) => landedStory(side, id)).find((one) => one !== undefined);
    return right === undefined || right === story ? [] : fault("entry-edited", id);
  });
}

/** A merge keeps each entry that any side added, though it is still a draft. */
function droppedByMerges({ commits, result }) {
  return commits.flatMap(({ parents, state }) => {
    if (parents.length < 2) return [];
    // Only what the other side has itself removed may go.
    const isKeptBy = (side, other, id) =>
      side.state.entries[id] &&
      (other.state.entries[id] || !newestShared([side], [other]).some((base) => base.state.entries[id]));
    return keysOf(...parents.map((side) => side.state.entries))
      .filter((id) => !state.entries[id] && !result.state.entries[id])
      .filter((id) => isKeptBy(parents[0], parents[1], id) || isKeptBy(parents[1], parents[0], id))
      .map((id) => fault("entry-removed", id));
  });
}

export const entryFaults = (change) => [...landedFaults(change), ...droppedByMerges(change)];

export const lacksRow = (state, id) => state.entries[id]?.isIndexed === false;

/** Away from a terminal, the rows of new entries may wait. */
export function indexFaults({ target, bases, result, isAway }) {
  const isNewlyStale = (id) =>
    lacksRow(result.state, id) && ![target, ...bases].some(({ state }) => lacksRow(state, id));
  const stale = Object.keys(result.state.entries).filter(isNewlyStale);
  const mayWait = isAway && stale.every((id) => !target.state.entries[id]);
  return stale.length > 0 ? [fault("index-stale", "", { severity: mayWait ? "warning" : "error" })] : [];
}
