import { firstParentLine, newestShared } from "../graph.ts";
import { keysOf } from "../state.ts";
import { fault, isGoverned } from "./change.ts";
import { openFaultsBy } from "./waivers.ts";

const openFaults = openFaultsBy(landedFaults);

/** An entry's newest text on a first-parent line that arrived rightly: as its first, by a redaction, or with a waiver. */
export function landedStory(side, id, tip = side) {
  const storyIn = (commit) => commit?.state.entries[id]?.story;
  const steps = firstParentLine(side).filter((step) => storyIn(step) && storyIn(step) !== storyIn(step.parents[0]));
  const isRight = (step) => isGoverned(step.parents[0]) && !openFaults(step, tip).some(({ subject }) => subject === id);
  return storyIn(steps.findLast((step, at) => at === 0 || isRight(step)));
}

/** The entries that the change adds, and that redact another. One that has landed before allows no further edit. */
export function newRedactions({ target, bases, result }) {
  const hasLanded = (id) => [...firstParentLine(target), ...bases].some(({ state }) => state.entries[id]);
  return Object.entries(result.state.entries).filter(([id, { redacts }]) => redacts && !hasLanded(id));
}

function landedFaults(change) {
  const { target, bases, result, changes, tip } = change;
  const sides = [target, ...bases];
  return keysOf(...[...sides, result].map(({ state }) => state.entries)).flatMap((id) => {
    if (!changes((state) => state.entries[id]?.story)) return [];
    const story = result.state.entries[id]?.story;
    if (story === undefined) return fault("entry-removed", id);
    // Each side added an entry of its own under another file name, so once merged two files have the ID.
    const [taken, isOnNoBase] = [target.state.entries[id], bases.every(({ state }) => !state.entries[id])];
    if (taken && isOnNoBase && taken.slug !== result.state.entries[id].slug) return fault("entry-duplicate-id", id);
    if (newRedactions(change).some(([, { redacts }]) => redacts === id)) return [];
    const right = sides.map((side) => landedStory(side, id, tip)).find((one) => one !== undefined);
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

/** A redaction must name an entry that exists, and a gate refuses one that takes nothing out of it. */
function redactionFaults(change) {
  const { target, result, changes, tip } = change;
  const fileOf = (entry) => entry && [entry.story, entry.layout, entry.slug];
  return newRedactions(change).flatMap(([id, { redacts }]) => {
    const exists = [target, result].some(({ state }) => state.entries[redacts]);
    return exists && (tip || changes(({ entries }) => fileOf(entries[redacts]))) ? [] : fault("entry-invalid", id);
  });
}

/** Each entry that redacts one which the commit lacks. */
export const danglingAt = ({ state: { entries } }) =>
  Object.entries(entries).flatMap(([id, { redacts }]) =>
    redacts && !entries[redacts] ? fault("entry-invalid", id) : [],
  );

export const entryFaults = (change) =>
  [landedFaults, droppedByMerges, redactionFaults].flatMap((check) => check(change));

export const lacksRow = (state, id) => state.entries[id]?.isIndexed === false;

/** Away from a terminal, the rows of new entries may wait. */
export function indexFaults({ target, bases, result, isAway }) {
  const isNewlyStale = (id) =>
    lacksRow(result.state, id) && ![target, ...bases].some(({ state }) => lacksRow(state, id));
  const stale = Object.keys(result.state.entries).filter(isNewlyStale);
  const mayWait = isAway && stale.every((id) => !target.state.entries[id]);
  return stale.length > 0 ? [fault("index-stale", "", { severity: mayWait ? "warning" : "error" })] : [];
}
