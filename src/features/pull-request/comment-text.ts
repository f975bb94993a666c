import { descriptionLines, type Worded } from "../../core/checks/wording/word-findings.ts";
import { short } from "../../core/checks/wording/wording.ts";
import { clip } from "../../lib/base/text.ts";
import { fenced, inlineText } from "../../lib/formats/markdown/markdown-text.ts";
import { inertMarkdown } from "../../tools/forges/comments/inert-markdown.ts";
import type { CommentText } from "../../tools/forges/comments/keep-comment.ts";
import { fittedSections, PAGE_BYTES, type ReportSection, sectionsOf, verdictOf } from "./report-text.ts";
import type { Review } from "./review.ts";

/** More items than this are folded, so that a large import doesn't bury the conversation. */
const MOST_OPEN_ITEMS = 5;
const OTHER_CHECK = "Kept tests and commands run in another check, such as `ledgerline-tests`, which may still fail.";

export interface CommentFacts {
  /** The commit that was judged. */
  head: string;
  /** The page that opens a pull request for the refreshed index, if that waits on its branch. */
  indexLink?: string;
}

function footer(head: string): string {
  return `<sub>As of ${short(head)}. This comment is updated when the pull request changes.</sub>`;
}

function openAndFolded(section: ReportSection): ReportSection[] {
  const { title, items, isBackground } = section;
  if (isBackground || items.length <= MOST_OPEN_ITEMS) return [section];
  return [
    { ...section, items: items.slice(0, MOST_OPEN_ITEMS) },
    { ...section, items: items.slice(MOST_OPEN_ITEMS), title: `${title}, continued`, isBackground: true },
  ];
}

/** The lines to paste follow the findings that ask for them. */
function withLinesToPaste(sections: ReportSection[], worded: readonly Worded[], review: Review): ReportSection[] {
  if (descriptionLines(worded).length === 0) return sections;
  const lines = descriptionLines(worded, review.line).join("\n");
  const place = lines.startsWith("Ledger:") ? ', in place of any "Ledger:" line' : "";
  const paste = { title: `Paste this into the description${place}`, items: [fenced(lines)], gap: "" };
  return sections.flatMap((section) => (section.title === "Findings" ? [section, paste] : [section]));
}

function sectionBlock({ title, question, isBackground }: ReportSection, body: string): string {
  if (isBackground)
    return `<details>\n<summary>${title.replace(/`(.*?)`/g, "<code>$1</code>")}</summary>\n\n${body}\n\n</details>`;
  return [`### ${title}`, question && `**To decide:** ${question}`, body].filter(Boolean).join("\n\n");
}

/** The report as a comment: what must be fixed or decided comes first, and the rest is folded. */
export function commentText(worded: readonly Worded[], review: Review, { head, indexLink }: CommentFacts): CommentText {
  const all = withLinesToPaste(sectionsOf(worded, review), worded, review)
    .map((section) => ({ ...section, items: section.items.map(inertMarkdown) }))
    .flatMap(openAndFolded);
  const sections = all.toSorted((a, b) => Number(a.isBackground ?? false) - Number(b.isBackground ?? false));
  const isWorthPosting = sections.some(({ isBackground }) => !isBackground);
  const blocks = isWorthPosting
    ? fittedSections(sections, PAGE_BYTES - 2000, sectionBlock)
    : ["Nothing is left here to fix or to decide."];
  const index =
    indexLink &&
    `**For a maintainer, apart from this change:** the index and the agents' files lack what was merged earlier. [Open the pull request that refreshes them](${indexLink}): it is filled in.`;
  const notRun = review.notRun.length > 0 && !review.unrunGuards && OTHER_CHECK;
  const text = [`## Ledgerline: ${verdictOf(worded, review)}`, notRun, ...blocks, index, footer(head)];
  return { text: text.filter(Boolean).join("\n\n"), isWorthPosting };
}

/** Replaces an earlier verdict where there is none now. */
export function noVerdictText(cause: string, head: string): CommentText {
  const text = ["## Ledgerline: no verdict", inertMarkdown(inlineText(clip(cause, 1000))), footer(head)];
  return { text: text.join("\n\n"), isWorthPosting: false };
}
