import * as z from "zod/mini";
import { type GuardKind, textsSchema } from "../guard-kind.ts";

/** Stands for the step that lands the rule, since a squash gives the fix another id. */
export const FIX_OF_THIS_RULE = "with-this-rule";

const FIX = new RegExp(`^(?:${FIX_OF_THIS_RULE}|[\\da-f]{7,64}(?:\\.\\.[\\da-f]{7,64})?)$`);

/** Where a change undoes a fix. `share` is the part of one hunk's lines, above 0 and up to 1. */
export interface UndonePlace {
  path: string;
  share: number;
}

const USELESS_SETTINGS = {
  in: "it keeps the files that the fix changed",
  level: "it only ever warns",
  exceptions: "it refuses nothing",
} as const;

function fixWords(fix: string): string {
  return `the fix ${fix === FIX_OF_THIS_RULE ? "that came with this rule" : fix}`;
}

export const keepFix: GuardKind<"keep-fix", string> = {
  key: "keep-fix",
  schema: textsSchema("keep-fix").check(
    z.refine((values) => values.every((value) => FIX.test(value)), {
      error: `"keep-fix" takes a commit's id, two of them as A..B, or ${FIX_OF_THIS_RULE}.`,
    }),
  ),
  keepsFix: true,
  checkSettings(settings) {
    const [key, why] = Object.entries(USELESS_SETTINGS).find(([one]) => one in settings) ?? [];
    return key ? { key, cause: `"${key}" means nothing beside "keep-fix": ${why}. Take it out.` } : undefined;
  },
  summary: fixWords,
  atom: (fix, where) => ({ kind: "must-not", text: `Must not undo ${fixWords(fix)}${where}.` }),
  words: ({ undoneIn }) => ({ says: `keeps a fix, and this change undoes lines of it in ${undoneIn}.` }),
};
