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
/** Fewer lines may be a licence header or imports. */
const FEWEST_LINES = 3;

/** Any other guard refuses the loss itself, or doesn't care what a file holds. */
function missesMovedCode(guard: Guard): boolean {
  const { reads, runsCommand, keepsText } = kindOfGuard(guard);
  return Boolean(reads ?? runsCommand) && !keepsText;
}

/** A folder or a wildcard says where a rule ends, so code may leave it. A file's name only says where the code was. */
export function namedFilesOf(rules: readonly AgentDocument[]): NamedFile[] {
  return rules.flatMap((rule) =>
    rule.guards.filter(missesMovedCode).flatMap((guard) =>
      globsOfGuard(rule, guard)
        .filter((glob) => !isExclusion(glob) && FILE_NAME.test(glob))
        .map((glob) => ({ rule, guard, glob })),
    ),
  );
}

/** The lines that an edit takes out of a file altogether. */
export function lostLines(before: string | undefined, after: string | undefined): Set<string> {
  const kept = distinctLines({ text: after });
  return new Set([...distinctLines({ text: before })].filter((line) => !kept.has(line)));
}

/** Whether at least half of a new file is lines that another lost. */
export function isMadeOf(text: string | undefined, lost: ReadonlySet<string>): boolean {
  const lines = [...distinctLines({ text })];
  const moved = lines.filter((line) => lost.has(line));
  return moved.length >= FEWEST_LINES && sizeOfLines(moved) * 2 >= sizeOfLines(lines);
}
