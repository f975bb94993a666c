import { citedIds, ledgerLineOf } from "../../core/model/ledger/line.ts";
import { fieldsOf } from "../../lib/formats/commit-message.ts";
import type { CommitWithMessage } from "../../lib/git/history/commit-changes.ts";

/** How many entries a commit's `Ledger:` line cites, by ID or by title. */
export function countCitedBy({ subject, body }: CommitWithMessage): number {
  const line = /^ledger:/im.test(body) ? ledgerLineOf(fieldsOf(`${subject}\n\n${body}`)) : undefined;
  return citedIds(line).length + (line?.kind === "new" ? line.titles.length : 0);
}

/** Returns a test of whether any of the texts mentions a commit's id, in full or by at least seven characters. */
export function namedCommitTest(texts: readonly string[]): (commit: string) => boolean {
  const named = new Set(texts.flatMap((text) => text.match(/\b[\da-f]{7,64}\b/g) ?? []));
  const lengths = [...new Set([...named].map(({ length }) => length))];
  return (commit) => lengths.some((length) => named.has(commit.slice(0, length)));
}

/**
 * The suspect commits that a merge has covered by citing at least as many entries as it brought suspects. So one entry
 * covers a branch's single fix, but not a release's forty. `commits` must list children before parents.
 */
export function answeredByMerges(commits: readonly CommitWithMessage[], suspects: ReadonlySet<string>): Set<string> {
  const unvisited = new Map(commits.map((commit) => [commit.id, commit]));
  const line: CommitWithMessage[] = [];
  for (let step = commits[0]; step; step = unvisited.get(step.parents[0] ?? "")) line.push(step);
  for (const { id } of line) unvisited.delete(id);
  const answered = new Set<string>();
  for (const step of line.reverse()) {
    const reached = step.parents.slice(1);
    const brought: string[] = [];
    // Breadth-first: the loop appends to `reached`.
    for (const id of reached) {
      const commit = unvisited.get(id);
      if (!commit) continue;
      unvisited.delete(id);
      reached.push(...commit.parents);
      if (suspects.has(id)) brought.push(id);
    }
    if (brought.length > 0 && countCitedBy(step) >= brought.length) for (const id of brought) answered.add(id);
  }
  return answered;
}
