import { createHash } from "node:crypto";
import { isError } from "../../core/checks/finding.ts";
import type { Worded } from "../../core/checks/wording/word-findings.ts";
import type { CiEvent } from "../../core/gates/ci.ts";
import { CONFIG_PATH } from "../../core/model/config/policy.ts";
import { usageError } from "../../lib/base/errors.ts";
import { printable } from "../../lib/base/text.ts";
import { gitlabThread } from "./comments/threads.ts";
import type { Forge } from "./forge.ts";
import { chooseStage, inspectWiring, JOB_PATH, PIPELINE_PATH } from "./gitlab-wiring.ts";

/** Where the job's script puts the target project's branches, when it runs in a fork. */
const TARGET_REMOTE = "ledgerline-target";

function mergeRequestEvent(env: NodeJS.ProcessEnv, commit: string): CiEvent {
  const variable = (name: string): string | undefined => env[`CI_MERGE_REQUEST_${name}`] || undefined;
  const branch = variable("TARGET_BRANCH_NAME");
  const bases = [variable("TARGET_BRANCH_SHA"), variable("DIFF_BASE_SHA")].filter((base) => base !== undefined);
  if (bases.length === 0 && !branch)
    throw usageError("CI_MERGE_REQUEST_DIFF_BASE_SHA is not set, so the merge request has no known target.");
  const runsInFork = (variable("PROJECT_ID") ?? env.CI_PROJECT_ID) !== env.CI_PROJECT_ID;
  const refspec = `+refs/heads/*:refs/remotes/${TARGET_REMOTE}/*`;
  const fetch = `git fetch "$CI_MERGE_REQUEST_PROJECT_URL.git" '${refspec}'`;
  // GitLab doesn't say who opened the request, so the commits' authors decide an exemption.
  return {
    kind: "request",
    bases,
    branch,
    head: variable("SOURCE_BRANCH_SHA") ?? commit,
    upstream: runsInFork ? { remote: TARGET_REMOTE, fetch } : undefined,
    title: variable("TITLE") ?? "",
    body: variable("DESCRIPTION") ?? "",
    cutOff:
      variable("DESCRIPTION_IS_TRUNCATED") === "true"
        ? "GitLab passes on only the first 2,700 characters of a description, and this one is longer. Move its Ledger and RFC lines to the top, and run a new pipeline."
        : undefined,
  };
}

function readEvent(env: NodeJS.ProcessEnv): CiEvent {
  const { CI_COMMIT_SHA: commit, CI_COMMIT_BRANCH: branch, CI_COMMIT_TAG: tag } = env;
  if (!commit) throw usageError("CI_COMMIT_SHA is not set, so there is no commit to judge.");
  if (env.CI_MERGE_REQUEST_IID || env.CI_MERGE_REQUEST_DIFF_BASE_SHA) return mergeRequestEvent(env, commit);
  if (!branch && !tag)
    throw usageError(
      `The pipeline source "${env.CI_PIPELINE_SOURCE ?? ""}" has no change to judge. Run "ci" and "verify" in merge request and branch pipelines.`,
    );
  const ref = branch ? `refs/heads/${branch}` : `refs/tags/${tag}`;
  return { kind: "push", ref, before: env.CI_COMMIT_BEFORE_SHA, after: commit, defaultBranch: env.CI_DEFAULT_BRANCH };
}

/** GitLab's Code Quality report. Each issue needs a file, so a finding without one points at the config. */
function codeQuality(worded: readonly Worded[]): string {
  const issues = worded.map(({ finding, message, fix }) => ({
    description: printable(`${message} Fix: ${fix}`),
    check_name: finding.code,
    fingerprint: createHash("sha256")
      .update(JSON.stringify([finding.code, finding.commit, finding.path, finding.id, message]))
      .digest("hex"),
    severity: isError(finding) ? "major" : "minor",
    location: { path: finding.path ?? CONFIG_PATH, lines: { begin: finding.line ?? 1 } },
  }));
  return JSON.stringify(issues);
}

export const gitlab: Forge = {
  name: "gitlab",
  ciName: "GitLab CI",
  isUsedBy: ({ has }) => has(PIPELINE_PATH) || has(".gitlab"),
  // A GitHub workflow may set CI_COMMIT_SHA for scripts that came from GitLab.
  isJob: (env) => Boolean(env.GITLAB_CI || env.CI_COMMIT_SHA) && !env.GITHUB_ACTIONS && !env.GITHUB_EVENT_NAME,
  readEvent,
  readThread: gitlabThread,
  format: codeQuality,
  artifacts: (findings, report) => [
    { path: "gl-code-quality-report.json", text: codeQuality(findings) },
    { path: "ledgerline-report.md", text: report },
  ],
  job: {
    template: "gitlab/job.yml",
    path: JOB_PATH,
    writers: { "index-job": "gitlab/index-job.yml" },
    values: (project) => ({ stage: chooseStage(project) }),
    includedFrom: PIPELINE_PATH,
    inspect: (project, { branches }) => ({ ...inspectWiring(project, branches), foundIn: PIPELINE_PATH }),
    ownersPatterns: [PIPELINE_PATH, ".gitlab/"],
  },
  templatePaths: [".gitlab/merge_request_templates/Default.md", ".gitlab/merge_request_templates/default.md"],
  ownersPaths: [".gitlab/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"],
  generatedAttribute: "gitlab-generated",
  settingsAdvice: () =>
    "On GitLab, under Settings > Merge requests, add %{description} to the merge and squash commit templates. Otherwise the merge button drops the Ledger line.",
};
