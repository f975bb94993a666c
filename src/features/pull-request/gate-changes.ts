import { LAUNCHER_PATHS } from "../../core/checks/release-modified.ts";
import type { FileAct } from "../../core/guards/guard-kind.ts";
import type { ChangeContext } from "../../core/judge/change-context.ts";
import { RELEASES_PATH } from "../../core/model/config/paths.ts";
import type { GateFiles } from "../../tools/forges/gate-files.ts";

/** A change to the files that judge later changes. A whole release is one item, with its folder's path. */
export interface JudgeChange {
  part: "release" | "launcher" | "job" | "owners";
  path: string;
  act: FileAct;
}

function partOf(path: string, { isJob, isOwners }: GateFiles): Omit<JudgeChange, "act"> | undefined {
  if (path.startsWith(`${RELEASES_PATH}/`)) return { part: "release", path: path.split("/", 3).join("/") };
  if (LAUNCHER_PATHS.includes(path)) return { part: "launcher", path };
  if (isJob(path)) return { part: "job", path };
  return isOwners(path) ? { part: "owners", path } : undefined;
}

/** Valid changes are listed too: a checksum shows that a release is intact, but not who made it. */
export function listJudgeChanges(
  { reader, trees }: ChangeContext,
  touched: readonly string[],
  gateFiles: GateFiles,
): Promise<JudgeChange[]> {
  const parts = new Map(touched.flatMap((path) => partOf(path, gateFiles) ?? []).map((one) => [one.path, one]));
  return Promise.all(
    [...parts.values()].map(async (one): Promise<JudgeChange> => {
      const [before, after] = await Promise.all(
        [trees.target, trees.result].map((tree) => reader.repository.trees.item(tree, one.path)),
      );
      return { ...one, act: !after ? "delete" : before ? "edit" : "add" };
    }),
  );
}
