import { clip } from "../../../lib/base/text.ts";

/*
 * The messages of the commits that we make, or print for pasting. They keep to commitlint's conventional config, since
 * a project that uses it would refuse them otherwise: a `type: ` subject, and no line over 100 characters.
 */

const MAX_SUBJECT_LENGTH = 72;
const MAX_LINE_LENGTH = 100;

export const REPAIR_LINE = "Ledger: none - repair";
export const SETTLE_NOTE = "none - settle";

export function conventionalSubject(action: string): string {
  const subject = `chore: ${action}`;
  return subject.length <= MAX_SUBJECT_LENGTH ? subject : "chore: fix what Ledgerline found";
}

function wrapped(text: string): string {
  return text.replace(new RegExp(`(?=.{${MAX_LINE_LENGTH}})(.{1,${MAX_LINE_LENGTH - 1}}) `, "g"), "$1\n");
}

/** A `Ledger-For:` line. It wraps only after a comma, which is where the parser continues a list. */
export function settlementText(commit: string, value: string): string {
  return wrapped(`Ledger-For: ${commit} ${value}`.replace(/(?<!,) /g, "\0")).replaceAll("\0", " ");
}

/** The `Ledger-Waive:` lines. They can't wrap, so a long reason is truncated there and given in full above them. */
export function waiverText(waivers: readonly { commit: string; code: string }[], why: string): string {
  const lines = waivers.map(({ commit, code }) => {
    const lineWith = (id: string): string => `Ledger-Waive: ${id} ${code} ${why}`;
    return lineWith(commit).length <= MAX_LINE_LENGTH ? lineWith(commit) : lineWith(commit.slice(0, 12));
  });
  if (lines.every((line) => line.length <= MAX_LINE_LENGTH)) return lines.join("\n");
  // The indent keeps a line of the reason from being parsed as a `Ledger:` field.
  const reason = wrapped(` ${why}`).replaceAll("\n", "\n ");
  return `${reason}\n\n${lines.map((line) => clip(line, MAX_LINE_LENGTH)).join("\n")}`;
}
