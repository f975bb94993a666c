import { readlinkSync } from "node:fs";
import { readSetting } from "../../../lib/git/git-config.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { readBytes, readStat } from "../../../lib/system/read.ts";

/** A file or a symlink. Undefined means that nothing is at the path. */
export type FileContent = { base64: string; mode: number } | { link: string } | undefined;

/** One write, with all that it takes to undo it. */
export type InstallStep =
  | { kind: "file"; place: string; before?: FileContent; after?: FileContent }
  | { kind: "setting"; key: string; before?: string; after?: string };

export type PlanAction = "add" | "update" | "merge" | "keep" | "remove" | "ask";

/** One line of a plan. */
export interface PlanItem {
  action: PlanAction;
  path: string;
  why?: string;
  /** The file's text before and after, for `--diff`. */
  before?: string;
  after?: string;
  steps: InstallStep[];
}

export interface InstallPlan {
  items: PlanItem[];
  /** Steps that only the owner can take. */
  advice: string[];
}

export function readContent(place: string): FileContent {
  const stat = readStat(place);
  if (stat?.isSymbolicLink()) return { link: readlinkSync(place) };
  const bytes = stat && readBytes(place);
  return stat && bytes && { base64: bytes.toString("base64"), mode: stat.mode & 0o777 };
}

export function sameBytes(a: FileContent, b: FileContent): boolean {
  if (!a || !b) return a === b;
  if ("link" in a || "link" in b) return "link" in a && "link" in b && a.link === b.link;
  return a.base64 === b.base64;
}

export function sameContent(a: FileContent, b: FileContent): boolean {
  // Only the owner's execute bit counts, and Windows has none.
  const runBit = (content: FileContent): number => (content && "mode" in content ? content.mode & 0o100 : 0);
  return sameBytes(a, b) && (process.platform === "win32" || runBit(a) === runBit(b));
}

/** Returns no step if the path already has that content. */
export function planContent(place: string, after: FileContent): InstallStep[] {
  const before = readContent(place);
  return sameContent(before, after) ? [] : [{ kind: "file", place, before, after }];
}

export function planFile(
  place: string,
  bytes: string | Buffer | undefined,
  { executable = false } = {},
): InstallStep[] {
  const stat = readStat(place);
  const mode = (stat?.isFile() ? stat.mode & 0o777 : 0o644) | (executable ? 0o111 : 0);
  return planContent(place, bytes === undefined ? undefined : { base64: Buffer.from(bytes).toString("base64"), mode });
}

export async function planSetting(
  repository: Repository,
  key: string,
  after: string | undefined,
): Promise<InstallStep[]> {
  const before = await readSetting(repository, key, "local");
  return before === after ? [] : [{ kind: "setting", key, before, after }];
}

/** A plan item whose action is inferred from its steps. Empty if there are no steps. */
export function itemOf(path: string, steps: InstallStep[], more: Partial<PlanItem> = {}): PlanItem[] {
  if (steps.length === 0) return [];
  const action = steps.every(({ after }) => after === undefined)
    ? "remove"
    : steps.every(({ before }) => before === undefined)
      ? "add"
      : "update";
  return [{ action, path, steps, ...more }];
}
