import { commitOf } from "../graph.ts";
import { keysOf, same } from "../state.ts";
import { entryFaults } from "./entries.ts";
import { commitChange } from "./gates.ts";
import { excuses, guardFaults, reaches, wordsOf } from "./guards.ts";
import { isAccepted, isSpent, kernelFaults } from "./kernel.ts";

/** The objection to an edit on which the oracle accepts either verdict. */
export const OPEN = "perhaps a guard";

/** Why a coding agent may not turn a clean checkout into `state`, by an edit of one file. Undefined where it may. */
export function agentObjection(branches, name, state) {
  const head = branches[name];
  const edited = (group) =>
    keysOf(head.state[group], state[group]).find((key) => !same(head.state[group][key], state[group][key]));
  const changeTo = (next, message) => commitChange(branches, name, commitOf(next, [head], message));
  const change = changeTo(state);

  if (edited("rules")) return "a rule";
  const rfc = edited("rfcs");
  if (rfc) return isAccepted(state.rfcs[rfc]) && !isAccepted(head.state.rfcs[rfc]) ? "accepting an RFC" : undefined;
  const id = edited("entries");
  if (id) return entryFaults(change).some(({ subject }) => subject === id) ? "a landed entry" : undefined;

  const key = edited("files");
  if (key === undefined) {
    // There is no message yet, and a later edit can still raise MAJOR.
    const rfcs = Object.keys(state.rfcs)
      .map(Number)
      .filter((one) => isAccepted(state.rfcs[one]) && !isSpent(change.target, one));
    const faults = kernelFaults({ ...change, messages: [{ rfcs }] });
    return faults.some(({ code }) => code !== "kernel-version") ? "the kernel" : undefined;
  }

  const old = head.state.files[key]?.lines.map(wordsOf) ?? [];
  const isAgents = (line) => !old.includes(wordsOf(line));
  const addsException = ({ name: rule, guard, lines = [] }) =>
    guard.exceptions && lines.some((line) => line.allow?.rule === rule && isAgents(line));
  const { path } = state.files[key] ?? head.state.files[key];
  // A line that was refused already must not stop work on the rest of the file. One that a restore brought back does.
  const earlier = guardFaults(changeTo(head.state));
  const wasRefused = ({ guard, lines }) =>
    lines && !lines.some(isAgents) && earlier.some(({ breach }) => breach.guard === guard && breach.path === path);
  const stops = ({ severity, breach }) =>
    breach.path === path && (severity === "error" || addsException(breach)) && !wasRefused(breach);
  // A deleted file that the branch had renamed is known by its old path.
  const losses = (faults) =>
    faults.flatMap(({ severity, isOptional, subject, breach }) =>
      severity === "error" && !isOptional && !Object.values(state.files).some((file) => file.path === breach.path)
        ? subject
        : [],
    );
  const count = (subjects, subject) => subjects.filter((one) => one === subject).length;
  if (!(key in state.files)) {
    const [before, after] = [losses(earlier), losses(guardFaults(change))];
    if (after.some((subject) => count(after, subject) > count(before, subject))) return "a guard";
  }
  // Nor must required text that the branch had lost before this edit.
  const now = state.files[key]?.lines.map(wordsOf) ?? [];
  const wasLostBefore = ({ breach }) =>
    breach.guard.kind === "require-text" && key in state.files && old.every((words) => now.includes(words));
  const stopping = guardFaults(change, isAgents).filter((fault) => stops(fault) && !wasLostBefore(fault));
  // The target's newer match may hide the agent's from the count, though the new exception may still be refused.
  const file = state.files[key];
  const marksMatch = Object.entries(change.target.state.rules).some(([name, rule]) =>
    rule.guards.some(
      (guard) =>
        guard.kind === "forbid-match" &&
        reaches(rule, guard, file) &&
        file.lines.some((line) => line.kind === guard.kind && isAgents(line) && excuses(line.allow, name, guard)),
    ),
  );
  if (stopping.length === 0) return marksMatch ? OPEN : undefined;
  return stopping.every(({ isOptional }) => isOptional) ? OPEN : "a guard";
}
