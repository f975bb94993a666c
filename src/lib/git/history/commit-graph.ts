/** A commit's place in history. */
export interface CommitLinks {
  id: string;
  parents: string[];
  /** The committer's time, in seconds. */
  time: number;
}

/** Sorts like `git rev-list --date-order`: children before their parents, and otherwise newest first. */
export function inDateOrder<T extends CommitLinks>(commits: readonly T[], tips: readonly string[]): T[] {
  const waiting = new Map(commits.map((commit) => [commit.id, { commit, children: 0 }]));
  for (const { parents } of commits) {
    for (const parent of parents) {
      const one = waiting.get(parent);
      if (one) one.children++;
    }
  }
  // Commits whose children are all listed, oldest first. On equal times, the one that was ready first is popped first.
  const ready: T[] = [];
  const offer = (id: string, listedChildren: number): void => {
    const one = waiting.get(id);
    if (!one) return;
    one.children -= listedChildren;
    if (one.children === 0) ready.splice(ready.findLastIndex(({ time }) => time < one.commit.time) + 1, 0, one.commit);
  };
  for (const tip of new Set(tips)) offer(tip, 0);
  const ordered: T[] = [];
  for (let commit = ready.pop(); commit; commit = ready.pop()) {
    ordered.push(commit);
    for (const parent of commit.parents) offer(parent, 1);
  }
  return ordered;
}

/**
 * A commit graph that includes every ancestor of its commits. The packed form has two lines. The first is the sorted
 * ids, so `has` can search it without parsing. The second is 32-bit numbers in base64: the offset of each commit's
 * parent list, then the lists.
 */
export class CommitGraph {
  private readonly idLength: number;
  private readonly packedCount: number;
  private packedNumbers: DataView | undefined;
  private readonly added: { id: string; parents: number[] }[] = [];
  private readonly addedNumbers = new Map<string, number>();

  constructor(private readonly packed = "") {
    this.idLength = packed.indexOf(" ");
    this.packedCount = this.idLength < 0 ? 0 : packed.indexOf("\n") / (this.idLength + 1);
  }

  get size(): number {
    return this.packedCount + this.added.length;
  }

  has(id: string): boolean {
    return this.numberOf(id) >= 0;
  }

  /** Adds a commit. Its parents must have been added first. */
  add({ id, parents }: Pick<CommitLinks, "id" | "parents">): void {
    this.addedNumbers.set(id, this.size);
    this.added.push({ id, parents: parents.map((parent) => this.numberOf(parent)) });
  }

  /** The commits reachable from `tips` but not from `excluded`, in no particular order. */
  between(tips: readonly string[], excluded: readonly string[]): string[] {
    return this.numbersBetween(tips, excluded).map((number) => this.idOf(number));
  }

  countBetween(tips: readonly string[], excluded: readonly string[]): number {
    return this.numbersBetween(tips, excluded).length;
  }

  /** Leaves out each commit that is an ancestor of another. */
  newest(ids: readonly string[]): string[] {
    const distinct = [...new Set(ids)];
    if (distinct.length < 2) return distinct;
    const isReached = new Uint8Array(this.size);
    const parents: number[] = [];
    for (const id of distinct) this.pushParents(this.numberOf(id), parents);
    this.reach(parents, isReached);
    return distinct.filter((id) => !isReached[this.numberOf(id)]);
  }

  /** Serializes the graph without the commits in `leftOut`, which must include all of their descendants. */
  pack(leftOut: ReadonlySet<string>): string {
    const ids = Array.from({ length: this.size }, (_, number) => this.idOf(number));
    const kept = [...ids.keys()]
      .filter((number) => !leftOut.has(ids[number] ?? ""))
      .sort((a, b) => ((ids[a] ?? "") < (ids[b] ?? "") ? -1 : 1));
    const places = new Uint32Array(this.size);
    for (const [place, number] of kept.entries()) places[number] = place;
    const parents: number[] = [];
    const ends = kept.map((number) => this.pushParents(number, parents).length);
    const starts = [0, ...ends].map((at) => at + kept.length + 1);
    const numbers = Buffer.alloc((starts.length + parents.length) * 4);
    for (const [at, number] of starts.concat(parents.map((parent) => places[parent] ?? 0)).entries())
      numbers.writeUInt32BE(number, at * 4);
    return kept.length === 0 ? "" : `${kept.map((number) => ids[number]).join(" ")} \n${numbers.toString("base64")}`;
  }

  private numbersBetween(tips: readonly string[], excluded: readonly string[]): number[] {
    const isReached = new Uint8Array(this.size);
    const reachFrom = (ids: readonly string[]): number[] =>
      this.reach(
        ids.map((id) => this.numberOf(id)),
        isReached,
      );
    reachFrom(excluded);
    return reachFrom(tips);
  }

  /** Marks the commits in `next` and their ancestors, and returns the newly marked ones. */
  private reach(next: number[], isReached: Uint8Array): number[] {
    const found: number[] = [];
    for (let number = next.pop(); number !== undefined; number = next.pop()) {
      if (isReached[number]) continue;
      isReached[number] = 1;
      found.push(number);
      this.pushParents(number, next);
    }
    return found;
  }

  private idOf(number: number): string {
    if (number >= this.packedCount) return this.added[number - this.packedCount]?.id ?? "";
    const at = number * (this.idLength + 1);
    return this.packed.slice(at, at + this.idLength);
  }

  /** Appends a commit's parents to `onto`. A walk calls this for every commit, so it avoids allocating an array. */
  private pushParents(number: number, onto: number[]): number[] {
    if (number >= this.packedCount) {
      onto.push(...(this.added[number - this.packedCount]?.parents ?? []));
      return onto;
    }
    this.packedNumbers ??= this.unpackNumbers();
    const numbers = this.packedNumbers;
    const end = numbers.getUint32(number * 4 + 4);
    for (let at = numbers.getUint32(number * 4); at < end; at++) onto.push(numbers.getUint32(at * 4));
    return onto;
  }

  private unpackNumbers(): DataView {
    const bytes = Buffer.from(this.packed.slice(this.packedCount * (this.idLength + 1) + 1), "base64");
    return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  private numberOf(id: string): number {
    const added = this.addedNumbers.get(id);
    if (added !== undefined) return added;
    for (let [low, high] = [0, this.packedCount]; low < high; ) {
      const middle = (low + high) >> 1;
      const other = this.idOf(middle);
      if (other === id) return middle;
      if (other < id) low = middle + 1;
      else high = middle;
    }
    return -1;
  }
}
