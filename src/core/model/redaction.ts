import { valueOr } from "../../lib/base/result.ts";
import { slugOf, unique } from "../../lib/base/text.ts";
import { literalSource } from "../../lib/formats/escape-pattern.ts";
import { readDocument } from "../../lib/formats/markdown/front-matter.ts";
import { enforceItemsOf } from "../guards/read-guards.ts";

/** What replaces redacted text. A plain word, so that YAML, Markdown, globs and patterns all read it as text. */
const STAND_IN = "REDACTED";

/** Matches a text as we may have stored it: wrapped, or with its punctuation escaped for YAML, Markdown or a pattern. */
function storedForms(text: string): string {
  const formsOf = (piece: string): string => {
    if (/\s/.test(piece)) return "\\s+";
    return /[\p{L}\p{N}]/u.test(piece) ? piece : `\\\\{0,3}${piece === "'" ? "''?" : literalSource(piece)}`;
  };
  return text.trim().replace(/\s+|./gsu, formsOf);
}

function wordsOf(slug: string): RegExp {
  return new RegExp(`(?<![a-z0-9])${slug.replaceAll("-", "[^a-z0-9]+")}(?![a-z0-9])`, "gi");
}

/** Takes the given texts out of files and of their names. */
export class Redaction {
  private readonly pattern: RegExp;
  private readonly slugs: string[];

  constructor(readonly texts: readonly string[]) {
    // Match the longest first, or a text that is its prefix would leave the rest of it behind.
    const sorted = texts.toSorted((a, b) => b.length - a.length);
    const spellings = unique(sorted.flatMap((text) => [text, text.normalize("NFC"), text.normalize("NFD")]));
    this.pattern = new RegExp(spellings.map(storedForms).join("|") || "(?!)", "g");
    this.slugs = sorted.map(slugOf).filter(Boolean);
  }

  inText(text: string): string {
    return text.replace(this.pattern, STAND_IN);
  }

  isIn(text: string | undefined): boolean {
    return text !== undefined && text.search(this.pattern) >= 0;
  }

  /** Redacts `stem`, the part of a file name made from the title. `text` is the file's content before the redaction. */
  inStem(stem: string, text: string): string {
    const title = valueOr(readDocument(text))?.fields.title;
    // A long title's slug is truncated, so it may end with only part of the redacted text.
    const cut = typeof title === "string" && this.isIn(title) ? slugOf(title) : "";
    if (cut !== "" && stem.startsWith(cut)) return slugOf(this.inText(String(title))) + stem.slice(cut.length);
    const hidden = STAND_IN.toLowerCase();
    // A slug has no case or punctuation, so it may match other words. Leave it if those words stay in the file.
    const rest = this.inText(text).replace(`title: ${stem}`, "");
    const own = this.slugs.filter((slug) => wordsOf(slug).test(stem) && !wordsOf(slug).test(rest));
    return this.inText(own.reduce((rest, slug) => rest.replace(wordsOf(slug), hidden), stem));
  }

  /** Whether a file or its name has the text. The name counts only if the file lacks those words in any case. */
  isHeldBy(stem: string, text: string): boolean {
    return this.isIn(text) || this.slugs.some((slug) => wordsOf(slug).test(stem) && !wordsOf(slug).test(text));
  }
}

/** What a redaction must leave as it is: the keys of the front matter, and the values that tie a file to others. */
export function skeletonOf(text: string): string | undefined {
  const document = valueOr(readDocument(text));
  if (!document) return undefined;
  const { fields } = document;
  const ties = ["id", "date", "from", "promotes", "supersedes", "withdraws", "recurs", "redacts"];
  const guardKeys = enforceItemsOf(document)?.map((item) => item.fields.map(({ typedKey }) => typedKey));
  return JSON.stringify([Object.keys(fields), guardKeys, ties.map((key) => fields[key])]);
}
