import type { Repository } from "../repository.ts";

const MOST_ENTRIES = 500;

/** Recent commits made by `git commit` in this checkout, each with the previous HEAD. Merges are left out. */
export async function listCommitsMadeHere(
  repository: Repository,
): Promise<{ commit: string; before: string | undefined }[]> {
  const rows = await repository.lines([
    "log",
    "-g",
    `-${MOST_ENTRIES}`,
    "--no-show-signature",
    "--format=%H %gs",
    "HEAD",
    "--",
  ]);
  const idOf = (row: string): string => row.slice(0, row.indexOf(" "));
  return rows.flatMap((row, at) => {
    const earlier = rows[at + 1];
    const isKnown = earlier === undefined ? /^\w+ commit \(initial\):/ : /^\w+ commit(?: \(amend\))?:/;
    return isKnown.test(row) ? [{ commit: idOf(row), before: earlier && idOf(earlier) }] : [];
  });
}
