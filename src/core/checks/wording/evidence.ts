import { oneLine } from "../../../lib/base/text.ts";
import { short, type WebLink, type Words } from "./wording.ts";

export function evidenceText({ suggestions, earlierIncidents }: LandingEvidence): string {
  return [
    `${suggestions.length === 1 ? "This commit looks like an incident" : "These commits look like incidents"}:`,
    ...suggestions.map(({ commit, title, reason }) => `- ${title} (${short(commit)}). ${oneLine(reason)}`),
    ...(earlierIncidents.length > 0 ? ["Earlier incidents on the same paths:"] : []),
    ...earlierIncidents.map(({ id, date, title }) => `- ${id} of ${date}: ${title}`),
  ].join("\n");
}

/** Offers the best suggestion first, and `none` after it. Undefined where there is nothing to suggest. */
export function evidenceWords(evidence: LandingEvidence, tool: string): Omit<Words, "message"> | undefined {
  const [best, second] = evidence.suggestions;
  if (!best) return undefined;
  const choice = second ? "one of these titles, with its evidence," : "that title, with its evidence,";
  return {
    advice: `${evidenceText(evidence)}\n"new" records ${choice} or any title of your own.\nTo record ${second ? "the first" : "it"} and keep its tests too, run this, and then commit: ${tool} add --fix ${short(best.commit)}`,
    trailer: { key: "Ledger", value: `new ${best.title}` },
    otherwise: { when: "If nothing was learned:", trailer: { key: "Ledger", value: "none" } },
  };
}

export interface Suggestion {
  commit: string;
  title: string;
  /** The evidence, in sentences. */
  reason: string;
  paths: string[];
  date: string;
  /** The start of the entry's body. It names the commit, which then counts as covered. */
  story: string;
  /** In a pull request's job: the forge's editor, with the entry filled in. */
  editor?: WebLink;
}

/** Possible incidents in a change, and related earlier ones, shown to whoever must write its `Ledger:` line. */
export interface LandingEvidence {
  suggestions: Suggestion[];
  earlierIncidents: { id: string; date: string; title: string }[];
}
