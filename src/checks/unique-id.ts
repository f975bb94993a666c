import type { Change } from "./change.ts";
import { addsDuplicate, takesTakenId } from "./entry-files.ts";
import type { Finding } from "./finding.ts";

export function checkIdsAreUnique({ entries }: Change): Finding[] {
  return entries
    .filter((entry) => addsDuplicate(entry) || takesTakenId(entry))
    .map(({ id, files: { result, target } }) => {
      const newcomer = result.findLast((file) => !target.some((landed) => landed.name === file.name)) ?? result[0];
      const other = [...result, ...target].find((file) => file !== newcomer);
      return { code: "entry-duplicate-id", severity: "error", id, path: newcomer?.path, other: other?.path ?? "" };
    });
}
