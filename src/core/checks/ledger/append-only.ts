import { valueOr } from "../../../lib/base/result.ts";
import { matchSecrets, withoutSecrets } from "../../../lib/base/secrets.ts";
import { diffText } from "../../../lib/formats/diff.ts";
import { CONFIG_PATH } from "../../model/config/policy.ts";
import type { Change, EntryChange, EntryFile, Landed } from "../change.ts";
import type { Check, Found } from "../check.ts";
import { isChanged } from "../sides.ts";
import { type FileRepair, type FixContext, short, type Words } from "../wording/wording.ts";
import { addsDuplicate, landedVersions, readEntryFile, sameFiles, takesTakenId } from "./entry-files.ts";
import { rightValueOf } from "./ledger-line.ts";

type EntryRemoved = {
  code: "entry-removed";
  from: Landed<EntryFile[]> | undefined;
  byMerge: boolean;
  rightValue?: string;
  deletedBranch?: string;
  ledgerMovedTo?: string;
};
type EntryEdited = {
  code: "entry-edited";
  now: EntryFile[];
  landed: EntryFile[];
  from: string | undefined;
  cameBack: boolean;
};
type AppendOnlyFault = EntryEdited | EntryRemoved;

/**
 * The IDs redacted by entries that this change adds. An old redaction doesn't count, or its target would stay editable.
 */
function redactedIds({ entries }: Change): Set<string> {
  const drafts = entries.filter((entry) => landedVersions(entry).length === 0 && !entry.lastValidVersion);
  const files = drafts.flatMap((entry) => entry.files.result);
  return new Set(files.flatMap((file) => valueOr(readEntryFile(file))?.relations.redacts ?? []));
}

function checkEntry(entry: EntryChange, redacted: Set<string>): Found<AppendOnlyFault>[] {
  const { id, files, lastValidVersion } = entry;
  const [held] = landedVersions(entry);
  const landed = lastValidVersion?.value ?? held;
  if (!landed || !isChanged(files, sameFiles)) return [];
  const [now] = files.result;
  if (!now) {
    // Report the path that the change knew: the target may have renamed the file since.
    const path = (files.bases.flat()[0] ?? held?.[0])?.path;
    return [{ code: "entry-removed", severity: "error", id, path, from: lastValidVersion, byMerge: false }];
  }
  if (redacted.has(id) || sameFiles(files.result, landed) || addsDuplicate(entry) || takesTakenId(entry)) return [];
  const edit = { now: files.result, landed, from: lastValidVersion?.commit, cameBack: !held };
  return [{ code: "entry-edited", severity: "error", id, path: now.path, line: firstEditedLine(edit), ...edit }];
}

function firstEditedLine({ now, landed }: Record<"now" | "landed", { text: string | undefined }[]>): number {
  const before = (landed[0]?.text ?? "").split(/\r?\n/);
  const after = (now[0]?.text ?? "").split(/\r?\n/);
  const at = after.findIndex((line, index) => line !== before[index]);
  return Math.max(1, Math.min(at < 0 ? after.length : at + 1, after.length - 1));
}

function run(change: Change): Found<AppendOnlyFault>[] {
  const redacted = redactedIds(change);
  const dir = valueOr(change.config?.sides.result)?.ledger.dir;
  const ledgerMovedTo = dir === change.policy.ledger.dir ? undefined : dir;
  const findings: Found<AppendOnlyFault>[] = change.entries
    .flatMap((entry) => checkEntry(entry, redacted))
    .map((finding) => (finding.code === "entry-removed" ? { ...finding, ledgerMovedTo } : finding));
  const reported = new Set(findings.map(({ id }) => id));
  for (const { id, merge, side } of change.drops) {
    if (reported.has(id)) continue;
    reported.add(id);
    const path = side.value[0]?.path;
    const pending = change.messages.find(({ source }) => source === "pending" && merge === undefined);
    const rightValue = pending && rightValueOf(pending, change);
    const dropped = { commit: merge, from: side, byMerge: true, rightValue };
    findings.push({ code: "entry-removed", severity: "error", id, path, ...dropped });
  }
  return findings;
}

function restore(id: string | undefined, commit: string): FileRepair {
  return { commands: [], paths: [], restores: [`${id}@${short(commit)}`], subject: `restore ${id}` };
}

function redoCommand({ fixTarget }: FixContext, id: string | undefined): string | undefined {
  return fixTarget.kind === "commit" && fixTarget.redo?.ids.includes(id ?? "") ? fixTarget.redo.command : undefined;
}

function redoAdvice(context: FixContext, id: string | undefined): string {
  const command = redoCommand(context, id);
  return command
    ? `\nThe last commit added it and is not pushed. To keep your change, redo that commit instead:\n${command}`
    : "";
}

function secretCount(files: readonly EntryFile[]): number {
  return files.flatMap(({ text = "" }) => matchSecrets(text)).length;
}

/** The fix for an edit that removes a secret. The usual fix, restoring the entry, would bring the secret back. */
function redactionFix(id: string | undefined, context: FixContext): Omit<Words, "message"> {
  const redo = redoCommand(context, id);
  if (redo)
    return {
      advice: "Your edit takes a secret out. The last commit added the entry and is not pushed, so redo that commit.",
      command: redo,
    };
  const command = `${context.tool} add --title 'A secret was taken out of ${id}' --redacts ${id}`;
  const advice =
    "Your edit takes a secret out, which needs a new entry that redacts this one in the same change.\nThe history still holds the secret, so revoke it.";
  // During a commit, offer it as a repair, which runs before the command that retries the commit.
  return context.fixTarget.kind === "commit"
    ? { advice, repair: { commands: [command], paths: [], subject: `redact ${id}` } }
    : { advice, command };
}

function editWords({ id, now, landed, from, cameBack }: Found<EntryEdited>, context: FixContext): Words {
  const message = cameBack
    ? `${id} landed before with other text, and an ID is never reused.`
    : `${id} has landed, and a landed entry never changes.`;
  const detail = diffText(withoutSecrets(landed[0]?.text ?? ""), withoutSecrets(now[0]?.text ?? ""), 12);
  if (secretCount(now) < secretCount(landed)) return { message, detail, ...redactionFix(id, context) };
  return {
    message,
    detail,
    advice: `Later knowledge goes in a new entry: ${context.tool} add --supersedes ${id}\n(For a leaked secret: ${context.tool} add --redacts ${id} --remove TEXT)${redoAdvice(context, id)}`,
    repair: from === undefined ? undefined : restore(id, from),
  };
}

function removalWords(finding: Found<EntryRemoved>, context: FixContext): Words {
  const { id, from, byMerge, rightValue, deletedBranch, ledgerMovedTo } = finding;
  if (deletedBranch !== undefined) {
    return {
      message: `Deleting ${deletedBranch} would lose ${id}, which no other protected branch holds.`,
      advice: "Merge that branch into another protected one, or copy its entries there, and then delete it.",
    };
  }
  if (ledgerMovedTo !== undefined) {
    return {
      message: `The config moves the ledger to ${ledgerMovedTo}, and ${id} is not there.`,
      advice: "Move the entries too, with git mv.",
      needsHands: true,
    };
  }
  return {
    message: byMerge
      ? `A merge drops ${id}, which one of its sides added.`
      : `${id} has landed, and a landed entry never goes.`,
    advice: `If its lesson was wrong, keep it and say so: ${context.tool} add --withdraws ${id}${redoAdvice(context, id)}`,
    repair: from && restore(id, from.commit),
    trailer: rightValue ? { key: "Ledger", value: rightValue } : undefined,
  };
}

export const appendOnly: Check<AppendOnlyFault> = {
  // The config is watched because it can move the ledger, and merges because they can drop one side's entry.
  watches: { paths: ({ ledger }) => [ledger.dir, CONFIG_PATH], messageKeys: ["merge"] },
  run,
  provesClean: ({ newEntries, keepsSides, commits }) =>
    newEntries !== undefined && keepsSides && commits.slice(1).every(({ parents }) => parents.length === 1),
  codes: {
    "entry-edited": {
      about: "entry",
      stopsAgentEdit: true,
      needsEntryHistory: true,
      spoilsEntryVersion: true,
      undoneWhen: () => ({ kind: "entry-is-valid-again" }),
      words: editWords,
    },
    "entry-removed": {
      about: "entry",
      stopsAgentEdit: true,
      needsEntryHistory: true,
      undoneWhen: () => ({ kind: "entry-is-back" }),
      words: removalWords,
    },
  },
};
