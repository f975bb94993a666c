/** A line that had room for its next word within this width was ended by its author. */
const MIN_WRAP_WIDTH = 64;
const ENDS_BY_CHOICE = /[.!?:。)*|\\]$/;
const OPENS_BLOCK = /^\s*(?:$|#+ |[>|]|[-*+] |\d+[.)] |-{3}|`{3}|~{3})/;
const OPENS_WITH_LABEL = /^[*_]{0,2}[\p{L}\p{N} ]{1,24}[*_]{0,2}[:：]/u;

export function opensBlock(line: string): boolean {
  return OPENS_BLOCK.test(line);
}

export function opensInLowerCase(line: string): boolean {
  return /^\p{Ll}/u.test(line);
}

/** Whether `line` can be the rest of a sentence that the line `before` leaves open. */
export function mayRunOn(before: string, line: string): boolean {
  if (opensBlock(line) || OPENS_WITH_LABEL.test(line)) return false;
  return opensInLowerCase(line) || !ENDS_BY_CHOICE.test(before);
}

/** Whether an editor wrapped the text of the line `before` onto `line`, since its next word did not fit. */
export function isWrapped(before: string, line: string): boolean {
  return before.length + line.search(/ |$/) >= MIN_WRAP_WIDTH && mayRunOn(before, line);
}
