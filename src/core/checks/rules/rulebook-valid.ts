import { unique } from "../../../lib/base/text.ts";
import { conflictLine } from "../../../lib/formats/markdown/new-document.ts";
import { type GuardProblem, guardProblems } from "../../guards/guard-problems.ts";
import type { Policy } from "../../model/config/schema.ts";
import { conflictingFindings } from "../../model/context/contradictions.ts";
import { isDerived } from "../../model/derived-table.ts";
import { placeInPack } from "../../model/packs/names.ts";
import { globProblems } from "../../model/rules/glob-problems.ts";
import { AGENTS_DIR, inProject, PROJECT_FILE } from "../../model/rules/locations.ts";
import { isSwitchedOn, overridesIn } from "../../model/rules/rulebook.ts";
import { staleTriggerIndexes } from "../../model/rules/trigger-index.ts";
import type { Change, RuleState, TipState } from "../change.ts";
import type { Check, Found } from "../check.ts";
import { CONFLICT_IN_INDEX, catchesUpLater, type IndexFault, staleIndex } from "../ledger/index-fresh.ts";

export type InvalidRuleFault = GuardProblem & { code: "rule-invalid"; ofGuard?: true };
type RulebookFault =
  | InvalidRuleFault
  | { code: "rule-override"; above: string }
  | { code: "rule-drift"; drift: keyof typeof DRIFTS | "index"; isLeftToProtected?: boolean }
  | { code: "rule-source"; withdrawnBy: string | undefined }
  | { code: "finding-conflict"; topic: string; files: string[] };
type RulebookFinding = Found<RulebookFault | IndexFault>;

function invalidDocuments({ book }: RuleState): RulebookFinding[] {
  const unusable = book.documents.flatMap(({ path, guards }) =>
    guardProblems(guards).map(
      (problem): RulebookFinding => ({ code: "rule-invalid", severity: "error", path, ofGuard: true, ...problem }),
    ),
  );
  // Only a rule in force gets an error. Skills and notes bind nobody, and other tools may accept looser YAML in them.
  const misread = book.documents.flatMap((document) => {
    const { path, kind, project, unread = [] } = document;
    return [...unread, ...globProblems(document)].map((problem) => ({ path, kind, project, ...problem }));
  });
  const unreadable = [...book.unreadable, ...misread].map(
    ({ path, line, cause, kind, project }): RulebookFinding => ({
      code: "rule-invalid",
      severity: kind === "rule" && isSwitchedOn(book, project) ? "error" : "warning",
      path,
      line,
      cause,
    }),
  );
  const doubts = book.documents.flatMap(({ path, doubt }): RulebookFinding[] =>
    doubt ? [{ code: "rule-invalid", severity: "warning", path, ...doubt }] : [],
  );
  return [...unreadable, ...unusable, ...doubts];
}

function flagDrift({ book }: RuleState): RulebookFinding[] {
  const withRules = [...book.documents, ...book.unreadable].map(({ project }) => project);
  return unique([...withRules, ...book.projects.keys()])
    .filter((project) => project !== "" && withRules.includes(project) !== isSwitchedOn(book, project))
    .map((project) => ({
      code: "rule-drift",
      severity: "error",
      path: inProject(project, PROJECT_FILE),
      drift: book.unreadFlags?.includes(project)
        ? "flag-unread"
        : withRules.includes(project)
          ? "flag-off"
          : "no-rules",
    }));
}

function badSources({ book, cited }: RuleState): RulebookFinding[] {
  return book.documents
    .filter(({ kind, pack }) => kind === "rule" && pack === undefined)
    .flatMap(({ path, from }) =>
      from
        .filter((id) => (cited.get(id)?.status ?? "withdrawn") === "withdrawn")
        .map((id) => ({ code: "rule-source", severity: "error", path, id, withdrawnBy: cited.get(id)?.successor })),
    );
}

function ruleStateFindings(state: RuleState, policy: Policy): RulebookFinding[] {
  return [
    ...invalidDocuments(state),
    ...[...overridesIn(state.book)].map(
      ([{ path }, above]): RulebookFinding => ({ code: "rule-override", severity: "error", path, above: above.path }),
    ),
    ...staleTriggerIndexes(state.book).map(({ path, rows, actual }) => ({
      ...staleIndex(policy, path, rows, actual === undefined || isDerived(actual)),
      line: conflictLine(actual),
    })),
    ...flagDrift(state),
    ...badSources(state),
  ];
}

function keysOf(finding: RulebookFinding): string[] {
  // Key a guard's fault by cause alone: it stays old if the rule is renamed, and doesn't hide a new fault beside it.
  if (finding.code === "rule-invalid" && finding.ofGuard) return [finding.cause];
  // Include the cause, so that an old fault in a rule doesn't hide a new one.
  if (finding.code === "rule-invalid" && finding.severity === "error") return [`${finding.path},${finding.cause}`];
  const key = [finding.code, finding.path, finding.id, finding.severity].join();
  // A hand-written file in the index's place differs in every row, but counts as one fault.
  return finding.code === "index-stale" && finding.isOurs ? finding.rows.map((row) => `${key},${row}`) : [key];
}

function run({ rulebook, policy }: Change): RulebookFinding[] {
  if (!rulebook) return [];
  const found = ruleStateFindings(rulebook.result, policy).filter(
    (finding) => finding.code !== "index-stale" || (rulebook.keepsIndexes && !catchesUpLater(finding)),
  );
  const old = new Set(
    found.length === 0 ? [] : rulebook.before.flatMap((state) => ruleStateFindings(state, policy)).flatMap(keysOf),
  );
  // A project may be set up over several commits, and a table kept for another tool is no reason to refuse one.
  const onlyWarns = (finding: RulebookFinding): boolean =>
    (finding.code === "rule-drift" && finding.drift !== "flag-unread") ||
    finding.code === "rule-source" ||
    (finding.code === "index-stale" && !finding.isOurs);
  return found
    .filter((finding) => keysOf(finding).some((key) => !old.has(key)))
    .map((finding) => (onlyWarns(finding) ? { ...finding, severity: "warning" } : finding));
}

function auditTip({ rules, policy }: TipState): RulebookFinding[] {
  const standing = ruleStateFindings(rules, policy).map((finding): RulebookFinding => {
    if (finding.code === "rule-invalid" && finding.wasAllowed) return { ...finding, severity: "warning" };
    if (finding.code !== "index-stale") return finding;
    const { severity, path, line, isOurs, isLeftToProtected } = finding;
    return { code: "rule-drift", severity, path, line, drift: isOurs ? "index" : "foreign-index", isLeftToProtected };
  });
  const conflicts = conflictingFindings(rules.book).map((group): RulebookFinding => {
    const files = group.map(({ path }) => path);
    return { code: "finding-conflict", severity: "warning", path: files[0], topic: group[0]?.topic ?? "", files };
  });
  return [...standing, ...conflicts];
}

const DRIFTS = {
  "flag-off": [
    'This project has rule documents, but they count only with "has_rules: true" in this file\'s front matter.',
    "Add that line, or remove the rules.",
  ],
  "flag-unread": [
    'This file has "has_rules: true" where it is not read, so none of this project\'s rules count.',
    'Put it in valid front matter: from the first line, between two lines of three plain hyphens, "---".',
  ],
  "no-rules": [
    'This project says "has_rules: true", but it has no rule documents.',
    "Add a rule, or take the line out.",
  ],
  "foreign-index": [
    "This file is where the trigger index belongs, but it is hand-written, so it is never overwritten.",
    'Convert it with "ledgerline import .", or rename it.',
  ],
};

export const rulebookValid: Check<RulebookFault, IndexFault> = {
  watches: { paths: () => [AGENTS_DIR, `**/${AGENTS_DIR}/**`, `**/${PROJECT_FILE}`] },
  skipsHistory: true,
  run,
  auditTip,
  codes: {
    "rule-invalid": {
      about: "file",
      undoneWhen: () => ({ kind: "tip-is-clean" }),
      words: ({ cause }) => ({
        message: `This document can't be read as it was meant: ${cause}`,
        advice: "Fix the file, and stage it again.",
        needsHands: true,
      }),
    },
    "rule-override": {
      about: "file",
      words: ({ above }) => ({
        message: `${placeInPack(above) ? "Other rules only add to a pack's" : "A project's rules only add"}, and this one takes the file name or the topic of ${above}.`,
        advice: `Give it a name and a topic of its own, or change the ${placeInPack(above) ? "rule in the pack's source" : "workspace's rule"}.`,
        needsHands: true,
      }),
    },
    "rule-drift": {
      about: "file",
      words: ({ drift, isLeftToProtected, line, path = "" }, { tool }) =>
        drift === "index"
          ? {
              message: line === undefined ? "This trigger index doesn't match the rule documents." : CONFLICT_IN_INDEX,
              repair: {
                commands: [`${tool} index --stage`],
                paths: [path],
                subject: "refresh the index",
                commitsIndex: isLeftToProtected,
              },
            }
          : { message: DRIFTS[drift][0] ?? "", advice: DRIFTS[drift][1] },
    },
    "rule-source": {
      about: "file",
      words: ({ id, withdrawnBy }) => ({
        message: `This rule says it comes from ${id}, ${withdrawnBy ? `which ${withdrawnBy} has withdrawn` : "and no entry has that ID"}.`,
        advice: 'Correct its "from", or remove the rule if its reason is gone.',
      }),
    },
    "finding-conflict": {
      about: "file",
      words: ({ topic, files }) => ({
        message: `Findings on "${topic}" contradict each other, so all are withheld: ${files.join(", ")}.`,
        advice: "Find out which is right, and delete the others.",
      }),
    },
  },
};
