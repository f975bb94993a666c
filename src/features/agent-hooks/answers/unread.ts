import type { Passage } from "../../../core/model/context/selection.ts";
import type { ToolEdit } from "../../../tools/clients/event.ts";
import type { ServedLog } from "../served-log.ts";

/*
 * A model sends several edits in one reply, and reads the first one's refusal only after all of them have run. No
 * payload says which reply a call is from. But one reply does not replace the same text twice, so an edit that aims
 * where a refused one did is a retry, and shows that the refusal was read.
 */

/** Where each edit aims. The new text is left out, since the rule may well have changed it. */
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
