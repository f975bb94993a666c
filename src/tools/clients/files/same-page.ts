import { sameDocument } from "../../../lib/formats/equivalence/documents.ts";

/**
 * Whether two pages that were derived from rules say the same. A page quotes a rule's procedure as an indented code
 * block, where a line break counts. It is Markdown in the rule, and a formatter may wrap it there.
 */
export function samePage(a: string, b: string): boolean {
  const unquoted = (page: string): string => page.replace(/^ {4}(?= {2})/gm, "");
  return sameDocument(a, b) || sameDocument(unquoted(a), unquoted(b));
}
