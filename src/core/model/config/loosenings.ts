import { unique } from "../../../lib/base/text.ts";
import { matchesGlob } from "../../../lib/formats/globs/glob.ts";
import { expandWithinLimits } from "../../../lib/formats/globs/glob-limits.ts";
import type { Policy } from "./schema.ts";

export function isProtected(branches: readonly string[], branch: string): boolean {
  return branches.some((pattern) => matchesGlob(pattern, branch));
}

/** The protected branches with their braces spelt out, which a forge's filter does not understand. */
export function branchChoices({ branches }: Pick<Policy, "branches">): string[] {
  return unique(
    branches.flatMap((glob) => {
      const expanded = expandWithinLimits(glob);
      return "globs" in expanded ? expanded.globs : glob;
    }),
  );
}

/** Each way in which `after` protects less than `before`, in words. An undefined `after` is a deleted config. */
export function loosenings(before: Policy, after: Policy | undefined): string[] {
  if (!after) return ["deletes the config"];
  const found: string[] = [];
  if (before.mode === "enforce" && after.mode === "warn") found.push("goes to mode: warn");
  for (const branch of branchChoices(before)) {
    // "release/*" matches the text "release/**", yet covers less.
    const covering = after.branches.filter((pattern) => !branch.includes("**") || pattern.includes("**"));
    if (!isProtected(covering, branch)) found.push(`stops protecting the branch ${branch}`);
  }
  for (const file of before.kernel.files) {
    if (!after.kernel.files.includes(file)) found.push(`drops the kernel file ${file}`);
  }
  if (before.ledger.dir !== after.ledger.dir) found.push(`moves the ledger to ${after.ledger.dir}`);
  if (before.kernel.rfcs !== after.kernel.rfcs) found.push(`moves the RFCs to ${after.kernel.rfcs}`);
  if (before.kernel.version !== after.kernel.version) found.push(`sets kernel.version to ${after.kernel.version}`);
  return found;
}
