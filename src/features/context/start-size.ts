import { atomsText, servedAtoms } from "../../core/model/context/context-text.ts";
import { type Passage, selectContext } from "../../core/model/context/selection.ts";
import type { Rulebook } from "../../core/model/rules/rulebook.ts";
import { rulesIn } from "../../core/model/rules/rulebook.ts";
import type { Project } from "../../core/store/project.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import { counted, unique } from "../../lib/base/text.ts";

/** About 4,000 tokens, and more than some clients take from a hook. */
const LARGE_BYTES = 16_000;

/** A starting context that is already too large is reported again only if it grows by this much. */
const NOTABLE_GROWTH_BYTES = 1000;

const MOST_CAUSES = 5;

function sizesAtStart(book: Rulebook, here: string): { passage: Passage; bytes: number }[] {
  return selectContext(book, [], { here })
    .passages.map((passage) => ({ passage, bytes: Buffer.byteLength(atomsText(servedAtoms([passage]))) }))
    .sort((a, b) => b.bytes - a.bytes);
}

const total = (sizes: readonly { bytes: number }[]): number => sizes.reduce((sum, { bytes }) => sum + bytes, 0);
const kilobytes = (bytes: number): string => `${Math.max(1, Math.round(bytes / 1000))} KB`;

/** Warns when a change makes an agent's starting context in the folder `here` too large, or much larger. */
function largeStartWarning(before: Rulebook, after: Rulebook, here: string): string | undefined {
  const sizes = sizesAtStart(after, here);
  const now = total(sizes);
  if (now <= LARGE_BYTES) return undefined;
  const was = total(sizesAtStart(before, here));
  if (was > LARGE_BYTES && now - was < NOTABLE_GROWTH_BYTES) return undefined;
  const causes = sizes
    .slice(0, MOST_CAUSES)
    .map(
      ({ passage: { source, isList, atoms }, bytes }) =>
        `  ${kilobytes(bytes).padStart(6)}  ${source}${isList ? ` (the triggers of ${counted(atoms.length, "rule")})` : ""}`,
    );
  return [
    `With this change, every agent${here && ` in ${here}`} starts with ${kilobytes(now)} of rules, up from ${kilobytes(was)}, and a client may cut that short. The largest:`,
    ...causes,
    'In a rule, put "paths" or "actions" in place of "always: true", and it arrives only when it applies. Keep triggers short.',
  ].join("\n");
}

/**
 * Loads the current rules. The returned function warns if a later state makes an agent's starting context too large.
 */
export async function watchStartSize({ reader }: Project): Promise<(later: Project) => Promise<string | undefined>> {
  const before = await loadRules(reader.workingTree);
  return async (later) => {
    const after = await loadRules(later.reader.workingTree);
    // The workspace comes first, since its rules are in every project's starting context.
    for (const here of unique(rulesIn(after).map(({ project }) => project))) {
      const warning = largeStartWarning(before, after, here);
      if (warning) return warning;
    }
    return undefined;
  };
}
