import { resolve } from "node:path";
import type { Finding } from "../../../core/checks/finding.ts";
import { judgeLanding } from "../../../core/gates/audit-preview.ts";
import type { RefUpdate } from "../../../core/gates/push.ts";
import { stagedScope } from "../../../core/gates/staged.ts";
import type { RepoReader } from "../../../core/store/repo-reader.ts";
import { findPushVerifications, judgeOutgoing, runPushVerifications } from "../../../core/verify/push-commands.ts";
import { fieldsOf, subjectOf, withLines } from "../../../lib/formats/commit-message.ts";
import { branchesOfRemote, branchOfRef } from "../../../lib/git/history/branches.ts";
import { findCommit, isAncestor } from "../../../lib/git/history/commits.ts";
import { type MergeState, readGitFile } from "../../../lib/git/worktree/merge-state.ts";
import { findPushRemote, type TrialAdd, treeAfterAdding, treeAfterMerging } from "../../../lib/git/worktree/trial.ts";
import { readText } from "../../../lib/system/read.ts";
import { type GitArguments, hasOption, knownText, optionValues } from "./git-arguments.ts";

/*
 * Predicts what git's hooks would find, for a shell in which they don't run. Each function calls the same gate as its
 * hook. If a command's result can't be predicted, nothing is reported, and the result is judged afterwards.
 */

/** Under the one-minute timeout that clients give a hook before a tool call. */
const VERIFY_MS = 45_000;

/** The commit message. Undefined if the command line doesn't show it. */
function readMessage(given: GitArguments, folder: string, fallback: string | undefined): string | undefined {
  const files = optionValues(given, /^(?:-F|--file)$/).map((path) => readText(resolve(folder, path)));
  const parts = [...optionValues(given, /^(?:-m|--message)$/).map(knownText), ...files];
  if (parts.includes(undefined) || hasOption(given, /^(?:-[cC]|--re\w+-message)$/)) return undefined;
  const text = parts.length > 0 ? parts.join("\n\n") : fallback;
  const trailers = optionValues(given, /^--trailer$/).map((line) => line.replace(/^([\w-]+)=/, "$1: "));
  return text && trailers.length > 0 ? withLines(text, trailers) : text;
}

async function judgePending(
  reader: RepoReader,
  tree: string | undefined,
  text: string | undefined,
  merge?: MergeState,
): Promise<Finding[]> {
  if (tree === undefined) return [];
  const message = text === undefined ? undefined : { subject: subjectOf(text), fields: fieldsOf(text) };
  const scope = await stagedScope(reader, message, true, Promise.resolve(tree), merge);
  return (await judgeLanding(reader, scope))?.findings ?? [];
}

/** `adds` are the `git add` commands earlier on the same command line. */
export async function previewCommit(
  reader: RepoReader,
  given: GitArguments,
  folder: string,
  adds: readonly TrialAdd[],
): Promise<Finding[]> {
  const { repository } = reader;
  if (hasOption(given, /^(?:-[ph]|--(?:dry-run|help|patch|interactive|pathspec-from-file))$/)) return [];
  const paths = given.operands;
  const isOnly = paths.length > 0 && !hasOption(given, /^(?:-i|--include)$/);
  const own =
    paths.length > 0 || hasOption(given, /^(?:-a|--all)$/) ? [{ folder, flags: isOnly ? [] : ["-u"], paths }] : [];
  const tree = await treeAfterAdding(repository, isOnly ? own : [...adds, ...own], isOnly);
  const saved = readGitFile(repository, "SQUASH_MSG") ?? readGitFile(repository, "MERGE_MSG");
  return judgePending(reader, tree, readMessage(given, folder, saved));
}

/** The branch that a `git merge` names. Undefined where it names none, or several. */
export function mergedBranch({ operands }: GitArguments): string | undefined {
  return operands.length === 1 ? operands[0] : undefined;
}

export async function previewMerge(reader: RepoReader, given: GitArguments, folder: string): Promise<Finding[]> {
  const { repository } = reader;
  if (hasOption(given, /^--continue$/)) return previewCommit(reader, { options: [], operands: [] }, folder, []);
  const [name, ...more] = given.operands;
  if (
    name === undefined ||
    more.length > 0 ||
    hasOption(given, /^(?:-[sh]|--(?:no-commit|squash|ff-only|strategy|help))$/)
  )
    return [];
  const theirs = await findCommit(repository, name);
  if (!theirs || !(await findCommit(repository, "HEAD")) || (await isAncestor(repository, theirs.id, "HEAD")))
    return [];
  // A fast-forward makes no commit, so git's hooks would not stop it either.
  if (!hasOption(given, /^--no-ff$/) && (await isAncestor(repository, "HEAD", theirs.id))) return [];
  const message = readMessage(given, folder, `Merge branch '${name}'`);
  return judgePending(reader, await treeAfterMerging(repository, theirs.id), message, {
    kind: "merge",
    heads: [theirs.id],
  });
}

/** The ref updates that a push would make. Remote-tracking branches stand in for the remote, which is not contacted. */
async function readPushUpdates(reader: RepoReader, given: GitArguments, remote: string): Promise<RefUpdate[]> {
  const { repository } = reader;
  const branches = await reader.branches();
  const { all, current = "HEAD" } = branches;
  const named = given.operands.slice(1).map((word) => (knownText(word) === undefined ? "HEAD" : word));
  const everyBranch = all.filter((branch) => branch.remote === undefined).map(({ name }) => name);
  const unnamed = hasOption(given, /^--(?:all|branches|mirror)$/)
    ? everyBranch
    : hasOption(given, /^--tags$/)
      ? []
      : ["HEAD"];
  const updates: RefUpdate[] = [];
  for (const refspec of named.length > 0 ? named : unnamed) {
    const [source = "", target = source] = refspec.replace(/^\+/, "").split(":");
    const name = target === "HEAD" || target === "@" ? current : (branchOfRef(target) ?? target);
    const deletes = source === "" || hasOption(given, /^(?:-d|--delete)$/);
    const before = branchesOfRemote(branches, remote).find((branch) => branch.name === name)?.commit;
    const after = deletes ? undefined : (await findCommit(repository, source))?.id;
    const isForced = refspec.startsWith("+") || hasOption(given, /^(?:-f|--force.*|--mirror)$/);
    // Git itself refuses a push that is not a fast-forward.
    const isBehind = !isForced && before && after && !(await isAncestor(repository, before, after));
    if (before !== after && (after || deletes) && !isBehind) updates.push({ ref: `refs/heads/${name}`, before, after });
  }
  return updates;
}

export async function previewPush(reader: RepoReader, given: GitArguments): Promise<Finding[]> {
  if (hasOption(given, /^(?:-[nh]|--dry-run|--help)$/)) return [];
  const remote = given.operands[0] ?? (await findPushRemote(reader.repository, (await reader.branches()).current));
  const judged = await judgeOutgoing(reader, remote, await readPushUpdates(reader, given, remote));
  const findings = judged.flatMap((one) => one.findings);
  if (findings.some(({ severity }) => severity === "error")) return findings;
  const deadline = Date.now() + VERIFY_MS;
  for (const needed of await findPushVerifications(reader, judged))
    findings.push(...(await runPushVerifications(reader, needed, { deadline })));
  return findings;
}
