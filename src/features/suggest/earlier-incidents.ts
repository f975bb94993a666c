import type { Suggestion } from "../../core/checks/wording/evidence.ts";
import type { ListedEntry } from "../../core/model/ledger/status.ts";
import { incidentsOn } from "./suggestion.ts";

/** The incidents on a suggestion's paths that are not dated after its commit, newest first. */
export function incidentsBefore(suggestions: readonly Suggestion[], entries: readonly ListedEntry[]): ListedEntry[] {
  return incidentsOn(
    suggestions.flatMap(({ paths }) => paths),
    entries,
  ).filter((entry) =>
    suggestions.some(({ date, paths }) => entry.date <= date && incidentsOn(paths, [entry]).length > 0),
  );
}
