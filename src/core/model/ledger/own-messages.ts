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

/** A list that ends in a comma goes on in the next line. */
export function settlementText(commit: string, value: string): string {
  return wrapped(`Ledger-For: ${commit} ${value}`.replace(/(?<!,) /g, "\0")).replaceAll("\0", " ");
}

/** A waiver is one line, so a long reason is cut there, and is given in full above it. */
export function waiverText(commit: string, code: string, why: string): string {
  const lines = [commit, commit.slice(0, 12)].map((id) => `Ledger-Waive: ${id} ${code} ${why}`);
  const shortEnough = lines.find((line) => line.length <= MAX_LINE_LENGTH);
  // The indent keeps a line of the reason from reading as one of ours.
  return shortEnough ?? `${wrapped(` ${why}`).replaceAll("\n", "\n ")}\n\n${clip(lines[1] ?? "", MAX_LINE_LENGTH)}`;
}
