import type { MessageField } from "../../lib/formats/commit-message.ts";
import type { AgentDocument } from "../model/rules/document.ts";
import type { Guard } from "./registry.ts";

/** A finding that its author excused. */
export interface GuardException {
  rule: AgentDocument;
  guard: Guard;
  /** In the file, by `ledgerline-allow`, or in a message, by `Ledger-Allow:`. */
  source: "line" | "message";
  path: string;
  line?: number;
  reason: string;
  /** The commit whose message gives it. */
  commit?: string;
}

/** The value of one `Ledger-Allow:` line. */
export interface Allowance {
  value: string;
  commit?: string;
  isByAgent?: boolean;
}

export function allowValuesOf(fields: readonly MessageField[]): string[] {
  return fields.filter(({ key }) => key === "ledger-allow").map(({ value }) => value);
}

export function allowancesIn(commits: readonly { id: string; fields: readonly MessageField[] }[]): Allowance[] {
  return commits.flatMap(({ id, fields }) => allowValuesOf(fields).map((value) => ({ value, commit: id })));
}
