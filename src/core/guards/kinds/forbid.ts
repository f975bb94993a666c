import * as z from "zod/mini";
import { splitList } from "../../../lib/formats/values.ts";
import {
  type Breach,
  FILE_ACTS,
  type FileAct,
  type FileChange,
  type GuardKind,
  type GuardTools,
  needsValue,
  textsSchema,
} from "../guard-kind.ts";

const ACTS = { add: "adding", edit: "editing", delete: "deleting" };

const ADVICE = {
  add: undefined,
  edit: "The fix puts the file back, so first copy out what you want to keep.",
  delete: "If you moved it, remove the new copy too.",
};

const act = z.enum(FILE_ACTS, { error: ({ input }) => `"forbid" takes add, edit and delete, not "${input}".` });

/** All the acts of one item are one guard. */
const schema = z.pipe(
  z.pipe(
    textsSchema("forbid"),
    z.transform((texts): unknown => [splitList(texts.join().toLowerCase())]),
  ),
  z.array(z.array(act).check(z.minLength(1, needsValue("forbid")))),
);

/** Where deleting is forbidden, every rename is refused already. */
function followsRenames(acts: readonly FileAct[]): boolean {
  return acts.includes("edit") && !acts.includes("delete");
}

function forbiddenActs(acts: FileAct[], files: readonly FileChange[], { reaches }: GuardTools): Breach[] {
  return files.flatMap(({ path, act: how, renamedFrom, isEditedInMove }): Breach[] => {
    // At a guard's new location, a file counts as added only if it is not a rename.
    if (acts.includes(how) && (reaches(path, "now") || (how === "add" && !renamedFrom))) return [{ path, how }];
    const isEdit = renamedFrom && isEditedInMove && followsRenames(acts) && reaches(renamedFrom.path, "now");
    return isEdit ? [{ path, how: "edit", movedFrom: renamedFrom.path }] : [];
  });
}

export const forbid: GuardKind<"forbid", FileAct[]> = {
  key: "forbid",
  schema,
  choices: FILE_ACTS,
  flag: { argument: "acts", help: "have git refuse these: add,edit,delete" },
  followsRenames,
  goesWithFiles: true,
  forbidsNewFiles: (acts) => acts.includes("add"),
  judge: forbiddenActs,
  atom: (acts, where) => ({ kind: "must-not", text: `Must not ${acts.join(" or ")} a file${where}; git refuses it.` }),
  words({ how, movedFrom }) {
    if (movedFrom !== undefined)
      return {
        says: `forbids editing this file, which was ${movedFrom}.`,
        advice: "It may move, but only with the text that it had.",
        fix: "edit",
      };
    const done = act.parse(how);
    // An added file may be the only copy of someone's work, so it is only taken out of git.
    return {
      says: `forbids ${ACTS[done]} this file.`,
      advice: ADVICE[done],
      fix: done === "add" ? "unstage" : "restore",
    };
  },
};
