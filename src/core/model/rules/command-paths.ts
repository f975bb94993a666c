import { inProject } from "./locations.ts";

/** Splitting a command with this puts the words that may be paths at the odd indexes. */
const PATH_WORD = /([\p{L}\d_@.*?/+-]+)/u;

/** The words of a command that may be paths, relative to its project's folder. */
export function pathWordsOf(command: string): string[] {
  return command.split(PATH_WORD).filter((_, at) => at % 2 === 1);
}

function fromTop(project: string, word: string): string {
  return inProject(project, word.replace(/^\.\//, ""));
}

/** Whether a command that runs in `project` names this file. */
export function namesFile(command: string, project: string, path: string): boolean {
  return pathWordsOf(command).some((word) => fromTop(project, word) === path);
}

/** Splits a path word into its literal start, from the repository root, and the rest from the first wildcard. */
function splitAtWildcard(project: string, word: string): [start: string, rest: string] {
  const path = fromTop(project, word).replace(/\/(?:\.\.\.)?$/, "");
  const at = path.search(/\/[^/]*[*?]|$/);
  return [path.slice(0, at), path.slice(at)];
}

/**
 * Whether the command `now` differs from `old` only in paths, each updated to where all its files moved. `removed` maps
 * each file that the change removes to its new path, if it was renamed.
 */
export function followsRenames(
  old: string,
  now: string,
  project: string,
  removed: ReadonlyMap<string, string | undefined>,
  isStillThere: (path: string) => boolean,
): boolean {
  const isMoved = (oldWord: string, newWord: string): boolean => {
    const [[from, rest], [to, newRest]] = [splitAtWildcard(project, oldWord), splitAtWildcard(project, newWord)];
    const files = [...removed].filter(([path]) => path === from || path.startsWith(`${from}/`));
    const wentAlong = files.every(([path, moved]) => moved === to + path.slice(from.length));
    return rest === newRest && files.length > 0 && wentAlong && !isStillThere(from);
  };
  const [before, after] = [old.split(PATH_WORD), now.split(PATH_WORD)];
  return (
    before.length === after.length &&
    before.every((word, at) => word === after[at] || (at % 2 === 1 && isMoved(word, after[at] ?? "")))
  );
}
