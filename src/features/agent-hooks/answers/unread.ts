import type { Passage } from "../../../core/model/context/selection.ts";
import type { ToolEdit } from "../../../tools/clients/event.ts";
import type { ServedLog } from "../served-log.ts";

/*
 * A model may send several edits in one reply, and reads the first refusal only after all have run. No payload says
 * which reply a call is from. But one reply never replaces the same text twice, so an edit with the same target as a
 * refused one is a retry, and shows that the refusal was read.
 */

/** Each edit's path and old text. The new text is left out, since a retry may change it to obey the rule. */
function targetsOf(edits: readonly ToolEdit[]): string[][] {
  return edits.flatMap(({ path, replacements = [] }) =>
    replacements.length > 0 ? replacements.map(({ old }) => [path, old]) : [[path]],
  );
}

/** What to log when these edits are refused for these requirements. */
export function refusalNotes(requirements: readonly Passage[], edits: readonly ToolEdit[]): object[] {
  return [
    ...requirements.map((passage) => ["sent in a refusal", passage]),
    ...targetsOf(edits).map((target) => ["refused", target]),
  ];
}

/** The requirements that were sent in a refusal which the model may not have read yet. A retry logs them as read. */
export function findUnread(served: ServedLog, requirements: readonly Passage[], edits: readonly ToolEdit[]): Passage[] {
  const unread = requirements.filter((one) => served.has(["sent in a refusal", one]) && !served.has(["read", one]));
  if (unread.length === 0 || !targetsOf(edits).some((target) => served.has(["refused", target]))) return unread;
  served.record(unread.map((passage) => ["read", passage]));
  return [];
}
