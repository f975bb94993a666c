import { unique } from "../../../lib/base/text.ts";
import type { MessageField } from "../../../lib/formats/commit-message.ts";
import { compilePattern } from "../../guards/patterns/pattern.ts";
import type { Policy } from "../config/schema.ts";

interface NameAndEmail {
  name: string;
  email: string;
}

/** What decides whether a commit that owes a `Ledger:` line may land without one. A description is the commit to be. */
export interface OwingCommit {
  isMerge: boolean;
  subject: string;
  /** Undefined where the forge doesn't say who it will be. */
  author: NameAndEmail | undefined;
  /** The plain commits that it brings in. */
  work: readonly { author: NameAndEmail; fields: readonly MessageField[] }[];
  /** What it brings in changes no file. */
  isEmpty: boolean;
}

function isExemptAuthor({ exemptAuthors }: Policy["merges"], author: NameAndEmail): boolean {
  const login = /^(?:\d+\+)?(.*)@users\.noreply\./.exec(author.email)?.[1];
  return [author.name, author.email, login].some((name) =>
    exemptAuthors.some((bot) => bot.toLowerCase() === name?.toLowerCase()),
  );
}

export function isSettling({ key }: MessageField): boolean {
  return key === "ledger-for" || key === "ledger-waive";
}

/** The one rule for every gate. A merge's author is whoever pressed the button, so its commits count too. */
export function isExempt(merges: Policy["merges"], { isMerge, subject, author, work, isEmpty }: OwingCommit): boolean {
  if (author && isExemptAuthor(merges, author)) return true;
  if (!isMerge && merges.style === "squash" && merges.exemptSubjects.some((one) => compilePattern(one).test(subject)))
    return true;
  if (work.length === 0 || (!isMerge && author)) return false;
  // If the merge of a settlement owed a line, a button that drops lines would leave no way to settle.
  if (isMerge && isEmpty && work.every(({ fields }) => fields.some(isSettling))) return true;
  return work.every((commit) => isExemptAuthor(merges, commit.author));
}

/** Where a bot had a hand in a commit that is not exempt: the authors whom `merges.exemptAuthors` lacks. */
export function unlistedAuthors(merges: Policy["merges"], commit: OwingCommit, opener?: NameAndEmail): string[] {
  const authors = commit.isMerge || !commit.author ? commit.work.map(({ author }) => author) : [commit.author];
  const isBot = (author: NameAndEmail): boolean => /\bbot\b/i.test(author.name) || isExemptAuthor(merges, author);
  if (![...authors, ...(opener ? [opener] : [])].some(isBot)) return [];
  return unique(authors.filter((author) => !isExemptAuthor(merges, author)).map(({ name }) => name));
}
