import type { Forge } from "./forge.ts";
import { github, readActionsEvent } from "./github.ts";
import { giteaSettings } from "./merge-settings.ts";

/** The forge reads only the first of these that exists, so creating an earlier one would disable existing workflows. */
const WORKFLOW_FOLDERS = [".forgejo/workflows", ".gitea/workflows", ".github/workflows"];
const MESSAGES_FOLDER = ".gitea/default_merge_message";
const TURN_OFF_REBASE =
  ' Under Settings > Pull Requests, turn off "Rebase, then fast-forward" and "Fast-forward only". They drop the line, so the job refuses pull requests until then.';

/** Gitea's CODEOWNERS takes regular expressions. Its parser strips one backslash, so escapes are doubled. */
function ownersPattern(path: string): string {
  const literal = path.replace(/[.+*?()|[\]{}^$]/g, "\\\\$&").replace(/[ #]/g, "\\$&");
  return path.endsWith("/") ? `${literal}.*` : literal;
}

/** Gitea, and its fork Forgejo. Their jobs take GitHub's workflows, variables and events. */
export const gitea: Forge = {
  name: "gitea",
  ciName: "Gitea Actions",
  isUsedBy: ({ has }) => has(".gitea") || has(".forgejo"),
  isJob: (env) => Boolean(env.GITEA_ACTIONS || env.FORGEJO_ACTIONS),
  readEvent: (env) => readActionsEvent(env, giteaSettings),
  readThread: (env) => ({ ...github.readThread(env), jobLogins: ["gitea-actions", "forgejo-actions"] }),
  format: github.format,
  log: github.log,
  artifacts: github.artifacts,
  job: {
    template: github.job.template,
    path: github.job.path,
    writers: github.job.writers,
    inspect: github.job.inspect,
  },
  layout: {
    jobPath: (has) => `${WORKFLOW_FOLDERS.find(has) ?? ".gitea/workflows"}/ledgerline.yml`,
    ownersPattern,
    files: {
      "gitea/merge.md": `${MESSAGES_FOLDER}/MERGE_TEMPLATE.md`,
      "gitea/rebase-merge.md": `${MESSAGES_FOLDER}/REBASE-MERGE_TEMPLATE.md`,
      "gitea/squash.md": `${MESSAGES_FOLDER}/SQUASH_TEMPLATE.md`,
    },
  },
  templatePaths: [".gitea/", "", ".forgejo/", ".github/"].flatMap((folder) => [
    `${folder}pull_request_template.md`,
    `${folder}PULL_REQUEST_TEMPLATE.md`,
  ]),
  ownersPaths: ["CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS"],
  generatedAttribute: "linguist-generated",
  settingsAdvice: (style) =>
    `On Gitea and Forgejo, the merge button keeps the Ledger line only if the templates in ${MESSAGES_FOLDER}/ hold \${PullRequestDescription}. They count once they have landed, so paste the description into the message of the merge that adds them. A merge through the API must pass the description as MergeMessageField.${style === "squash" ? TURN_OFF_REBASE : ""}`,
};
