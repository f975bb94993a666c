import { join } from "node:path";
import type { Finding } from "../../checks/finding.ts";
import { pathWithin } from "../../files/read.ts";
import { writeFile } from "../../files/write.ts";
import type { Setting } from "../../gates/builder/setting.ts";
import type { StagedScope } from "../../gates/staged.ts";
import { readCommit } from "../../git/commits.ts";
import { indexInUse } from "../../git/staging.ts";
import type { Stance } from "../../render/wording/wording.ts";
import { withoutFields } from "../../text/message.ts";
import { shellWord } from "../../text/shell.ts";
import { pathForUser } from "../shared/project.ts";

/** The entries that the last commit added, if it is a plain commit that only this branch holds. */
async function unpushedIds({ sources, policy, ledgers }: Setting, scope: StagedScope): Promise<string[]> {
  const [head] = scope.result.parents;
  if (!scope.lands || head === undefined || scope.merge.kind !== "plain") return [];
  const { parents } = await readCommit(sources.repository, head);
  const remotes = await sources.repository.lines(["for-each-ref", "--count=1", "--contains", head, "refs/remotes"]);
  if (parents.length !== 1 || remotes.length > 0) return [];
  return sources.ledgers.gained(await sources.ledgerAt(parents[0], policy), ledgers.target);
}

/** What `commit -a` and `commit <path>` staged is gone after a refusal, so the retry names it again. */
async function selection({ sources }: Setting, { result }: StagedScope): Promise<string> {
  const { repository } = sources;
  if (indexInUse() !== "paths") return indexInUse() === "all" ? " -a" : "";
  const changed = await repository.trees.differences(await sources.treeOf(result.parents[0]), result.tree);
  return changed.length === 0
    ? " --allow-empty --only"
    : ` -- ${changed.map(({ path }) => pathForUser(repository, path)).join(" ")}`;
}

export async function commitStance(
  setting: Setting,
  scope: StagedScope,
  message: Buffer,
  findings: readonly Finding[],
): Promise<Stance> {
  const { repository } = setting.sources;
  const isMerge = scope.merge.kind !== "plain";
  const selected = await selection(setting, scope);
  const retryFrom = (name: string, bytes: Buffer): string => {
    if (isMerge) return `git commit --no-edit${selected}`;
    const file = join(repository.stateDir, name);
    writeFile(file, bytes);
    const within = pathWithin(repository.root, file);
    return `git commit -F ${within === undefined ? shellWord(file) : pathForUser(repository, within)}${selected}`;
  };
  const touchesEntry = findings.some(({ code }) => code === "entry-edited" || code === "entry-removed");
  return {
    kind: "commit",
    isMerge,
    retry: retryFrom("message", message),
    retryWithoutLine: retryFrom(
      "message-without-line",
      Buffer.from(withoutFields(message.toString("latin1"), "ledger"), "latin1"),
    ),
    unpushedIds: new Set(touchesEntry ? await unpushedIds(setting, scope) : []),
  };
}
