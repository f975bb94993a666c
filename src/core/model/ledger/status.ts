import { byText } from "../../../lib/base/text.ts";
import { withCorrections } from "./corrections.ts";
import type { EntrySummary, Relation } from "./entry.ts";

/** Highest rank first. */
export const STATUSES = ["withdrawn", "superseded", "promoted", "active", "pending"] as const;
export type Status = (typeof STATUSES)[number];

export interface Standing {
  status: Status;
  successor?: string;
}

export interface PlacedEntry extends EntrySummary {
  /** Relative to the ledger folder. */
  path: string;
}

export type ListedEntry = PlacedEntry & Standing;

const STATUS_FROM: [Relation, Status][] = [
  ["withdraws", "withdrawn"],
  ["supersedes", "superseded"],
  ["promotes", "promoted"],
];

export function strongerStanding(a: Standing, b: Standing): Standing {
  const order = STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status) || byText(a.successor ?? "", b.successor ?? "");
  return order <= 0 ? a : b;
}

export function standingText({ status, successor }: Standing): string {
  return successor ? `${status} by ${successor}` : status;
}

/** The status that these entries give to earlier ones, by ID. */
export function successions(entries: readonly EntrySummary[]): Map<string, Standing> {
  const succeeded = new Map<string, Standing>();
  for (const { id, relations } of entries) {
    if (!relations.withdraws && !relations.supersedes && !relations.promotes) continue;
    for (const [relation, status] of STATUS_FROM) {
      for (const earlier of relations[relation] ?? []) {
        const standing = { status, successor: id };
        succeeded.set(earlier, strongerStanding(succeeded.get(earlier) ?? standing, standing));
      }
    }
  }
  return succeeded;
}

/** Gives each entry its derived status and its corrections, and sorts by ID. */
export function withStatus(entries: readonly PlacedEntry[]): ListedEntry[] {
  const succeeded = successions(entries);
  // Fields are listed one by one, since spreading ten thousand objects would take longer than all the rest.
  const listed = withCorrections(entries).map((entry): ListedEntry => {
    const { id, date, title, rule, paths, tags, relations, extra, path } = entry;
    const standing = succeeded.get(id);
    return {
      id,
      date,
      title,
      rule,
      paths,
      tags,
      relations,
      extra,
      path,
      status: standing?.status ?? (rule === undefined ? "pending" : "active"),
      successor: standing?.successor,
    };
  });
  return listed.sort((a, b) => (a.id === b.id ? byText(a.path, b.path) : a.id < b.id ? -1 : 1));
}

export function countByStatus(entries: readonly Standing[]): Record<Status, number> {
  const counts = Object.fromEntries(STATUSES.map((status) => [status, 0])) as Record<Status, number>;
  for (const { status } of entries) counts[status]++;
  return counts;
}

/** Formats the counts, as in "2 pending, 4 active". */
export function tallyText(counts: Record<Status, number>): string {
  return STATUSES.toReversed()
    .flatMap((status) => (counts[status] > 0 ? `${counts[status]} ${status}` : []))
    .join(", ");
}

/** Whether an entry only withdraws, redacts or corrects another. It has no rule, but is not an incident waiting for one. */
export function isCorrection({ status, relations }: ListedEntry): boolean {
  return (
    status === "pending" && !relations.recurs && Boolean(relations.withdraws ?? relations.redacts ?? relations.corrects)
  );
}
