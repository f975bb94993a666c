import { isError } from "../../core/checks/finding.ts";
import { traitsOf } from "../../core/checks/registry.ts";
import type { Suggestion } from "../../core/checks/wording/evidence.ts";
import { descriptionLines, type Worded } from "../../core/checks/wording/word-findings.ts";
import { short } from "../../core/checks/wording/wording.ts";
import { exceptionPlace, guardNotes, guardSummary } from "../../core/guards/guard-text.ts";
import { LAUNCHER_PATH } from "../../core/model/config/paths.ts";
import { rfcLabel } from "../../core/model/kernel/rfc.ts";
import { fieldTexts } from "../../core/model/ledger/fields.ts";
import { STATE_WORDS } from "../../core/model/lessons/protection-words.ts";
import { addTo, clip, counted, oneLine } from "../../lib/base/text.ts";
import { diffText } from "../../lib/formats/diff.ts";
import { bodyText } from "../../lib/formats/markdown/front-matter.ts";
import { codeSpan, fenced, inlineText, quotedText } from "../../lib/formats/markdown/markdown-text.ts";
import { findingLocation } from "../../terminal/findings-text.ts";
import { packChangeLines } from "../packs/pack-changes.ts";
import { addCommand } from "../suggest/suggestion.ts";
import type { Review, StandingRule } from "./review.ts";

/** Under GitHub's 65,536 characters for a comment, and far under its 1 MiB for a job summary. */
export const PAGE_BYTES = 60_000;
const TEXT_LENGTH = 6000;

export interface ReportSection {
  title: string;
  /** What the section asks of a reviewer, in the comment. */
  question?: string;
  /** The comment folds such a section, and is never posted for it alone. */
  isBackground?: boolean;
  items: string[];
  /** The separator between items: one newline in a list, two between blocks. */
  gap: string;
}

function line(text: string): string {
  return inlineText(clip(text, 500));
}

function findingItem({
  finding,
  message,
  detail,
  advice,
  fix,
  command,
  repair,
  link,
  descriptionLine,
}: Worded): string {
  const place = findingLocation(finding);
  const head = `**${isError(finding) ? "Error" : "Warning"}** \`${finding.code}\`${place ? ` ${line(place)}` : ""}: ${line(message)}`;
  const remedy =
    command || repair || (!(advice ?? link ?? descriptionLine) && isError(finding))
      ? fenced(clip(fix, 2000), "sh")
      : "";
  const words = (traitsOf(finding).about === "line" && descriptionLine) || !advice ? "" : line(advice);
  return [head, detail && fenced(detail, "diff"), words, link && `[${link.text}](${link.url})`, remedy]
    .filter(Boolean)
    .join("\n\n");
}

/** A rollback needs no line, and Gitea's Revert even copies the line of the merge that it undoes. */
function isExcusedLine({ finding }: Worded): boolean {
  return finding.excuse !== undefined && traitsOf(finding).about === "line";
}

function protectionWords(id: string, { lessons }: Review): string[] {
  const { state, guardedBy = [] } = lessons.find((lesson) => lesson.id === id) ?? {};
  if (!state || state === "pending") return [];
  return [state === "guarded" ? `guarded by ${line(guardedBy.join(", "))}` : STATE_WORDS[state]];
}

function requirementText({ text, guard }: StandingRule): string {
  if (!guard) return line(text);
  const notes = guardNotes(guard);
  return `${guard.kind}: ${codeSpan(clip(guardSummary(guard), 500))}${notes.length > 0 ? ` (${line(notes.join("; "))})` : ""}`;
}

/** One list item for each rule, with its requirements nested under it. */
function ruleItems<Item extends StandingRule>(requirements: readonly Item[], textOf: (item: Item) => string): string[] {
  const bySource = new Map<string, string[]>();
  for (const item of requirements) addTo(bySource, item.source, textOf(item));
  return [...bySource].map(([source, texts]) => [line(source), ...texts].join("\n  - "));
}

/** The rules and lessons in force. A lesson is left out if a listed rule came from it and has the same text. */
function standingItems(review: Review): string[] {
  const lessons = new Map(review.lessons.map((lesson) => [lesson.id, lesson]));
  const requirements = review.standingRules.filter(({ source }) => !lessons.has(source));
  const isListed = ({ source, text }: StandingRule): boolean =>
    requirements.some((one) => lessons.get(source)?.writtenIn.includes(one.source) && one.text.includes(text));
  const entries = review.standingRules
    .filter((one) => lessons.has(one.source) && !isListed(one))
    .map(({ source, text }) => [`${line(text)} (${source})`, ...protectionWords(source, review)].join(" · "));
  return [...ruleItems(requirements, requirementText), ...entries];
}

function entryItem(
  { id, date, title, rule, paths, tags, relations, extra, body }: Review["entries"][number],
  review: Review,
): string {
  const lists = Object.entries({ paths, tags, ...relations }).filter(([, items]) => items.length > 0);
  const facts = [
    date,
    ...protectionWords(id, review),
    ...lists.map(([key, items]) => `${key}: ${line(items.join(", "))}`),
    ...fieldTexts(extra).map(([key, text]) => `${line(key)}: ${line(text)}`),
  ].join(" · ");
  const noRule = protectionWords(id, review).length > 0 ? "**Rule:** none of its own." : "**Pending:** no rule yet.";
  const ruleText = rule === undefined ? noRule : `**Rule:** ${inlineText(clip(rule, TEXT_LENGTH))}`;
  return [`#### ${id}: ${line(title)}`, `${ruleText}  \n${facts}`, body && quotedText(clip(body, TEXT_LENGTH))]
    .filter(Boolean)
    .join("\n\n");
}

function rfcItem({ number, status = "no status", title, text }: Review["rfcs"][number]): string {
  const body = bodyText(text)
    .replace(/^\s*# .*\n/, "")
    .replace(/^#+ (.*)/gm, "$1:");
  return `**RFC ${rfcLabel(number)}** (${status}): ${line(title)}\n\n${quotedText(clip(body, TEXT_LENGTH))}`;
}

function suggestionItem(suggestion: Suggestion): string {
  const { commit, title, reason, editor } = suggestion;
  const link = editor ? ` [${editor.text}](${editor.url}), or run:` : "";
  return `**${line(title)}** (${short(commit)}). ${line(reason)}${link}\n\n${fenced(addCommand(suggestion, LAUNCHER_PATH), "sh")}`;
}

/** Releases come last, since a change may bring any number of them. */
function judgeChangeItems({ judgeChanges }: Review): string[] {
  const acts = { add: "Adds", edit: "Changes", delete: "Deletes" };
  const parts = { release: "the release", launcher: "the launcher", job: "the job's file", owners: "the owners file" };
  return judgeChanges
    .toSorted((a, b) => Number(a.part === "release") - Number(b.part === "release"))
    .map(({ part, path, act }) => `${acts[act]} ${parts[part]} ${codeSpan(clip(path, 200))}`);
}

type Purpose = Pick<ReportSection, "question" | "isBackground">;

const BACKGROUND: Purpose = { isBackground: true };

export function sectionsOf(worded: readonly Worded[], review: Review): ReportSection[] {
  const blocks = (title: string, items: string[], purpose?: Purpose): ReportSection => ({
    title,
    items,
    gap: "\n\n",
    ...purpose,
  });
  const list = (title: string, items: string[], purpose?: Purpose): ReportSection => ({
    title,
    items: items.map((item) => `- ${item}`),
    gap: "\n",
    ...purpose,
  });
  const diffs = review.kernel.map(
    ({ path, before, after }) =>
      `${line(path)}\n\n${fenced(clip(diffText(before, after, 120, 2), TEXT_LENGTH), "diff")}`,
  );
  return [
    list("This changes the checks themselves, so an owner should review it", judgeChangeItems(review)),
    blocks("Findings", worded.filter((one) => !isExcusedLine(one)).map(findingItem)),
    blocks("Warnings that need nothing done", worded.filter(isExcusedLine).map(findingItem), BACKGROUND),
    list(
      "Fixes that this change undoes",
      review.undoneFixes.map(({ message }) => line(oneLine(message))),
      { question: "Does the bug stay fixed without these lines?" },
    ),
    list(
      "Not run here: `verify` runs these",
      review.notRun.map(({ rule, kind, value }) => `${kind}: ${codeSpan(clip(value, 500))} (${line(rule)})`),
      BACKGROUND,
    ),
    blocks(
      "Guards that no job runs",
      review.unrunGuards ? [line(review.unrunGuards)] : [],
      review.requirementChanges.length > 0 ? undefined : BACKGROUND,
    ),
    list(
      "New exceptions",
      review.exceptions.map((one) => `**${line(one.rule)}** ${line(exceptionPlace(one))}: ${line(one.reason)}`),
      { question: "Is the reason good enough to let the guard step aside?" },
    ),
    blocks(
      "New entries",
      review.entries.map((entry) => entryItem(entry, review)),
      {
        question: "Is this what happened, and is it the right lesson? Once merged, an entry can't be edited.",
      },
    ),
    blocks("Commits that look like incidents", review.suggestions.map(suggestionItem), {
      question: "Is there a lesson here that the ledger should keep?",
    }),
    list(
      "Earlier incidents on the same paths",
      review.earlierIncidents.map(({ id, date, title }) => `**${id}** of ${date}: ${line(title)}`),
      BACKGROUND,
    ),
    list(
      "Status changes",
      review.statusChanges.map(({ id, title, from, to }) => `**${id}** (${line(title)}): ${from} → ${to}`),
      BACKGROUND,
    ),
    blocks("Kernel", [...diffs, ...review.rfcs.map(rfcItem)], {
      question: "Does the team agree to this change of its invariants?",
    }),
    list(
      "Packs",
      review.packs.flatMap((pack) => packChangeLines(pack, (text) => codeSpan(clip(text, TEXT_LENGTH)))),
      { question: "Do you trust this source, and each command that it will run?" },
    ),
    list(
      "Changed requirements",
      ruleItems(review.requirementChanges, (one) => `**${one.change}** ${requirementText(one)}`),
      { question: "Should every person and agent be held to this from now on?" },
    ),
    list(
      "Policy",
      review.policyChanges.map(({ key, from, to }) => `\`${key}\`: ${line(from)} → ${line(to)}`),
      { question: "Should later changes be judged by these settings?" },
    ),
    list("Standing rules for the paths that this touches", standingItems(review), BACKGROUND),
  ].filter(({ items }) => items.length > 0);
}

/** Renders as many whole items as fit in `bytes`. */
function sectionBody({ items, gap }: ReportSection, bytes: number): string {
  let left = bytes - 400;
  const fitting = items.filter((item) => {
    left -= Buffer.byteLength(item) + gap.length;
    return left >= 0;
  });
  const rest = items.length - fitting.length;
  return [fitting.join(gap), rest > 0 ? `… and ${rest} more, left out for size.` : ""].filter(Boolean).join("\n\n");
}

/** Renders each section with `frame`, so that all of them together fit in `bytes`. */
export function fittedSections(
  sections: readonly ReportSection[],
  bytes: number,
  frame: (section: ReportSection, body: string) => string,
): string[] {
  const texts = new Map<ReportSection, string>();
  let left = bytes;
  // Small sections are rendered first, so that their unused share of the page goes to the large ones.
  const bySize = sections.toSorted((a, b) => a.items.join("").length - b.items.join("").length);
  for (const [at, section] of bySize.entries()) {
    const text = frame(section, sectionBody(section, left / (bySize.length - at)));
    left -= Buffer.byteLength(text);
    texts.set(section, text);
  }
  return sections.map((section) => texts.get(section) ?? "");
}

export function verdictOf(worded: readonly Worded[], { notRun, undoneFixes }: Review): string {
  const errors = worded.filter(({ finding }) => isError(finding)).length;
  if (errors > 0) return `refused, with ${counted(errors, "error")}`;
  const warnings = worded.length + undoneFixes.length;
  const head = notRun.length > 0 ? `nothing refused, ${counted(notRun.length, "guard")} not run here` : "passes";
  return warnings > 0 ? `${head}, with ${counted(warnings, "warning")}` : head;
}

/** The Markdown report for a reviewer. `offersLine` adds a `Ledger:` line to paste, and is false once landed. */
export function reportText(worded: readonly Worded[], review: Review, offersLine: boolean): string {
  const sections = sectionsOf(worded, review);
  const lines = descriptionLines(worded, review.line).join("\n");
  const paste =
    Buffer.byteLength(lines) > PAGE_BYTES / 3
      ? "It cites too many entries to show here. `report --format json` has it."
      : fenced(lines);
  const choice =
    review.suggestions.length > 0
      ? ["To record a commit above, run its command, commit the entry, and cite its ID in the line. Otherwise:"]
      : [];
  const body =
    sections.length > 0
      ? fittedSections(
          sections,
          PAGE_BYTES - Buffer.byteLength(paste) - 300,
          ({ title }, text) => `### ${title}\n\n${text}`,
        )
      : ["Nothing here changes the ledger, the kernel or the rules."];
  return `${[`## Ledgerline: ${verdictOf(worded, review)}`, ...body, ...(offersLine ? ["### The line for the description", ...choice, paste] : [])].join("\n\n")}\n`;
}
