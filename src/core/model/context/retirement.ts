import { oneLine } from "../../../lib/base/text.ts";
import { tidyGlobs } from "../../../lib/formats/globs/glob-list.ts";
import type { AgentDocument } from "../rules/document.ts";
import { atomsOf } from "./atoms.ts";

/** A preference as `prefer` is given it. */
interface NewPreference {
  text: string;
  over?: string;
  topic?: string;
  path?: string[];
}

function folded(choice: string): string {
  return oneLine(choice).toLowerCase().replace(/\.$/, "");
}

/** The topic of a preference that names none: the sorted pair, so that "b over a" retires "a over b". */
export function defaultTopic(choice: string, over = ""): string {
  const pair = [choice, over].map((side) => oneLine(side).toLowerCase()).filter(Boolean);
  return pair.sort().join(" or ");
}

/**
 * Whether a new preference takes an old one's place. It does on the same topic. It also does if it is preferred over the
 * old one's choice wherever that applied, unless each was given a topic of its own.
 */
export function isRetiredBy(old: AgentDocument, { text, over, topic, path = [] }: NewPreference): boolean {
  if (old.topic === (topic?.toLowerCase() ?? defaultTopic(text, over))) return true;
  // A note with several preferences would be withheld whole.
  const [atom, ...more] = atomsOf(old);
  if (!over || !atom || more.some(({ kind }) => kind === "preference")) return false;
  const choice = /^prefer (.+?)(?: (?:over|rather than|instead of) .*)?$/.exec(folded(atom.text.slice(0, 2000)))?.[1];
  if (choice !== folded(over)) return false;
  if (topic !== undefined && old.topic !== undefined && old.topic !== defaultTopic(choice, atom.over)) return false;
  const globs = tidyGlobs(path);
  return globs.length === 0 || (old.paths.length > 0 && old.paths.every((glob) => globs.includes(glob)));
}
