import * as z from "zod/mini";
import type { SimpleCommand } from "../../lib/formats/simple-commands.ts";
import type { KeptTestVerdict } from "./kinds/keep-test.ts";
import type { GuardSettings } from "./settings.ts";

export const FILE_ACTS = ["add", "edit", "delete"] as const;
export type FileAct = (typeof FILE_ACTS)[number];

export interface FileLine {
  line: number;
  text: string;
  /** The line above, if it has a `ledgerline-allow`. */
  above?: string;
}

export interface FileChange {
  path: string;
  act: FileAct;
  /** With LF line ends. Undefined for a deleted or binary file, and where no guard of the file `reads` it. */
  text?: string;
  /** The file's texts in the target and in each landed ancestor of the change. */
  earlier: string[];
  /** Which of the file's texts were truncated at the size limit. */
  cutOff?: { text: boolean; earlier: boolean };
  /** The two ends of a rename. They are looked for only where a guard needs them. */
  renamedFrom?: FileChange;
  renamedTo?: FileChange;
  /** The file was renamed and its content changed. */
  isEditedInMove?: boolean;
}

/**
 * How a file loses required text. "no-match": a scan found it in no file. "last-match": an exception let the last go.
 */
type Loss = "match-removed" | "file-removed" | "moved-away" | "no-match" | "last-match";

/** What a guard refuses: a whole file, an added line ("text"), or a match that starts on a line. */
export type Breach = { path: string; movedFrom?: string } & (
  | { how: FileAct }
  | { how: Loss; quoted: string; movedTo?: string; isLast?: boolean }
  | ({ how: "text" | "match"; quoted: string } & FileLine)
);

export interface TextMatch {
  index: number;
  text: string;
}

/** The helpers that a guard kind's `judge` is given. */
export interface GuardTools {
  /** The first match, or with flag `g` every match. The judge can stop a search that takes too long. */
  search(expression: RegExp, text: string, path: string, line?: number): TextMatch[];
  /** Whether this guard accepts exceptions, and the line or the one above has a `ledgerline-allow` for it. */
  isExcused(line: FileLine): boolean;
  /** Whether the guard applies to a path: before the change, or once it has landed. */
  reaches(path: string, when: "now" | "afterwards"): boolean;
  /** The changed files that the guard reaches only once the change has landed. */
  newlyReached(): FileChange[];
}

export interface BreachContext {
  how: Breach["how"] | "verify" | "kept-test" | "test-lost";
  /** The line, the match or the command. */
  quoted: string | undefined;
  movedFrom?: string;
  movedTo?: string;
  /** Why the command could not run, in which case its failure says nothing about the code. */
  unrunCause?: string;
  keptTest?: KeptTestVerdict;
  /** The file in which the change undoes lines of the rule's fix. */
  undoneIn?: string;
  /** The command that runs Ledgerline. */
  tool: string;
  isCommitted: boolean;
}

export interface BreachWords {
  /** The rest of the sentence after the rule's name, such as "forbids this line". */
  says: string;
  advice?: string;
  /** What fixes it: taking the file out of git's index, putting it back as it was, or an edit by hand. */
  fix?: "unstage" | "restore" | "edit";
}

/**
 * All that is known of one key under a rule's `enforce`. Code outside `kinds/` asks these traits, and never compares a
 * guard's key. Only `key`, `schema`, `atom` and `words` are required.
 */
export interface GuardKind<Key extends string, Value extends string | string[]> {
  // How the guard is written.
  key: Key;
  /** Reads what follows the key. Each text gives one guard, unless the kind has `choices`. */
  schema: z.ZodMiniType<Value[]>;
  /** The value is a list of these words, which together are one guard. */
  choices?: readonly string[];
  /** The value is a regular expression, and this is what it is tried on. */
  pattern?: "line" | "file" | "command";
  /** The option `--KEY <argument>` of `rule add`, `rule edit` and `promote`. Without it, no flag adds the guard. */
  flag?: { argument: string; help: string };
  /** Finds a problem with the value that is too slow to check every time the rule is read. */
  findProblem?(value: Value): string | undefined;
  /** Says what is wrong with the settings beside the guard, and under which key. */
  checkSettings?(settings: GuardSettings): { key: string; cause: string } | undefined;
  /** Whether the guard would refuse this command, or a file with only this text. Tests `catches` and `spares`. */
  refuses?(value: Value, sample: string, settings?: GuardSettings): boolean;

  // Who enforces the guard.
  /** Every gate judges the changed files that the guard reaches. Only such a guard takes exceptions. */
  judge?(value: Value, files: readonly FileChange[], tools: GuardTools): Breach[];
  /** An agent's hook asks before its shell runs a command. Neither `in` nor the rule's `paths` limit such a guard. */
  judgeCommand?(value: Value, command: SimpleCommand, settings?: GuardSettings): boolean;
  /** The value is a shell command that must pass. `verify`, a push and a proof run it. */
  runsCommand?: true;
  /** The value names a test that must pass, and `in` its file. `verify` and a push ask its runner. */
  runsTest?: true;
  /** The value names a fix. `report` and an agent's hooks warn where a change undoes it, and nothing refuses that. */
  keepsFix?: true;

  // What `judge` needs, and what the guard refuses.
  /** The files' texts are read. For "files", renames are followed too. */
  reads?: "lines" | "files";
  /** Whether renames are followed for this value, though no text is read. */
  followsRenames?(value: Value): boolean;
  /** Where a change moves the guard along with its files, `judge` gets the files of the new place too. */
  goesWithFiles?: true;
  /**
   * The guard refuses removed text, not added text. If even deleting all its files would not breach it, it protects
   * nothing: `rule scan` then asks `words` for "no-match", and the lesson doesn't count as guarded.
   */
  keepsText?: true;
  /** Whether the guard refuses every new file, so that its paths are expected to match nothing. */
  forbidsNewFiles?(value: Value): boolean;

  // The guard's wording.
  /** The value for a reader, where it does not speak for itself. */
  summary?(value: Value): string;
  /** What an agent is told beforehand. `where` is "" or " in src/**". `level: warn` rewords a final "refuses it." */
  atom(value: Value, where: string): { kind: "must-not" | "must-verify"; text: string };
  words(context: BreachContext): BreachWords;
}

export function needsValue(key: string): { error: string } {
  return { error: `"${key}" needs a value, in single quotes if it is a pattern.` };
}

/** One text, or a list of at least one. */
export function textsSchema(key: string): z.ZodMiniType<string[]> {
  const missing = needsValue(key);
  return z.pipe(
    z.transform((value): unknown => [value].flat()),
    z.array(z.string(missing).check(z.regex(/\S/, missing))).check(z.minLength(1, missing)),
  );
}
