import type { MessageField } from "../../lib/formats/commit-message.ts";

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
