/** A line shorter than this was ended by its author, not by word wrap. */
const MIN_WRAPPED_LENGTH = 60;
const ENDS_BY_CHOICE = /[.!?:。)*|\\]$/;
const OPENS_BLOCK = /^\s*(?:$|#+ |[>|]|[-*+] |\d+[.)] |-{3}|`{3}|~{3})/;
const OPENS_WITH_LABEL = /^[*_]{0,2}[\p{L}\p{N} ]{1,24}[*_]{0,2}[:：]/u;

export function opensBlock(line: string): boolean {
  return OPENS_BLOCK.test(line);
}

export function opensInLowerCase(line: string): boolean {
  return /^\p{Ll}/u.test(line);
}

/** Whether an editor wrapped the text of the line `before` onto `line`. */
export function isWrapped(before: string, line: string): boolean {
  if (before.length < MIN_WRAPPED_LENGTH || opensBlock(line) || OPENS_WITH_LABEL.test(line)) return false;
  return opensInLowerCase(line) || !ENDS_BY_CHOICE.test(before);
}
