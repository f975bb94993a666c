/** One value, such as a file's text, as it is on each side of a change. */
export interface Sides<T> {
  result: T;
  target: T;
  /** The value in each of the result's newest landed ancestors. */
  bases: T[];
  /** The value at the merge base of the bases, if there are several. */
  fork?: { value: T };
}

export function mapSides<T, U>({ result, target, bases, fork }: Sides<T>, map: (value: T) => U): Sides<U> {
  return { result: map(result), target: map(target), bases: bases.map(map), fork: fork && { value: map(fork.value) } };
}

export async function readSides<T, U>(sides: Sides<T>, read: (value: T) => Promise<U>): Promise<Sides<U>> {
  const { result, target, bases, fork } = mapSides(sides, read);
  const [inResult, inTarget, inBases, inFork] = await Promise.all([result, target, Promise.all(bases), fork?.value]);
  return { result: inResult, target: inTarget, bases: inBases, fork: fork && { value: inFork as U } };
}

/** Whether the change itself made a value: the result has it from neither the target nor one of the `bases`. */
export function isChanged<T>({ result, target, bases, fork }: Sides<T>, same: (a: T, b: T) => boolean): boolean {
  if (same(result, target)) return false;
  const agreeing = bases.filter((base) => same(result, base)).length;
  if (agreeing === 0) return true;
  // Matching a base that still has the fork's old value is no excuse for undoing what another base landed.
  return fork !== undefined && agreeing < bases.length && same(result, fork.value);
}
