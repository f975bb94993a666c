import { valueOr } from "../../lib/base/result.ts";
import { isProtected } from "../model/config/loosenings.ts";
import { CONFIG_PATH } from "../model/config/policy.ts";
import type { Change, MissingBranch } from "./change.ts";
import type { Check, Found } from "./check.ts";

type BranchFault = { code: "branch-missing" } & MissingBranch;

function run({ missingBranch, config }: Change): Found<BranchFault>[] {
  const isFixed = isProtected(valueOr(config?.sides.result)?.branches ?? [], missingBranch?.guarded ?? "");
  if (!missingBranch || isFixed) return [];
  return [{ code: "branch-missing", severity: "warning", path: CONFIG_PATH, commit: undefined, ...missingBranch }];
}

export const protectedBranch: Check<BranchFault> = {
  watches: { paths: () => [CONFIG_PATH] },
  skipsHistory: true,
  run,
  codes: {
    "branch-missing": {
      about: "file",
      words: ({ configured, guarded }) => ({
        message: `The config protects ${configured.join(", ")}, which is renamed or gone. ${guarded === undefined ? "No default branch is set either, so no branch is guarded." : `The default branch, ${guarded}, is guarded in its place.`}`,
        advice: `Add ${guarded ?? "the right name"} to "branches" in the config. Adding a name needs no RFC.`,
      }),
    },
  },
};
