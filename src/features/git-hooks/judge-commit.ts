import type { RawMessage } from "../../core/apply/commit-retry.ts";
import { forgetMessage, keepMessage } from "../../core/apply/kept-message.ts";
import type { CommitReport } from "../../core/apply/own-commit.ts";
import type { Draft } from "../../core/apply/write-entries.ts";
import { type Finding, isError } from "../../core/checks/finding.ts";
import { judgeLanding } from "../../core/gates/audit-preview.ts";
import { type StagedScope, stagedScope } from "../../core/gates/staged.ts";
import { lineValue } from "../../core/model/ledger/line.ts";
import type { AgentSupport, Project } from "../../core/store/project.ts";
import { RepoReader } from "../../core/store/repo-reader.ts";
import { EXIT, Failure } from "../../lib/base/errors.ts";
import { oneLine, unique } from "../../lib/base/text.ts";
import { fieldsOf, subjectOf, withLines, withoutComments, withoutFields } from "../../lib/formats/commit-message.ts";
import type { Branches } from "../../lib/git/history/branches.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { commentSettings } from "../../lib/git/worktree/merge-state.ts";
import { indexInUse } from "../../lib/git/worktree/staging.ts";
import { noteJudged } from "./note-judged.ts";

/** The message as git will store it. Git's comment settings are read only if some line could be a comment. */
async function readFinalMessage(repository: Repository, text: string): Promise<string> {
  if (!/^[^A-Za-z\d\s]/m.test(text)) return withoutComments(text, undefined);
  const { prefix, areStripped } = await commentSettings(repository, text);
  return withoutComments(text, areStripped ? prefix : undefined);
}

/** Adds suggestions from the merge's commits to a `line-missing` error. */
async function addEvidence(project: Project, scope: StagedScope, finding: Finding): Promise<Finding> {
  if (finding.code !== "line-missing" || !isError(finding) || scope.merge.kind === "plain") return finding;
  if (finding.source !== "pending" || finding.rightValue !== "none") return finding;
  const { findPendingEvidence } = await import("../suggest/suggest.ts");
  return { ...finding, evidence: await findPendingEvidence(project, scope) };
}

/**
 * Handles `Ledger: new`. Git has already written the tree, so this stages the entries and stops the commit for a retry.
 */
async function recordNewEntries(
  project: Project,
  scope: StagedScope,
  { text, bytes }: RawMessage,
  titles: string[],
  cited: string[],
): Promise<never> {
  const [{ runOperation }, { planEntries }, { pathForUser }, { findPendingEvidence }, { draftOfSuggestion }] =
    await Promise.all([
      import("../../core/apply/run-operation.ts"),
      import("../../core/apply/write-entries.ts"),
      import("../../core/store/user-paths.ts"),
      import("../suggest/suggest.ts"),
      import("../suggest/suggestion.ts"),
    ]);
  const { repository, policy } = project;
  const rest = withoutFields(text, "ledger");
  const { suggestions } = await findPendingEvidence(project, scope);
  const draftOf = (title: string): Draft => {
    const chosen = suggestions.find((suggestion) => suggestion.title === oneLine(title));
    const place = `Recorded at: ${subjectOf(rest)}`;
    return chosen ? { ...draftOfSuggestion(chosen), body: `${chosen.story}\n\n${place}` } : { title, body: place };
  };
  const entries = await runOperation(project, planEntries, unique(titles).map(draftOf));
  const ids = entries.map(({ id }) => id);
  keepMessage(repository, scope, {
    text: withLines(rest, [`Ledger: ${lineValue(unique([...cited, ...ids]))}`]),
    bytes,
  });
  const isStaged = indexInUse() === "real";
  const paths = entries.map(({ path }) => pathForUser(repository, `${policy.ledger.dir}/${path}`)).join(" ");
  throw new Failure(
    EXIT.findings,
    `Recorded ${ids.join(", ")} in ${paths}\nIt is ${isStaged ? "staged, and " : "not staged yet, but is "}cited in your message. Add its story and rule now if you like (then git add it), and finish:`,
    // `commit -a` uses a temporary index, which git discards with this attempt.
    isStaged ? "git commit --no-edit" : `git add ${paths} && git commit -a --no-edit`,
  );
}

/** Judges the commit that git is about to make. Undefined if there are no findings. `build` identifies the release. */
export async function judgeCommit(
  repository: Repository,
  agents: AgentSupport,
  file: RawMessage & { path: string },
  build: string,
  asked: { tree: Promise<string>; branches: Promise<Branches> },
): Promise<CommitReport | undefined> {
  const reader = new RepoReader(repository, asked.branches);
  const [staged, message] = await Promise.all([
    stagedScope(reader, undefined, Boolean(agents.findSign()), asked.tree),
    readFinalMessage(repository, file.text),
  ]);
  // Git aborts a commit with an empty message by itself.
  if (message.trim() === "" && staged.merge.kind === "plain") return undefined;
  const final = { text: message, bytes: file.bytes };
  const fields = fieldsOf(message);
  const scope = { ...staged, result: { ...staged.result, message: { subject: subjectOf(message), fields } } };
  const isMerge = scope.merge.kind !== "plain";
  if (isMerge && message.trim() !== "") keepMessage(repository, scope, final);

  const verdict = await judgeLanding(reader, scope);
  if (!verdict) return undefined;
  await noteJudged(verdict, scope, build);
  const project = { repository, reader, policy: verdict.change.policy, agents };
  const { line, lands = [] } = verdict.change.messages.find(({ source }) => source === "pending") ?? {};
  if (isMerge && line?.kind === "new")
    await recordNewEntries(project, scope, final, line.titles, [...line.ids, ...lands]);

  let { findings } = verdict;
  // pre-commit doesn't run for an automatic merge, and files staged now miss this commit, so stage them for a retry.
  if (
    file.path.endsWith("MERGE_MSG") &&
    findings.some((finding) => finding.code === "index-stale" && isError(finding))
  ) {
    const [{ runOperation }, { planRestage }] = await Promise.all([
      import("../../core/apply/run-operation.ts"),
      import("../../core/apply/derived-files.ts"),
    ]);
    const refreshed = await runOperation(project, planRestage, {});
    findings = findings.filter(({ code, path: stale = "" }) => code !== "index-stale" || !refreshed.includes(stale));
    if (!findings.some(isError)) {
      throw new Failure(
        EXIT.findings,
        `The merge left ${refreshed.join(", ")} stale. It is rebuilt and staged; finish with:`,
        "git commit --no-edit",
      );
    }
  }
  if (isMerge && !findings.some(isError)) forgetMessage(repository);
  if (findings.length === 0) return undefined;
  findings = await Promise.all(findings.map((finding) => addEvidence(project, scope, finding)));
  const fixTarget = await (await import("../../core/apply/commit-retry.ts")).saveRetry(
    verdict.context,
    scope,
    final,
    findings,
  );
  return { findings, policy: project.policy, fixTarget, isMerge };
}
