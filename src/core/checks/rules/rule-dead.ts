import { someOf } from "../../../lib/base/text.ts";
import type { DeadPath } from "../../model/rules/dead-paths.ts";
import { AGENTS_DIR } from "../../model/rules/locations.ts";
import { namedFilesOf } from "../../model/rules/moved-code.ts";
import type { Check, Found } from "../check.ts";
import type { Words } from "../wording/wording.ts";

type DeadPathFault = DeadPath & { code: "rule-dead" };

export function deadPathFinding(dead: DeadPath): Found<DeadPathFault> {
  return { code: "rule-dead", severity: "warning", commit: undefined, ...dead };
}

function deadPathWords({ glob, cause, meant, movedTo = [] }: DeadPath): Words {
  const dead = `This rule's path "${glob}" matches no file`;
  const words: Record<DeadPath["cause"], Words> = {
    "no-file": {
      message: `${dead}, so the rule does nothing there.${meant ? ` Did you mean "${meant}"?` : ""}`,
      advice: "Correct the path, or take it out. If its files are still to come, leave it.",
    },
    emptied: {
      message: `${dead} after this change, so the rule does nothing there.`,
      advice: "If its files moved, give the rule their new path. If they are gone for good, take the path out.",
    },
    "moved-out": {
      message: `This change moves code from "${glob}" to ${someOf(movedTo)}, where this rule's guards don't reach.`,
      advice: `If they should follow it, add the new path to the rule's "paths", or to the "in" of a guard that has one.`,
    },
    excluded: {
      message: `${dead} that a "!" beside it does not take out.`,
      advice: "Narrow the exclusion, or take the path out.",
    },
    "not-a-glob": {
      message: `${dead}, and does not look like a glob.`,
      advice: 'Write it from the top of the project, such as "src/**/*.{ts,js}", and not as a regular expression.',
    },
    several: { message: `${dead}: it is read as one name.`, advice: `Make a list of it: [${meant}]` },
  };
  return words[cause];
}

export const ruleDead: Check<DeadPathFault> = {
  watches: {
    paths: (_, rules) => [
      `**/${AGENTS_DIR}/rules`,
      // Use "**/" for the project's folder, whose name may contain glob characters.
      ...namedFilesOf(rules).map(({ rule, glob }) => (rule.project === "" ? glob : `**/${glob}`)),
    ],
    deletions: true,
  },
  skipsHistory: true,
  run: ({ deadPaths = [] }) => deadPaths.map(deadPathFinding),
  auditTip: ({ deadPaths = [] }) => deadPaths.map(deadPathFinding),
  codes: { "rule-dead": { about: "file", words: deadPathWords } },
};
