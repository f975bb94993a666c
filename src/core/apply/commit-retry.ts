import { join } from "node:path";
import { spliceText } from "../../lib/base/bytes.ts";
import { withoutFields } from "../../lib/formats/commit-message.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";
import { remoteBranches } from "../../lib/git/history/branches.ts";
import { readCommit } from "../../lib/git/history/commits.ts";
import { indexInUse } from "../../lib/git/worktree/staging.ts";
import { pathWithin } from "../../lib/system/read.ts";
import { writeFile } from "../../lib/system/write.ts";
import type { Finding } from "../checks/finding.ts";
import type { FixTarget } from "../checks/wording/wording.ts";
import type { StagedScope } from "../gates/staged.ts";
import type { ChangeContext } from "../judge/change-context.ts";
import { pathForUser } from "../store/user-paths.ts";
export interface RawMessage {
  text: string;
  /** The bytes that `text` was decoded from. Git accepts any encoding, so edits are spliced into these. */
  bytes: Buffer;
}

type Redo = (FixTarget & { kind: "commit" })["redo"];

/** How to redo the last commit. Undefined unless it has one parent, has not been pushed, and this commit would land. */
async function findRedo(
  { reader, policy, ledgers }: ChangeContext,
  scope: StagedScope,
  selected: string,
): Promise<Redo> {
  const [commit] = scope.result.parents;
  if (!scope.lands || commit === undefined || scope.merge.kind !== "plain") return undefined;
  const { parents } = await readCommit(reader.repository, commit);
  if (parents.length !== 1) return undefined;
  if ((await reader.findHoldersAmong(remoteBranches(await reader.branches()), commit)).length > 0) return undefined;
  const ids = await reader.ledgers.gained(await reader.ledgerAt(parents[0], policy), ledgers.target);
  const staging = selected.startsWith(" -- ") ? `git add${selected} && ` : "";
  return {
    commit,
    ids,
    command: `${staging}git reset --soft HEAD~1 && git commit -C ORIG_HEAD${selected === " -a" ? selected : ""}`,
  };
}

/** The `-a` or the paths that a retry must repeat, since git discards what they staged when a hook refuses. */
async function findSelection({ reader }: ChangeContext, { result }: StagedScope): Promise<string> {
  const { repository } = reader;
  if (indexInUse() !== "paths") return indexInUse() === "all" ? " -a" : "";
  const changed = await repository.trees.differences(await reader.treeOf(result.parents[0]), result.tree);
  return changed.length === 0
    ? " --allow-empty --only"
    : ` -- ${changed.map(({ path }) => pathForUser(repository, path)).join(" ")}`;
}

/** Saves a refused commit's message, and returns the commands that retry the commit. */
export async function saveRetry(
  context: ChangeContext,
  scope: StagedScope,
  message: RawMessage,
  findings: readonly Finding[],
): Promise<FixTarget> {
  const { repository } = context.reader;
  const isMerge = scope.merge.kind !== "plain";
  const selected = await findSelection(context, scope);
  const retryFrom = (name: string, text: string): string => {
    if (isMerge) return `git commit --no-edit${selected}`;
    const file = join(repository.stateDir, name);
    writeFile(file, spliceText(message.bytes, text));
    const within = pathWithin(repository.root, file);
    return `git commit -F ${within === undefined ? shellWord(file) : pathForUser(repository, within)}${selected}`;
  };
  const mayRedo = findings.some(({ code }) => ["entry-edited", "entry-removed", "kernel-rfc-spent"].includes(code));
  return {
    kind: "commit",
    isMerge,
    retry: retryFrom("message", message.text),
    retryWithoutLine: retryFrom("message-without-line", withoutFields(message.text, "ledger")),
    redo: mayRedo ? await findRedo(context, scope, selected) : undefined,
  };
}
