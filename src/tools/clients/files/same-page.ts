import { sameDocument } from "../../../lib/formats/equivalence/documents.ts";

/**
 * Whether two generated pages differ only in formatting. A page quotes a rule's procedure as an indented code block,
 * but a formatter may have rewrapped that text in the rule, so the pages are also compared unindented.
 */
export function sameGeneratedPage(a: string, b: string): boolean {
  const unquoted = (page: string): string => page.replace(/^ {4}(?= {2})/gm, "");
  return sameDocument(a, b) || sameDocument(unquoted(a), unquoted(b));
}
