import { join } from "node:path";
import { spliceText } from "../../../lib/base/bytes.ts";
import { unixText } from "../../../lib/base/text.ts";
import { sameDocument } from "../../../lib/formats/equivalence/documents.ts";
import { sameYaml } from "../../../lib/formats/yaml/yaml.ts";
import { mergeTexts } from "../../../lib/git/merge-text.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { checksum } from "../../../lib/system/checksum.ts";
import { pathWithin, readBytes, readText, resolveInProject } from "../../../lib/system/read.ts";
import { type PlanAction, type PlanItem, planFile } from "./steps.ts";

export type Decision = "keep" | "take";

export interface FileVersions {
  /** The file's text in the applied release. Undefined if it did not come from that release. */
  base: string | undefined;
  /** The file was the release's, but the applied release is too damaged to show its text. */
  isBaseLost?: boolean;
  /** The file's text in the release being applied. Undefined if that release drops the file. */
  next: string | undefined;
}

type MergeOutcome = [action: PlanAction, text: string | undefined, why?: string];

export async function mergeVersions(
  path: string,
  ours: string | undefined,
  { base, isBaseLost, next }: FileVersions,
  decision: Decision | undefined,
): Promise<MergeOutcome | undefined> {
  const isReformatted = path.endsWith(".md") ? sameDocument : path.endsWith(".yml") ? sameYaml : undefined;
  const same = (a: string | undefined, b: string | undefined): boolean =>
    a === b || (a !== undefined && b !== undefined && isReformatted?.(a, b) === true);
  if (ours === next) return undefined;
  const taken: MergeOutcome = [next === undefined ? "remove" : ours === undefined ? "add" : "update", next];
  if (decision === "take") return taken;
  if (!isBaseLost && same(ours, base)) return base === next ? undefined : taken;
  if (same(ours, next)) return undefined;
  if (decision === "keep") return ["keep", ours, "as you decided"];
  if (ours === undefined) return ["keep", ours, "you deleted it"];
  if (isBaseLost) return ["ask", next, "the applied release is damaged, so your edits can't be told from its text"];
  if (base === undefined) return ["keep", ours, "yours was here first"];
  if (next === undefined) return ["keep", ours, "it would go, but you edited it: now it is yours"];
  if (base === next) return ["keep", ours, "your edits"];
  const merged = await mergeTexts(base, ours, next);
  return merged === undefined
    ? ["ask", next, "you and the release changed the same lines"]
    : ["merge", merged, "with your edits"];
}

/** Compares one of the release's files three ways: the applied release, the new one, and the project. */
export async function planReleaseFile(
  { root, sharedDir }: Repository,
  path: string,
  versions: FileVersions,
  decision: Decision | undefined,
): Promise<PlanItem[]> {
  const place = resolveInProject(root, path);
  const onDisk = readText(place);
  const before = onDisk === undefined ? undefined : unixText(onDisk);
  const outcome = await mergeVersions(path, before, versions, decision);
  if (!outcome) return [];
  const [action, after, why] = outcome;
  if (action === "keep" || action === "ask") return [{ action, path, why, before, after, steps: [] }];
  const text = onDisk?.includes("\r\n") ? after?.replaceAll("\n", "\r\n") : after;
  const steps = planFile(place, text && spliceText(readBytes(place), text));
  if (decision !== "take" || onDisk === undefined || before === versions.base)
    return [{ action, path, why, before, after, steps }];
  // The edits that --take replaces may never have been committed.
  const copy = join(sharedDir, "replaced", checksum(onDisk).slice(0, 8), path);
  const kept = `yours is kept in ${pathWithin(root, copy) ?? copy}`;
  return [{ action, path, why: kept, before, after, steps: [...planFile(copy, readBytes(place)), ...steps] }];
}
