import { planEdits } from "../../core/apply/derived-files.ts";
import type { Planned } from "../../core/apply/run-operation.ts";
import { requirePackEntries, requireValidDraft } from "../../core/apply/write-entries.ts";
import { readEntryAsWritten, writeEntry } from "../../core/model/ledger/entry.ts";
import { packOfId } from "../../core/model/packs/names.ts";
import { listEntries, ownEntryNamed } from "../../core/store/ledger/named-entries.ts";
import type { Project } from "../../core/store/project.ts";
import { knownLanded } from "../../core/store/protected-branches.ts";
import { toolFor } from "../../core/store/user-paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { valueOr } from "../../lib/base/result.ts";
import { unique } from "../../lib/base/text.ts";
import { withFields } from "../../lib/formats/markdown/front-matter.ts";
import { readProjectText } from "../../lib/system/read.ts";
import { type AddedEntry, draftOf, type EntryInput } from "./add.ts";

/** Rewrites an entry that has not landed. Given texts replace the old ones, and given lists are added to. */
export async function planAmend(project: Project, input: EntryInput & { amend: string }): Promise<Planned<AddedEntry>> {
  const { repository, reader, policy } = project;
  if (input.remove)
    throw usageError(
      "--remove goes with --redacts, and not with --amend.",
      `${toolFor(repository)} add --redacts ${input.amend} --remove TEXT`,
    );
  if (input.corrects) throw usageError("--corrects adds an entry, and --amend changes a draft. Give one of them.");
  const given = draftOf(input);
  const entries = await listEntries(project);
  const { id, path } = ownEntryNamed(project, entries, input.amend);
  const isCorrectable = (input.rule ?? input.path ?? input.body) === undefined;
  if ((await knownLanded(reader, policy, [id])).has(id))
    throw usageError(
      `${id} has landed, and a landed entry never changes. Later knowledge is a new entry.`,
      `${toolFor(repository)} add --${isCorrectable ? "corrects" : "supersedes"} ${id} --title "…"`,
    );
  await requirePackEntries(project, given.relations);
  for (const named of Object.values(given.relations ?? {}).flat())
    if (!packOfId(named)) ownEntryNamed(project, entries, named);

  const file = `${policy.ledger.dir}/${path}`;
  const before = readProjectText(repository.root, file) ?? "";
  const draft = valueOr(readEntryAsWritten(path, before));
  const lists = { paths: given.paths, tags: given.tags, ...given.relations };
  const current: Record<string, string[] | undefined> = { paths: draft?.paths, tags: draft?.tags, ...draft?.relations };
  const fields = [
    ...Object.entries({ title: given.title, rule: given.rule, date: given.date, ...given.extra }).filter(
      ([, value]) => value !== undefined,
    ),
    ...Object.entries(lists).flatMap(([key, items = []]) =>
      items.length > 0 ? [[key, unique([...(current[key] ?? []), ...items])]] : [],
    ),
  ];
  const text = withFields(before, Object.fromEntries(fields));
  const edited = valueOr(readEntryAsWritten(path, text));
  const after = edited && given.body !== undefined ? writeEntry({ ...edited, body: given.body }) : text;
  requireValidDraft(path, after);
  const plan = await planEdits(project, new Map([[file, after]]), { only: "ledger" });
  return { ...plan, result: { id, path: file } };
}
