import type { Problem } from "../../base/result.ts";
import { clip } from "../../base/text.ts";
import { findDroppedMark, frontMatterComments, type YamlComment } from "./comments.ts";

/* Finds what a person typed as part of a value, and YAML drops without an error. */

export function droppedMarkProblem(yaml: string): Problem | undefined {
  const mark = findDroppedMark(yaml);
  return (
    mark && {
      cause: `YAML drops the \`${clip(mark.text, 40)}\` at the start of "${mark.key}". Put the whole value in quotes.`,
      line: mark.line,
    }
  );
}

/** The first comment that may be the rest of an unquoted value, among those that `isSuspect` picks. */
export function cutValueProblem(yaml: string, isSuspect: (comment: YamlComment) => boolean): Problem | undefined {
  // A comment at the start of its line is never part of a value, and needs no parser.
  const cut = /[ \t]#/.test(yaml) && frontMatterComments(yaml).find((one) => one.mayBeText && isSuspect(one));
  if (!cut) return undefined;
  const cause = `YAML takes \`${clip(cut.text, 40)}\` for a comment, and drops it from "${cut.innerKey}". Put the value in quotes, or the comment on a line of its own.`;
  return { cause, line: cut.line };
}
