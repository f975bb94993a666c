import { unique } from "../../../lib/base/text.ts";
import { literalSource } from "../../../lib/formats/escape-pattern.ts";

const VERSION = /\bv?\d+\.\d+\.\d+(?:[-+][\w.+-]*\w)?/g;
const VERSION_PATTERN = "v?[0-9]+[.][0-9][^ ]*";
/** All that a release's subject may say beside its version. Any other word could be a dependency's name, or a fix. */
const RELEASE_WORDS =
  /^(?:\W|chore|build|ci|skip|release[ds]?|publish|prepare|bump|new|version|tag|for|to|main|master)*$/i;
const MOST_PATTERNS = 3;

/** Patterns for the subjects, newest first, that only announce a version, such as "chore(release): 1.2.0". */
export function releasePatterns(subjects: readonly string[]): string[] {
  const shapes = subjects
    .map((subject) => subject.split(VERSION))
    .filter(
      (parts) =>
        (parts.length > 1 || /^(?:publish|version packages)$/i.test(parts.join())) &&
        RELEASE_WORDS.test(parts.join(" ")),
    );
  return unique(shapes.map((parts) => `^${parts.map(literalSource).join(VERSION_PATTERN)}$`)).slice(0, MOST_PATTERNS);
}
