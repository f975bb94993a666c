import type { FileChange } from "../../guards/guard-kind.ts";
import { type Guard, kindOfGuard } from "../../guards/registry.ts";
import type { AgentDocument } from "./document.ts";

/*
 * A change is judged by the landed rules, which name the old location of any folder that it moves. So a guard follows
 * its files: it also judges those that the changed rule covers at the new location.
 */

type Reach = (rule: AgentDocument, guard: Guard) => FileChange[];

function isSameGuard(a: Guard, b: Guard): boolean {
  return a.kind === b.kind && String(a.value) === String(b.value);
}

/**
 * The landed guard, placed at the paths of each later guard that replaces it: an equal one, or else a rewritten one.
 */
function relocationsOf(rule: AgentDocument, guard: Guard, successors: readonly AgentDocument[]): AgentDocument[] {
  const among = (isHeir: (later: AgentDocument, one: Guard) => boolean): AgentDocument[] =>
    successors.flatMap((later) =>
      later.guards
        .filter((one) => isHeir(later, one))
        .map((one) => ({ ...later, path: rule.path, name: rule.name, guards: [{ ...guard, in: one.in }] })),
    );
  const equal = among((_, one) => isSameGuard(one, guard));
  const isRewritten = ({ name }: AgentDocument, one: Guard): boolean =>
    name === rule.name && kindOfGuard(one).judge !== undefined && !rule.guards.some((old) => isSameGuard(old, one));
  return equal.length > 0 ? equal : among(isRewritten);
}

/**
 * The changed files that a guard covers only at its new location, each with a rule that holds the guard there. A rule
 * whose paths are only widened has not moved. Set `isKnownToMove` to judge one commit of a change that moves it.
 */
export function findCarriedFiles(
  { rule, guard }: { rule: AgentDocument; guard: Guard },
  listSuccessors: () => AgentDocument[],
  reachedBy: Reach,
  isKnownToMove: boolean,
): Map<FileChange, AgentDocument> {
  const reached = new Set(reachedBy(rule, guard));
  const deleted = [...reached].filter(({ act }) => act === "delete");
  if (!kindOfGuard(guard).goesWithFiles || (deleted.length === 0 && !isKnownToMove)) return new Map();
  const reachedLater = new Map(
    relocationsOf(rule, guard, listSuccessors()).flatMap((there) =>
      there.guards.flatMap((one) => reachedBy(there, one)).map((file) => [file, there] as const),
    ),
  );
  const carried = new Map([...reachedLater].filter(([file]) => !reached.has(file)));
  // A file rewritten while moving is not detected as a rename, but the rule then no longer covers its old path.
  const hasMoved = (file: FileChange): boolean =>
    !reachedLater.has(file) || (file.renamedTo !== undefined && carried.has(file.renamedTo));
  return isKnownToMove || deleted.some(hasMoved) ? carried : new Map();
}
