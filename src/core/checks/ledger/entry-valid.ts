import type { DecodedText } from "../../../lib/base/bytes.ts";
import { type Problem, valueOr } from "../../../lib/base/result.ts";
import { newDocumentProblem } from "../../../lib/formats/markdown/new-document.ts";
import { CONFIG_PATH } from "../../model/config/policy.ts";
import type { Entry } from "../../model/ledger/entry.ts";
import { idOfPath } from "../../model/ledger/id.ts";
import { packOfId } from "../../model/packs/names.ts";
import type { Change, EntryChange, EntryFile, TipState } from "../change.ts";
import type { Check, Found } from "../check.ts";
import { landedVersions, readEntryFile, sameFile } from "./entry-files.ts";

type EntryFault = { code: "entry-invalid"; cause: string; isDangling?: boolean; idleRedaction?: string };

function danglingFault(id: string): EntryFault {
  return { code: "entry-invalid", cause: `it names ${id}, and no entry has that ID.`, isDangling: true };
}

function relatedIds({ relations }: Pick<Entry, "relations">): string[] {
  return Object.values(relations).flat();
}

/** What is wrong with a readable entry that a change adds. */
function newEntryProblem({ text = "", invalidLine }: EntryFile & Partial<DecodedText>): Problem | undefined {
  return invalidLine === undefined
    ? newDocumentProblem(text)
    : { cause: "this line is not valid text. Save the file as UTF-8.", line: invalidLine };
}

function checkEntryFile(
  file: EntryFile,
  id: string | undefined,
  danglingIds: readonly string[],
  old: readonly EntryFile[] = [],
): Found<EntryFault>[] {
  const about = { code: "entry-invalid", severity: "error", id, path: file.path } as const;
  const parsed = readEntryFile(file);
  if (!parsed.ok) return [{ ...about, ...parsed.problem }];
  const problem = newEntryProblem(file);
  // A redaction need not fix a problem that the entry already had when it landed.
  if (problem && !old.some(newEntryProblem)) return [{ ...about, ...problem }];
  const related = relatedIds(parsed.value);
  const lines = (file.text ?? "").toUpperCase().split("\n");
  return danglingIds
    .filter((dangling) => related.includes(dangling))
    .map((dangling) => ({
      ...about,
      line: lines.findIndex((line) => line.includes(dangling.toUpperCase())) + 1,
      ...danglingFault(dangling),
    }));
}

function checkEntry(entry: EntryChange): Found<EntryFault>[] {
  const old = [...landedVersions(entry).flat(), ...(entry.lastValidVersion?.value ?? [])];
  return entry.files.result
    .filter((file) => !old.some((landed) => sameFile(landed, file)))
    .flatMap((file) => checkEntryFile(file, entry.id, entry.danglingIds, old));
}

/**
 * Refuses a new redaction that removes nothing. History is exempt: earlier releases allowed it, and it can't be fixed.
 */
function checkRedactions(change: Change): Found<EntryFault>[] {
  const drafts = change.entries.filter((entry) => landedVersions(entry).length === 0 && !entry.lastValidVersion);
  const isRewritten = (id: string): boolean =>
    change.entries.some((entry) => entry.id === id) || change.files.some(({ path }) => idOfPath(path) === id);
  return (change.isHistory ? [] : drafts).flatMap(({ id, files, danglingIds }) =>
    files.result.flatMap((file) =>
      (valueOr(readEntryFile(file))?.relations.redacts ?? [])
        .filter((target) => !danglingIds.includes(target) && !isRewritten(target))
        .map((target) => ({
          code: "entry-invalid",
          severity: "error",
          id,
          path: file.path,
          cause: `it redacts ${target}, and this change takes nothing out of that entry.`,
          idleRedaction: target,
        })),
    ),
  );
}

function auditTip({ dir, names, entries, unreadable }: TipState): Found<EntryFault>[] {
  const ids = new Set(names.map(idOfPath));
  const faults = [
    ...unreadable.map((file) => ({ ...file, code: "entry-invalid" as const, id: idOfPath(file.path) })),
    ...entries.flatMap((entry) =>
      relatedIds(entry)
        // A pack may be removed, while the entry that names one of its incidents can never change.
        .filter((id) => !ids.has(id) && !packOfId(id))
        .map((id) => ({ ...danglingFault(id), id: entry.id, path: entry.path })),
    ),
  ];
  return faults.map((fault) => ({ ...fault, severity: "error", path: `${dir}/${fault.path}` }));
}

export const entryValid: Check<EntryFault> = {
  watches: { paths: ({ ledger }) => [ledger.dir, CONFIG_PATH] },
  run: (change) => [
    ...change.entries.flatMap(checkEntry),
    ...change.strays.flatMap((file) => checkEntryFile(file, undefined, [])),
    ...checkRedactions(change),
  ],
  auditTip,
  provesClean: ({ newEntries, holds }) => newEntries?.flatMap(relatedIds).every(holds) ?? false,
  codes: {
    "entry-invalid": {
      about: "entry",
      undoneWhen: ({ isDangling }) => ({ kind: isDangling ? "tip-is-clean" : "file-is-mended" }),
      words: ({ cause, isDangling, idleRedaction }, { tool }) => ({
        message: `This is not a valid entry: ${cause}`,
        advice: isDangling
          ? "Correct the ID or, if that entry is on another branch, bring it here too."
          : idleRedaction
            ? `Stage your edit of ${idleRedaction} too. If the last commit made that edit, join the two: git reset --soft HEAD^\nOr delete this entry, and run: ${tool} add --redacts ${idleRedaction} --remove TEXT`
            : "Fix the file, and stage it again.",
        needsHands: true,
      }),
    },
  },
};
