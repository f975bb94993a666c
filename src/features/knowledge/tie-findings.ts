import type { Planned } from "../../core/apply/run-operation.ts";
import { planDocuments, type SavedDocument } from "../../core/apply/write-documents.ts";
import { conflictingFindings } from "../../core/model/context/contradictions.ts";
import { type AgentDocument, bodyOf } from "../../core/model/rules/document.ts";
import type { Rulebook } from "../../core/model/rules/rulebook.ts";
import { answersTo } from "../../core/search/answers.ts";
import type { Project } from "../../core/store/project.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import { withEdits } from "../../core/store/snapshot.ts";
import { projectPath, toolFor } from "../../core/store/user-paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { didYouMean } from "../../lib/base/spelling.ts";
import { clip, oneLine, unique } from "../../lib/base/text.ts";
import { withFields } from "../../lib/formats/markdown/front-matter.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";
import { readProjectText } from "../../lib/system/read.ts";

const MOST_SHOWN = 3;

function findingsIn({ documents }: Rulebook): AgentDocument[] {
  return documents.filter(({ kind, isFinding, supersededBy }) => kind === "knowledge" && isFinding && !supersededBy);
}

function claimOf(finding: AgentDocument): string {
  return finding.claim ?? oneLine(bodyOf(finding));
}

export function conflictNotes(book: Rulebook, topic: string | undefined): string[] {
  const conflict = conflictingFindings(book).find(([first]) => first?.topic === topic?.toLowerCase());
  const files = conflict?.map(({ path }) => path).join(", ");
  return files
    ? [`Findings on "${topic}" now contradict each other, so all are withheld until one is deleted: ${files}`]
    : [];
}

/**
 * Lists earlier findings like the new one, so that its author can `tie` them. Only stated claims are compared.
 */
export function nearestFindingNotes({ repository }: Project, book: Rulebook, added: AgentDocument): string[] {
  const sharesTopic = ({ topic }: AgentDocument): boolean => topic !== undefined && topic === added.topic;
  const earlier = findingsIn(book).filter((one) => one !== added && !(sharesTopic(one) && one.claim && added.claim));
  const candidates = earlier.map((one) => ({ source: one.name, heading: one.topic ?? "", text: bodyOf(one) }));
  const notes = unique([
    ...earlier.filter(sharesTopic).map(({ name }) => name),
    ...answersTo(bodyOf(added), candidates),
  ])
    .slice(0, MOST_SHOWN)
    .flatMap((name) => earlier.filter((one) => one.name === name))
    .map((one) => {
      const words = [one.name, added.name, "--topic", one.topic ?? added.topic ?? one.name].map(shellWord);
      return `  ${one.path}: ${clip(claimOf(one), 120)}\n    ${toolFor(repository)} tie ${words.join(" ")}`;
    });
  const lead = "These earlier findings are the nearest. If one contradicts yours, tie the two, and both are withheld:";
  return notes.length > 0 ? [[lead, ...notes].join("\n")] : [];
}

/** Gives several findings the same topic, and its text as a claim to each that has none. Takes file names or paths. */
export async function planTie(
  project: Project,
  input: { findings: string[]; topic: string },
): Promise<Planned<SavedDocument>> {
  const { repository, reader } = project;
  const topic = oneLine(input.topic).toLowerCase();
  if (topic === "") throw usageError("Name the topic that they share: --topic NAME");
  const known = findingsIn(await loadRules(reader.workingTree, []));
  const findings = input.findings.map((typed) => {
    const found =
      known.find(({ name }) => name === typed.replace(/\.md$/, "")) ??
      known.find(({ path }) => path === projectPath(repository, typed));
    if (found) return found;
    const names = known.map(({ name }) => name);
    throw usageError(`"${typed}" is no agent's finding in .agents/knowledge/.${didYouMean(typed, names)}`);
  });
  const edits = new Map(
    findings.map((one) => [
      one.path,
      withFields(readProjectText(repository.root, one.path) ?? "", { topic, claim: claimOf(one), tied: true }),
    ]),
  );
  const left = unique(findings)
    .filter((one) => one.topic && one.topic !== topic)
    .map((one) => `${one.path} is no longer on "${one.topic}".`);
  const book = await loadRules(withEdits(reader.workingTree, edits), []);
  return planDocuments(project, edits, [...left, ...conflictNotes(book, topic)]);
}
