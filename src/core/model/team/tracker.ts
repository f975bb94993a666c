import { ok, type ParseResult, parseError } from "../../../lib/base/result.ts";
import { didYouMean } from "../../../lib/base/spelling.ts";
import { AGENTS_DIR } from "../rules/locations.ts";
import type { Orchestrator } from "./orchestrator.ts";

export const TRACKERS_DIR = `${AGENTS_DIR}/trackers`;

/** The team's files, unparsed: they are parsed only when `context` is asked for a role. */
export interface TeamFiles {
  orchestrator: string;
  /** Each tracker's procedure, by its file name without `.md`. */
  trackers: ReadonlyMap<string, string>;
}

/** The procedure that the `Tracker:` line picks, if it names one. */
export function chosenTracker(
  { tracker }: Orchestrator,
  { trackers }: TeamFiles,
): ParseResult<{ name: string; path: string; text: string } | undefined> {
  if (tracker?.name === undefined) return ok(undefined);
  const [name, text] = [...trackers].find(([one]) => one.toLowerCase() === tracker.name) ?? [];
  if (name !== undefined && text !== undefined) return ok({ name, path: `${TRACKERS_DIR}/${name}.md`, text });
  const known = [...trackers.keys()];
  const others = known.length > 0 ? `, or name one of ${known.join(", ")}` : "";
  return parseError(
    `the tracker "${tracker.name}" has no procedure. Write ${TRACKERS_DIR}/${tracker.name}.md${others}.${didYouMean(tracker.name, known)}`,
    tracker.line,
  );
}
