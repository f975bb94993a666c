import { addTo, byText, oneLine } from "../../../lib/base/text.ts";
import type { AgentDocument } from "../rules/document.ts";
import { isSwitchedOn, overridesIn, type Rulebook } from "../rules/rulebook.ts";
import { atomsOf } from "./atoms.ts";

function byTopic(documents: readonly AgentDocument[]): AgentDocument[][] {
  const groups = new Map<string, AgentDocument[]>();
  for (const document of documents) addTo(groups, document.topic ?? "", document);
  return [...groups.values()];
}

/** Agents' findings that share a topic and state different claims. Their texts are never compared. */
export function conflictingFindings({ documents }: Rulebook): AgentDocument[][] {
  const findings = documents.filter(
    ({ kind, isFinding, topic, claim, supersededBy }) =>
      kind === "knowledge" && isFinding && topic && claim && !supersededBy,
  );
  const claimOf = ({ claim = "" }: AgentDocument): string => oneLine(claim).toLowerCase().replace(/\.$/, "");
  return byTopic(findings).filter((group) => new Set(group.map(claimOf)).size > 1);
}

export function isPreference(document: AgentDocument): boolean {
  return (
    (document.kind === "knowledge" || document.kind === "personal") &&
    atomsOf(document).some(({ kind }) => kind === "preference")
  );
}

/** The documents that are not served, each with the reason. `rules` are those in force in the reader's folder. */
export function withheldDocuments(book: Rulebook, rules: readonly AgentDocument[]): Map<AgentDocument, string> {
  const reasons = new Map<AgentDocument, string>();
  const preferences = book.documents.filter(
    (document) => document.topic && !document.supersededBy && isPreference(document),
  );
  for (const kind of ["knowledge", "personal"]) {
    // Two branches may each have added a preference on one topic.
    for (const group of byTopic(preferences.filter((document) => document.kind === kind))) {
      const [newest, ...older] = group.sort((a, b) => byText(b.date ?? "", a.date ?? "") || byText(b.path, a.path));
      for (const document of older)
        reasons.set(document, `${newest?.path} is a newer preference on "${document.topic}"`);
    }
  }
  for (const document of preferences) {
    const rule = rules.find(({ topic }) => topic === document.topic);
    if (rule) reasons.set(document, `the rule ${rule.path} decides "${document.topic}"`);
  }
  for (const group of conflictingFindings(book)) {
    for (const finding of group) reasons.set(finding, `findings on "${finding.topic}" contradict each other`);
  }
  for (const [rule, above] of overridesIn(book))
    reasons.set(rule, `rule-override: it takes the name or topic of ${above.path}`);
  for (const document of book.documents) {
    if (document.supersededBy && document.kind !== "rule")
      reasons.set(document, `superseded by ${document.supersededBy}`);
    if (!isSwitchedOn(book, document.project))
      reasons.set(document, `${document.project}/project.md lacks "has_rules: true"`);
  }
  return reasons;
}
