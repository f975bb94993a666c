import { inProject } from "./locations.ts";

/** Splits a command so that what may be a path stands at the odd places. */
const PATH_WORD = /([\p{L}\d_@.*?/+-]+)/u;

/** The words of a command that may be paths, from its project's folder. */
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

/** A file, a folder or the folder of a glob, and the rest of the glob. */
function splitAtWildcard(project: string, word: string): [start: string, rest: string] {
  const path = fromTop(project, word).replace(/\/(?:\.\.\.)?$/, "");
  const at = path.search(/\/[^/]*[*?]|$/);
  return [path.slice(0, at), path.slice(at)];
}

/**
 * Whether `now` is the command `old` with only its paths changed, each to where all its files went. `removed` has each
 * file that a change takes away, with its new path if it was renamed.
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
