import { type Guard, ignoresPaths } from "../../guards/registry.ts";
import type { AgentDocument } from "./document.ts";
import { AGENTS_DIR } from "./locations.ts";
import { reaches } from "./rulebook.ts";

const IN_AGENTS_DIR = /(?:^|\/)\.agents\//;

/** A guard's globs, relative to its rule's project. With none, the guard applies to the whole project. */
export function globsOfGuard(rule: AgentDocument, guard: Guard): string[] {
  return guard.in ?? rule.paths;
}

/**
 * Whether a guard applies to a path. Rules and entries quote what they forbid, so .agents and `ownFolders` count only
 * if the guard's globs name them.
 */
export function guardReaches(rule: AgentDocument, guard: Guard, path: string, ownFolders: readonly string[]): boolean {
  const paths = globsOfGuard(rule, guard);
  if (ignoresPaths(guard) || !reaches(rule, path, paths)) return false;
  const own =
    ownFolders.find((folder) => path.startsWith(`${folder}/`)) ?? (IN_AGENTS_DIR.test(path) ? AGENTS_DIR : undefined);
  return own === undefined || paths.some((pattern) => pattern.includes(own));
}

/** Whether any of a rule's guards reaches a path. */
export function governs(rule: AgentDocument, path: string, ownFolders: readonly string[]): boolean {
  return rule.guards.some((guard) => guardReaches(rule, guard, path, ownFolders));
}
