import type { RawMessage } from "../../core/apply/commit-retry.ts";
import { resumeMessage } from "../../core/apply/kept-message.ts";
import { type Landing, landingOf } from "../../core/gates/landing.ts";
import { type StagedScope, stagedScope } from "../../core/gates/staged.ts";
import { allowValuesOf } from "../../core/guards/exceptions.ts";
import { markersOf, rfcLabel } from "../../core/model/kernel/rfc.ts";
import { lineValue, SYNC_LINE } from "../../core/model/ledger/line.ts";
import { RepoReader } from "../../core/store/repo-reader.ts";
import { spliceText } from "../../lib/base/bytes.ts";
import { unique } from "../../lib/base/text.ts";
import { fieldsOf, type MessageField, withLines } from "../../lib/formats/commit-message.ts";
import { listCommits } from "../../lib/git/history/commits.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { commentSettings } from "../../lib/git/worktree/merge-state.ts";
import { writeFile } from "../../lib/system/write.ts";

/** The `RFC:` and `Ledger-Allow:` lines of squashed commits. Git indents their messages, or drops them under `-m`. */
export async function listSquashedMarkers(
  repository: Repository,
  { merge, landed, result }: StagedScope,
  own: readonly MessageField[],
): Promise<string[]> {
  if (merge.kind !== "squash" || merge.squashed.length === 0) return [];
  const commits = await listCommits(repository, merge.squashed, [...landed, ...result.parents]);
  const inherited = commits.flatMap(({ fields }) => fields);
  const markers = unique(markersOf(inherited)).filter((number) => !markersOf(own).includes(number));
  const allowances = unique(allowValuesOf(inherited)).filter((value) => !allowValuesOf(own).includes(value));
  return [
    ...markers.sort((a, b) => a - b).map((number) => `RFC: ${rfcLabel(number)}`),
    ...allowances.map((value) => `Ledger-Allow: ${value}`),
  ];
}

/** The `Ledger:` line implied by what a merge lands. Undefined if a person must choose it. */
export function lineForLanding(landing: Landing | undefined): string | undefined {
  if (landing?.ids.length) return `Ledger: ${lineValue(landing.ids)}`;
  return landing?.isSync ? SYNC_LINE : undefined;
}

/** Adds the lines that a merge implies to its message, and returns them. */
export async function prepareMessage(
  repository: Repository,
  file: RawMessage & { path: string },
  source: string | undefined,
): Promise<string[]> {
  const reader = new RepoReader(repository);
  const [scope, { prefix, areStripped }] = await Promise.all([
    stagedScope(reader, undefined),
    commentSettings(repository, file.text),
  ]);
  const isRetry = !file.path.endsWith("MERGE_MSG") && (source === "merge" || source === "squash");
  const { text: message, bytes } = resumeMessage(repository, scope, file, isRetry, prefix);
  const fields = fieldsOf(message);
  const landing = fields.some(({ key }) => key === "ledger") ? undefined : await landingOf(reader, scope);
  const added = await listSquashedMarkers(repository, scope, fields);
  const line = lineForLanding(landing);
  if (line) added.push(line);
  const asks = areStripped && landing && !line;
  const hint = `${prefix} Say what was learned, on a line of its own: "Ledger: none" or "Ledger: new <what broke>".`;
  const prepared = withLines(message, asks ? [...added, hint] : added, prefix);
  if (prepared !== file.text || bytes !== file.bytes) writeFile(file.path, spliceText(bytes, prepared));
  return added;
}
