export function editDistance(a: string, b: string): number {
  let above = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let row = 1; row <= a.length; row++) {
    const current = [row];
    for (let column = 1; column <= b.length; column++) {
      const replace = (above[column - 1] ?? 0) + (a[row - 1] === b[column - 1] ? 0 : 1);
      current.push(Math.min(replace, (above[column] ?? 0) + 1, (current[column - 1] ?? 0) + 1));
    }
    above = current;
  }
  return above[b.length] ?? 0;
}

/** The known word that a typo most likely meant. */
export function closestWord(typed: string, known: Iterable<string>): string | undefined {
  let best: string | undefined;
  let bestDistance = typed.length > 3 ? 3 : 2;
  for (const word of known) {
    if (Math.abs(word.length - typed.length) >= bestDistance) continue;
    const distance = editDistance(typed.toLowerCase(), word.toLowerCase());
    if (distance < bestDistance) [best, bestDistance] = [word, distance];
  }
  return best;
}

export function didYouMean(typed: string, known: Iterable<string>): string {
  const meant = closestWord(typed, known);
  return meant === undefined ? "" : ` Did you mean "${meant}"?`;
}

/** Whether the words differ by one added, missing or wrong letter, or by two swapped letters. */
export function isOneTypoFrom(typed: string, word: string): boolean {
  if (typed === word || Math.abs(typed.length - word.length) > 1) return false;
  const distance = editDistance(typed, word);
  return distance === 1 || (distance === 2 && [...typed].sort().join() === [...word].sort().join());
}
