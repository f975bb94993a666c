import { unique } from "../../lib/base/text.ts";
import type { TreeId } from "../../lib/git/trees.ts";
import type { Change } from "../checks/change.ts";
import { excused, type Finding } from "../checks/finding.ts";
import { traitsOf } from "../checks/registry.ts";
import { APPLIED_PATH } from "../model/config/paths.ts";
import { ReaderWithRule } from "../store/rules/reader-with-rule.ts";
import type { ChangeContext } from "./change-context.ts";

async function runs010({ reader }: ChangeContext, tree: TreeId): Promise<boolean> {
  return /"version"\s*:\s*"0\.1\.\d/.test((await reader.repository.trees.text(tree, APPLIED_PATH)) ?? "");
}

/**
 * Makes a warning of what 0.1.0 let pass, where both the commit that did it and the target ran 0.1.0. A change can't
 * claim this by going back to 0.1.0, since the target decides.
 */
export async function excuseEarlierRelease(
  context: ChangeContext,
  change: Change,
  findings: Finding[],
): Promise<Finding[]> {
  if (findings.every(({ commit }) => commit === undefined)) return findings;
  // A replay asks what today's release would have said.
  if (context.reader instanceof ReaderWithRule) return findings;
  if (!context.isAdoption && !(await runs010(context, context.trees.target))) return findings;
  const broken = unique(findings.flatMap((finding) => (finding.code === "rule-violated" ? finding.rule.path : [])));
  const texts = broken.map(
    async (path) => [path, await context.reader.repository.trees.text(context.trees.target, path)] as const,
  );
  const asWritten = { ...change, enforcement: { ...change.enforcement, ruleTexts: new Map(await Promise.all(texts)) } };
  return Promise.all(
    findings.map(async (finding) =>
      finding.commit !== undefined &&
      traitsOf(finding).wasAllowedIn010?.(finding, asWritten) &&
      (await runs010(context, await context.reader.treeOf(finding.commit)))
        ? excused(finding, "0.1.0 allowed it")
        : finding,
    ),
  );
}
