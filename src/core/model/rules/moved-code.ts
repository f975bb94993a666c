import { isExclusion } from "../../../lib/formats/globs/glob.ts";
import { type Guard, kindOfGuard } from "../../guards/registry.ts";
import type { AgentDocument } from "./document.ts";
import { globsOfGuard } from "./reach.ts";
import { distinctLines, sizeOfLines } from "./renames.ts";
import type { RuleGuard } from "./violations.ts";

/** A guard's glob that is one file's name, as `promote --fix` writes them. */
export interface NamedFile extends RuleGuard {
  glob: string;
}

const FILE_NAME = /^[^*?{]*[^*?{/]\.\w+$/;
/** Fewer moved lines than this may be just a licence header or imports. */
const FEWEST_LINES = 3;

/** Whether moving code out of a file escapes this guard. Other guards refuse the removal, or ignore the content. */
function missesMovedCode(guard: Guard): boolean {
  const { reads, runsCommand, keepsText } = kindOfGuard(guard);
  return Boolean(reads ?? runsCommand) && !keepsText;
}

/** The guards' globs that name a single file. Unlike a folder, such a glob is meant to follow the code in it. */
export function namedFilesOf(rules: readonly AgentDocument[]): NamedFile[] {
  return rules
    .filter(({ pack }) => !pack)
    .flatMap((rule) =>
      rule.guards.filter(missesMovedCode).flatMap((guard) =>
        globsOfGuard(rule, guard)
          .filter((glob) => !isExclusion(glob) && FILE_NAME.test(glob))
          .map((glob) => ({ rule, guard, glob })),
      ),
    );
}

/** The lines that `before` has and `after` has nowhere. */
export function lostLines(before: string | undefined, after: string | undefined): Set<string> {
  const kept = distinctLines({ text: after });
  return new Set([...distinctLines({ text: before })].filter((line) => !kept.has(line)));
}

/** Whether at least half of what a file gains consists of lines that another file lost. */
export function isMadeOf(text: string | undefined, lost: ReadonlySet<string>): boolean {
  const lines = [...distinctLines({ text })];
  const moved = lines.filter((line) => lost.has(line));
  return moved.length >= FEWEST_LINES && sizeOfLines(moved) * 2 >= sizeOfLines(lines);
}
