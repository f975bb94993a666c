import * as z from "zod/mini";
import { type GuardKind, textsSchema } from "../guard-kind.ts";

/** Stands for the step that lands the rule, since a squash gives the fix another id. */
export const FIX_OF_THIS_RULE = "with-this-rule";

const FIX = new RegExp(`^(?:${FIX_OF_THIS_RULE}|[\\da-f]{7,64}(?:\\.\\.[\\da-f]{7,64})?)$`);

export const keepFix: GuardKind<"keep-fix", string> = {
  key: "keep-fix",
  schema: textsSchema("keep-fix").check(
    z.refine((values) => values.every((value) => FIX.test(value)), {
      error: `"keep-fix" takes a commit's id, two of them as A..B, or ${FIX_OF_THIS_RULE}.`,
    }),
  ),
  atom: (fix, where) => ({
    kind: "must-not",
    text: `Must not undo the fix ${fix === FIX_OF_THIS_RULE ? "that came with this rule" : fix}${where}.`,
  }),
  words: () => ({ says: "keeps a fix, and this change undoes it." }),
};
