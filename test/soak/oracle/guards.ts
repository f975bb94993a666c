import { firstParentLine } from "../graph.ts";
import { keysOf, same } from "../state.ts";
import { fault, isGoverned } from "./change.ts";
import { withRollbackInMind } from "./rollback.ts";
import { openFaultsBy } from "./waivers.ts";

const fileAt = ({ files }, path) => Object.values(files).find((file) => file.path === path);

export function reaches(rule, guard, file) {
  return file !== undefined && (guard.in ?? rule.folders).includes(file.path.split("/")[0]);
}

/** Indentation is no part of what a line says, and an exception is only if it stands on the line itself. */
export const wordsOf = ({ serial, allow }) => `${serial} ${allow && !allow.isAbove ? JSON.stringify(allow) : ""}`;

const linesOf = (file, kind) => file?.lines.filter((line) => line.kind === kind) ?? [];

export const excuses = (allow, name, guard) => guard.exceptions && allow?.rule === name && allow.hasReason;

/** The lines that `others` have no copy of. Each copy is used up. */
function without(lines, others) {
  return lines.filter((line) => {
    const at = others.findIndex((other) => wordsOf(other) === wordsOf(line));
    if (at >= 0) others.splice(at, 1);
    return at < 0;
  });
}

/** Each kind gets the changed files as { before, after }, and gives { path, lines? } for each breach. */
const BREACHES = {
  forbid: (pairs, { guard, inReach, isCarried }) =>
    pairs.flatMap(({ key, before, after }) => {
      const acts = before?.path === after?.path ? { edit: after } : { delete: before, add: after };
      const isBarred = (act) => inReach(acts[act]) || (act === "add" && !before && isCarried(after));
      const plain = guard.acts.flatMap((act) => (isBarred(act) ? { key, act, path: acts[act].path } : []));
      const movesInReach = !acts.edit && inReach(before) && (inReach(after) || isCarried(after));
      return movesInReach && same(guard.acts, ["edit"]) && !same(before.lines, after.lines)
        ? { key, act: "edit", path: after.path, editedFrom: before }
        : plain;
    }),

  "forbid-text": (pairs, { inReach, isCarried }) => {
    const sources = pairs.flatMap(({ before, after }) => (isCarried(after) && before) || []);
    const counts = (file) => inReach(file) || isCarried(file) || sources.includes(file);
    const matches = (file) => (counts(file) ? linesOf(file, "forbid-text") : []);
    const removed = pairs.flatMap(({ before, after }) => without(matches(before), matches(after)));
    return pairs.flatMap(({ key, before, after }) =>
      without(without(matches(after), matches(before)), removed).map((line) => ({
        key,
        path: after.path,
        lines: [line],
      })),
    );
  },

  "forbid-match": (pairs, { name, guard, matches, isCarried }) =>
    pairs.flatMap(({ key, before, after }) => {
      const [was, is] = [before, after].map((file) =>
        isCarried(after) ? linesOf(file, "forbid-match") : matches(file),
      );
      if (is.length <= was.length) return [];
      // Matches are counted, so one that only replaces another needs no exception.
      const [come, gone] = [without(is, [...was]), without(was, [...is])];
      const isPlain = ({ allow }) => !excuses(allow, name, guard);
      const rewritten = come.filter(isPlain).slice(0, gone.filter(isPlain).length);
      return { key, path: after.path, lines: come.filter((line) => !rewritten.includes(line)) };
    }),

  "require-text": (pairs, { matches, inReach, inReachLater }) => {
    // A line may also move to a file that the change extends the rule to. That file's old lines are no gain.
    const linesIn = ({ before, after }) =>
      [before, after].map((file) =>
        !inReach(after) && inReachLater(after) ? linesOf(file, "require-text") : matches(file),
      );
    const newIn = (pair) => without(...linesIn(pair).toReversed());
    // A file gains nothing where its new lines only replace ones that went nowhere.
    const gained = pairs.flatMap((pair) => {
      const replaced = without(without(...linesIn(pair)), pairs.flatMap(newIn));
      return newIn(pair).length > replaced.length ? newIn(pair) : [];
    });
    return pairs.flatMap(({ key, before, after }) => {
      const kept = inReachLater(after) ? linesOf(after, "require-text") : matches(after);
      const lost = without(matches(before), [...kept]);
      const moved = lost.length - without(lost, gained).length;
      return kept.length + moved < matches(before).length
        ? { key, path: ((linesOf(after, "require-text").length < matches(before).length && after) || before).path }
        : [];
    });
  },
};

/** The changed files, each as `side` has it and as the result does. A rename is seen from the base. */
function changedFiles(side, base, { target, result, changes }) {
  const changed = (file) => (file && changes((state) => fileAt(state, file.path)) ? file : undefined);
  return keysOf(base.files, result.state.files).flatMap((key) => {
    const [old, after] = [changed(base.files[key]), changed(result.state.files[key])];
    // Where the target made the same move, the base's lines count as being at the new path.
    const isSharedMove = after && base.files[key] && !old && target.state.files[key]?.path === after.path;
    const moved = isSharedMove ? { ...base.files[key], path: after.path } : undefined;
    if (moved && same(moved.lines, after.lines)) return [];
    const before = (old ?? after) && (fileAt(side, (old ?? after).path) ?? old ?? moved);
    return before || after ? { key, before, after } : [];
  });
}

const isSameGuard = (one, other) => one.kind === other.kind && same(one.acts, other.acts);

/** A guard that a change moves with its files also judges those of the new place. This tells such a file. */
function carriedBy(pairs, name, rule, guard, successors) {
  const guards = successors.flatMap(([laterName, later]) => later.guards.map((one) => ({ laterName, later, one })));
  const equal = guards.filter(({ one }) => isSameGuard(one, guard));
  const rewritten = guards.filter(
    ({ laterName, one }) => laterName === name && !rule.guards.some((old) => isSameGuard(old, one)),
  );
  const isReachedLater = (file) =>
    (equal.length > 0 ? equal : rewritten).some(({ later, one }) => reaches(later, one, file));
  const isAtNewPlace = (file) => isReachedLater(file) && !reaches(rule, guard, file);
  const hasMoved = pairs.some(
    ({ before, after }) =>
      reaches(rule, guard, before) && before.path !== after?.path && (!isReachedLater(before) || isAtNewPlace(after)),
  );
  return (file) => hasMoved && isAtNewPlace(file);
}

function breachesIn(pairs, { target, result, changes }) {
  // A rule that the change leaves alone lands as the target has it, however old the branch's copy is.
  const rulesAfter = keysOf(target.state.rules, result.state.rules).flatMap((name) => {
    const rule = (changes((state) => state.rules[name]) ? result : target).state.rules[name];
    return rule ? [[name, rule]] : [];
  });
  return Object.entries(target.state.rules).flatMap(([name, rule]) =>
    rule.guards.flatMap((guard) => {
      const successors = rulesAfter.filter(([one]) => one === name || !target.state.rules[one]);
      const inReach = (file) => reaches(rule, guard, file);
      const inReachLater = (file) =>
        successors.some(([, later]) =>
          later.guards.some((one) => one.kind === guard.kind && reaches(later, one, file)),
        );
      const matches = (file) => (inReach(file) ? linesOf(file, guard.kind) : []);
      const isCarried = carriedBy(pairs, name, rule, guard, successors);
      return BREACHES[guard.kind](pairs, { name, guard, inReach, inReachLater, isCarried, matches }).map((breach) => ({
        ...breach,
        name,
        guard,
      }));
    }),
  );
}

function isExcused({ name, guard, lines }, { messages }, isAgents) {
  if (lines?.every((line) => excuses(line.allow, name, guard) && !isAgents(line))) return true;
  return (
    guard.kind !== "forbid-text" &&
    messages.some(({ allows = [] }) => allows.some((allow) => excuses(allow, name, guard)))
  );
}

/** What the change does to a file is a breach only if it is one from the target and from each base. */
function breachesOf(change) {
  const { target, bases } = change;
  const views = bases.flatMap((base) =>
    [...new Set([base, target])].map(({ state }) => changedFiles(state, base.state, change)),
  );
  const [first, ...others] = views.map((pairs) => breachesIn(pairs, change));
  const isSame = (one, other) =>
    one.guard === other.guard &&
    (one.guard.kind === "require-text" ? one.key === other.key : one.path === other.path) &&
    (one.guard.kind !== "forbid-text" || same(one.lines, other.lines));
  const isAllowed = ({ name, guard, lines }) => lines?.every(({ allow }) => excuses(allow, name, guard));
  return first.flatMap((breach) => {
    const copies = others.map((some) => some.find((other) => isSame(breach, other)));
    return copies.every(Boolean) ? ([breach, ...copies].find(isAllowed) ?? breach) : [];
  });
}

const openFaults = openFaultsBy((change) => withRollbackInMind(guardFaults(change), change));

/**
 * Undoing a violation is no new one: a file may go back to the newest form in which it landed with no error. Undefined
 * where that depends on a step whose verdict is open, as that of an older rollback is.
 */
function isRestored(path, { target, result, tip = target }) {
  const now = fileAt(result.state, path);
  const [answers, beforeMoves] = [new Set(), []];
  for (const step of firstParentLine(target).toReversed()) {
    const isJudged = isGoverned(step.parents[0]);
    if (isJudged && same(fileAt(step.state, path), fileAt(step.parents[0].state, path))) continue;
    const errors = (isJudged ? openFaults(step, tip) : []).filter(
      ({ severity, breach }) => severity !== "warning" && (breach.path === path || breach.editedFrom?.path === path),
    );
    if (errors.every(({ severity, isOptional }) => severity === "either" || isOptional))
      answers.add(same(fileAt(step.state, path), now) || beforeMoves.some(({ lines }) => same(lines, now?.lines)));
    if (errors.length === 0) break;
    beforeMoves.push(...errors.flatMap(({ breach }) => (breach.path === path && breach.editedFrom) || []));
  }
  return answers.size > 1 ? undefined : answers.has(true);
}

/** `isAgents` says which lines a coding agent wrote, since it may add no exception. */
export function guardFaults(change, isAgents = () => false) {
  return breachesOf(change).flatMap((breach) => {
    const isLetThrough = isExcused(breach, change, isAgents) || isRestored(breach.path, change);
    if (isLetThrough) return [];
    const severity = breach.guard.warns ? "warning" : "error";
    const isOptional = isLetThrough === undefined;
    return fault("rule-violated", `${breach.name} ${breach.path}`, { severity, breach, isOptional });
  });
}
