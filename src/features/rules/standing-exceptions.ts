import { type Guard, keepsText } from "../../core/guards/registry.ts";
import type { ExceptionJson } from "../../core/model/public-types.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import type { GuardException } from "../../core/model/rules/violations.ts";
import type { Project } from "../../core/store/project.ts";
import type { Snapshot } from "../../core/store/snapshot.ts";
import type { ScannedProject } from "./scan.ts";

export type ExceptionsByGuard = ReadonlyMap<Guard, ExceptionJson[]>;

export function exceptionJson({ path, line, commit, reason }: GuardException): ExceptionJson {
  return { path, line, commit, reason };
}

/** The exceptions in the working tree. Files are read only if some guard allows exceptions. */
export async function loadGuardExceptions(
  project: Project,
  rules: readonly AgentDocument[],
): Promise<ExceptionsByGuard> {
  const byGuard = new Map<Guard, ExceptionJson[]>();
  if (!rules.some(({ guards }) => guards.some(({ exceptions }) => exceptions))) return byGuard;
  const { listStandingExceptions } = await import("./scan.ts");
  for (const exception of await listStandingExceptions(project, rules))
    byGuard.set(exception.guard, [...(byGuard.get(exception.guard) ?? []), exceptionJson(exception)]);
  return byGuard;
}

/** The guards that require text but match none. Files are read only if there is such a guard. */
export async function loadIdleGuards(
  project: ScannedProject,
  rules: readonly AgentDocument[],
  snapshot: Snapshot,
): Promise<Set<Guard>> {
  if (!rules.some(({ guards }) => guards.some(keepsText))) return new Set();
  return (await import("./scan.ts")).findIdleGuards(project, rules, snapshot);
}
