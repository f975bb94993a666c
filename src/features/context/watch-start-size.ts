import { rulesIn } from "../../core/model/rules/rulebook.ts";
import type { Project } from "../../core/store/project.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import { unique } from "../../lib/base/text.ts";
import { largeStartWarning } from "./start-size.ts";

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
