import { valueOr } from "../../lib/base/result.ts";
import { sameDocument } from "../../lib/formats/equivalence/documents.ts";
import type { Finding } from "../checks/finding.ts";
import { sameFiles } from "../checks/ledger/entry-files.ts";
import { traitsOf } from "../checks/registry.ts";
import { loosenings } from "../model/config/loosenings.ts";
import { CONFIG_PATH } from "../model/config/policy.ts";
import type { Timeline } from "../store/ledger/timeline.ts";
import type { ChangeContext } from "./change-context.ts";
import { stepJudge } from "./judge.ts";
import { findLastValidEntry } from "./last-valid-version.ts";
import { isViolationUndone } from "./violation-history.ts";

async function isAsItWas({ reader }: ChangeContext, path: string, then: string, later: string): Promise<boolean> {
  const trees = await Promise.all([then, later].map((commit) => reader.treeOf(commit)));
  if (path === CONFIG_PATH) {
    const [before, after] = (await Promise.all(trees.map((tree) => reader.configIn(tree)))).map(valueOr);
    return before !== undefined && loosenings(before, after).length === 0;
  }
  const [before, after] = await Promise.all(trees.map((tree) => reader.repository.trees.text(tree, path)));
  return before !== undefined && after !== undefined && sameDocument(before, after);
}

/**
 * Whether any later step restored the files. Checking only the tip would miss a restore that was then validly amended.
 */
async function wasRestored(
  now: ChangeContext,
  timeline: Timeline,
  commit: string,
  undo: readonly { commit: string; paths: string[] }[],
): Promise<boolean> {
  const touches = await timeline.touches([CONFIG_PATH, ...now.policy.kernel.files], timeline.tip);
  const later = touches.filter((touch) => timeline.stepNumber(touch.commit) > timeline.stepNumber(commit));
  for (const { commit: then, paths } of undo) {
    for (const path of paths) {
      const restored = await Promise.all(later.map((touch) => isAsItWas(now, path, then, touch.commit)));
      if (!restored.includes(true)) return false;
    }
  }
  return undo.length > 0;
}

/** Whether a past finding has since been undone. `stillStands` says that the tip has the same fault. */
export async function isUndone(
  now: ChangeContext,
  timeline: Timeline,
  finding: Finding,
  stillStands: boolean,
): Promise<boolean> {
  const { reader, ledgers } = now;
  const { trees } = reader.repository;
  const { id = "", path = "", commit = "" } = finding;
  const when = traitsOf(finding).undoneWhen?.(finding);
  switch (when?.kind) {
    case undefined:
      return false;
    case "tip-is-clean":
      return !stillStands;
    case "file-is-mended": {
      // Some faults are checked only in new files, not at the tip, so an unchanged file counts as still having them.
      const then = await trees.file(await reader.treeOf(commit), path);
      return !stillStands && (!then || then.objectId !== (await trees.file(now.trees.result, path))?.objectId);
    }
    case "entry-is-back":
      return reader.ledgers.holds(ledgers.result, id);
    case "entry-is-valid-again": {
      const valid = await findLastValidEntry(now, stepJudge(reader), id);
      return valid !== undefined && sameFiles(valid.value, await reader.ledgers.filesOf(ledgers.result, id));
    }
    case "guard-is-kept":
      return finding.code === "rule-violated" && isViolationUndone(now, finding);
    case "file-is-as-in": {
      const before = await trees.file(await reader.treeOf(when.commit), path);
      return before?.objectId === (await trees.file(now.trees.result, path))?.objectId;
    }
    case "release-is-true":
      return (await import("./change/release-facts.ts")).isReleaseIntact(reader, now.trees.result, path, when.version);
    case "later-step-restores":
      return wasRestored(now, timeline, commit, when.sources);
  }
}
