import type { Repository } from "../repository.ts";
import type { Commit } from "./commits.ts";

export function listMergeBases(repository: Repository, one: string, other: string): Promise<string[]> {
  return repository.lines(["merge-base", "--all", one, other]);
}

/** Answers ancestry questions in memory, for a list of commits in topological order, children first. */
export class Ancestry {
  private readonly position: Map<string, number>;

  constructor(private readonly commits: readonly Commit[]) {
    this.position = new Map(commits.map(({ id }, at) => [id, at]));
  }

  get(id: string | undefined): Commit | undefined {
    return this.commits[this.position.get(id ?? "") ?? -1];
  }

  /** The commits reachable from `tips` but not from `excluded`. The walk stops once only excluded commits remain. */
  between(tips: readonly string[], excluded: readonly string[]): Commit[] {
    const isWanted = new Map<number, boolean>();
    let wantedLeft = 0;
    let first = this.commits.length;
    const mark = (id: string, wanted: boolean): void => {
      const at = this.position.get(id);
      if (at === undefined || isWanted.get(at) === false || isWanted.get(at) === wanted) return;
      wantedLeft += wanted ? 1 : isWanted.has(at) ? -1 : 0;
      isWanted.set(at, wanted);
      first = Math.min(first, at);
    };
    for (const id of excluded) mark(id, false);
    for (const id of tips) mark(id, true);
    const found: Commit[] = [];
    for (let at = first; wantedLeft > 0; at++) {
      const [wanted, commit] = [isWanted.get(at), this.commits[at]];
      if (wanted === undefined || !commit) continue;
      if (wanted) wantedLeft--;
      if (wanted) found.push(commit);
      for (const parent of commit.parents) mark(parent, wanted);
    }
    return found;
  }

  /** The commits in `ids` that are not a parent of another commit in `ids`. */
  tipsOf(ids: ReadonlySet<string>): string[] {
    const parents = new Set([...ids].flatMap((id) => this.get(id)?.parents ?? []));
    return [...ids].filter((id) => !parents.has(id));
  }

  firstParentLine(tip: string | undefined): Commit[] {
    const line: Commit[] = [];
    for (let commit = this.get(tip); commit; commit = this.get(commit.parents[0])) line.push(commit);
    return line;
  }
}
