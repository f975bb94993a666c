import { resolve } from "node:path";
import { atomsOf } from "../../core/model/context/atoms.ts";
import { contextPage } from "../../core/model/context/context-text.ts";
import { documentsInReach, type Selectors, selectContext } from "../../core/model/context/selection.ts";
import type { ListedEntry } from "../../core/model/ledger/status.ts";
import type { ContextInput, ContextResult } from "../../core/model/public-types.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { foldersAbove } from "../../core/model/rules/locations.ts";
import { isInside } from "../../core/model/rules/rulebook.ts";
import { type AnswerCandidate, type Answers, answerQuestion } from "../../core/search/answers.ts";
import { listEntries, optionValues, type QueryAnswer, unreadableJson } from "../../core/store/ledger/named-entries.ts";
import type { Project } from "../../core/store/project.ts";
import { withChangesNoted } from "../../core/store/rules/changed-findings.ts";
import { loadServedRules } from "../../core/store/rules/load-rules.ts";
import { projectFolder } from "../../core/store/rules/named-documents.ts";
import { projectPath } from "../../core/store/user-paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { didYouMean } from "../../lib/base/spelling.ts";
import { clip, unique } from "../../lib/base/text.ts";
import { splitList } from "../../lib/formats/values.ts";

const MOST_UNKNOWN_WORDS = 8;

function answerCandidates(documents: readonly AgentDocument[], entries: readonly ListedEntry[]): AnswerCandidate[] {
  const fromDocuments = documents
    .filter(({ kind }) => kind !== "role")
    .map((one) => ({
      source: one.path,
      heading: unique([one.name, one.title, one.trigger, one.topic]).join(" "),
      text: atomsOf(one)
        .map(({ text }) => text)
        .join(" "),
      isLong: one.kind === "skill",
    }));
  const fromEntries = entries
    .filter(({ status }) => status === "active")
    .map(({ id, title, rule = "", tags }) => ({ source: id, heading: title, text: `${rule} ${tags.join(" ")}` }));
  return [...fromDocuments, ...fromEntries];
}

/** What to say beside a question's answer, if anything. `search` names the command or tool to try next. */
export function remarkOn({ sources, unknownWords }: Answers, search: string): string {
  const words = unknownWords.slice(0, MOST_UNKNOWN_WORDS).map((word) => `"${clip(word, 40)}"`);
  const more =
    unknownWords.length > words.length ? `, nor ${unknownWords.length - words.length} more of its words` : "";
  const unknown = words.length > 0 ? `No rule or lesson mentions ${words.join(" or ")}${more}.` : "";
  if (sources.length > 0) return unknown && `${unknown} What was found matches the question's other words.`;
  const advice = `Ask in the words that a rule would use, or look for one word in the kernel and the whole ledger with ${search}.`;
  return ["No rule or lesson fits this question.", unknown, advice].filter(Boolean).join(" ");
}

interface ContextAnswer extends QueryAnswer<ContextResult> {
  text: string;
  /** Set if there was a question. */
  answers?: Answers;
}

/** The rules for some paths, actions or a question. With none of those, an agent's starting context. */
export async function loadContextPage(project: Project, input: ContextInput): Promise<ContextAnswer> {
  const { repository } = project;
  const { query, role } = input;
  const here = input.project === undefined ? projectPath(repository, ".") : projectFolder(project, input.project);
  const paths = (optionValues(input.path) ?? []).map((typed) => {
    const path = projectPath(repository, typed);
    return input.project === undefined || isInside(here, path)
      ? path
      : projectPath(repository, resolve(repository.root, here, typed));
  });
  const actions = optionValues(input.action)
    ?.flatMap(splitList)
    .map((action) => action.toLowerCase());
  const selectors: Selectors = { paths, actions, role, here };
  const book = await loadServedRules(project.reader.workingTree, [`${here}/`, ...paths].flatMap(foldersAbove));
  const roles = [...book.documents, ...book.unreadable].filter(({ kind }) => kind === "role").map(({ name }) => name);
  if (role !== undefined && !roles.includes(role))
    throw usageError(`There is no role "${role}". These are: ${roles.join(", ") || "none"}.${didYouMean(role, roles)}`);
  const { entries = [], unreadable = [] } = paths.length > 0 || query !== undefined ? await listEntries(project) : {};
  const answers =
    query === undefined
      ? undefined
      : answerQuestion(query, answerCandidates(documentsInReach(book, selectors), entries));
  selectors.answers = answers?.sources;
  const context = selectContext(book, entries, selectors);
  const passages = await withChangesNoted(repository, context.passages, "working");
  const page = contextPage({ ...context, passages }, input.budget);
  const atoms = page.atoms.map(({ kind, tier, text, over, passage }) => ({
    kind,
    tier,
    text,
    source: passage.source,
    over,
    note: passage.note,
    personal: passage.isPersonal || undefined,
  }));
  const trimmed = page.leftOut.map((source) => ({ source, reason: "left out for the budget" }));
  const json = {
    atoms,
    withheld: [...context.withheld, ...trimmed],
    unknownWords: answers?.unknownWords,
    ...unreadableJson(unreadable),
  };
  return { json, text: page.text, unreadable, answers };
}
