import { between } from "../graph.ts";
import { changeOf } from "./change.ts";
import { inModeOf } from "./config.ts";
import { entryFaults, indexFaults } from "./entries.ts";
import { guardFaults } from "./guards.ts";
import { kernelFaults } from "./kernel.ts";
import { lineFaults } from "./line.ts";
import { packFaults } from "./packs.ts";
import { withRollbackInMind } from "./rollback.ts";

/*
 * `branches` maps each name to its tip, main first. They are the project's. Nothing lands on a contributor's remote or
 * on a fork, so no verdict depends on what those hold.
 */

export const isProtected = (name) => name === "main" || name.startsWith("release/");

const protectedTips = (branches, but) =>
  Object.keys(branches).flatMap((name) => (isProtected(name) && name !== but ? [branches[name]] : []));

export function faultsOf(change) {
  const faults = [entryFaults, kernelFaults, guardFaults, lineFaults].flatMap((check) => check(change));
  return inModeOf(change.target, withRollbackInMind(faults, change));
}

export const gateFaults = (change) => [
  ...faultsOf(change),
  ...inModeOf(change.target, withRollbackInMind([...indexFaults(change), ...packFaults(change)], change)),
];

/** Work on a branch that is not protected, against the protected one that lacks the fewest of its commits. */
function topicChange(branches, result, more) {
  const landed = protectedTips(branches);
  const lacks = (tip) => between([tip], result.parents).length;
  const target = landed.reduce((nearest, tip) => (lacks(tip) < lacks(nearest) ? tip : nearest));
  return changeOf({ target, result, landed, lands: false, ...more });
}

/** A commit that is about to be made on a branch. */
export function commitChange(branches, name, result) {
  if (!isProtected(name)) return topicChange(branches, result, { isHook: true });
  return changeOf({ target: branches[name], result, elsewhere: protectedTips(branches, name), isHook: true });
}

/** A push answers for what has not landed, whether it goes to the project or to a fork that is behind. */
export function pushChange(branches, name, result) {
  return isProtected(name) ? rangeChange(branches, name, result) : topicChange(branches, result);
}

/** Commits that are to land on a protected branch. Another branch that holds them all is not "before" them. */
export function rangeChange(branches, name, result, description) {
  const elsewhere = protectedTips(branches, name).filter((tip) => !tip.ancestors.has(result));
  return changeOf({ target: branches[name], result, elsewhere, description, isAway: description !== undefined });
}
