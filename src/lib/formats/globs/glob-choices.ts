/** Braces that hold a comma, and no other braces. */
const CHOICE = /(?<!\\)\{[^{},]*,[^{}]*\}/;

/** Where the last outermost choice starts and ends, and its alternatives. */
function lastChoiceIn(glob: string): { start: number; end: number; alternatives: string[] } | undefined {
  // Inner choices are blanked out first, which leaves only the outer one's commas.
  let [blanked, last] = [glob, undefined as RegExpExecArray | undefined];
  for (let found = CHOICE.exec(blanked); found; found = CHOICE.exec(blanked)) {
    last = found;
    blanked = blanked.replace(CHOICE, "_".repeat(found[0].length));
  }
  if (!last) return undefined;
  const start = last.index;
  const alternatives = [...last[0].matchAll(/(^\{|,\s*)([^,}]*)/g)].map(({ index, 0: whole, 1: lead = "" }) =>
    glob.slice(start + index + lead.length, start + index + whole.length),
  );
  return { start, end: start + last[0].length, alternatives };
}

/** One glob for each way to choose in its braces: `{a,b}/c` gives `a/c` and `b/c`. Undefined if there are over `most`. */
export function expandChoices(glob: string, most: number): string[] | undefined {
  const choice = lastChoiceIn(glob);
  if (!choice) return [glob];
  const heads = expandChoices(glob.slice(0, choice.start), most);
  if (!heads) return undefined;
  const chosen: string[] = [];
  for (const alternative of choice.alternatives) {
    const ways = expandChoices(alternative, most);
    if (!ways || heads.length * (chosen.length + ways.length) > most) return undefined;
    chosen.push(...ways);
  }
  return heads.flatMap((head) => chosen.map((one) => head + one + glob.slice(choice.end)));
}
