import { CONFIG_PATH } from "../../model/config/policy.ts";
import { idOfPath } from "../../model/ledger/id.ts";
import type { Change, TipState } from "../change.ts";
import type { Check, Found } from "../check.ts";
import { addsDuplicate, takesTakenId } from "./entry-files.ts";

type DuplicateFault = { code: "entry-duplicate-id"; other: string };

function run({ entries }: Change): Found<DuplicateFault>[] {
  return entries
    .filter((entry) => addsDuplicate(entry) || takesTakenId(entry))
    .map(({ id, files: { result, target } }) => {
      const newcomer = result.findLast((file) => !target.some((landed) => landed.name === file.name)) ?? result[0];
      const other = [...result, ...target].find((file) => file !== newcomer);
      return { code: "entry-duplicate-id", severity: "error", id, path: newcomer?.path, other: other?.path ?? "" };
    });
}

function auditTip({ dir, names }: TipState): Found<DuplicateFault>[] {
  const firstPaths = new Map<string | undefined, string>();
  return names.flatMap((name): Found<DuplicateFault>[] => {
    const [id, path] = [idOfPath(name), `${dir}/${name}`];
    const other = firstPaths.get(id);
    if (id !== undefined && other !== undefined)
      return [{ code: "entry-duplicate-id", severity: "error", id, path, other }];
    firstPaths.set(id, path);
    return [];
  });
}

export const uniqueId: Check<DuplicateFault> = {
  watches: { paths: ({ ledger }) => [ledger.dir, CONFIG_PATH] },
  run,
  auditTip,
  provesClean: ({ newEntries }) => newEntries !== undefined,
  codes: {
    "entry-duplicate-id": {
      about: "entry",
      spoilsEntryVersion: true,
      undoneWhen: () => ({ kind: "tip-is-clean" }),
      words: ({ id, other }, { tool }) => ({
        message: `${id} is taken by ${other}.`,
        advice: `Give the newer entry another ID, in its name and its front matter. If both have landed, add in the same change: ${tool} add --redacts ${id}`,
        needsHands: true,
      }),
    },
  },
};
