import { findSecrets, type StoredSecret } from "../../model/stored-secrets.ts";
import { isWrittenFile } from "../../model/written-files.ts";
import type { ChangeContext } from "../change-context.ts";
import { listChangedSince, listSides } from "./agent-commit.ts";

/** The secrets that a coding agent's commit newly marks as false alarms. */
export async function readAgentSecrets(context: ChangeContext): Promise<StoredSecret[]> {
  const { reader, scope, policy } = context;
  if (scope.result.kind !== "pending" || !scope.result.isByAgent) return [];
  const { trees } = reader.repository;
  const files = (await listChangedSince(context, listSides(context))).filter(({ path }) => isWrittenFile(policy, path));
  const texts = await Promise.all(files.map(({ sides }) => trees.textOf(sides.result)));
  const excused = texts.flatMap(findSecrets).filter(({ isExcused }) => isExcused);
  if (excused.length === 0) return [];
  const before = await Promise.all(files.flatMap(({ sides }) => sides.bases.map((file) => trees.textOf(file))));
  const earlier = before.flatMap(findSecrets).filter(({ isExcused }) => isExcused);
  return excused.filter(({ key }) => !earlier.some((one) => one.key === key));
}
