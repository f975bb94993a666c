import { linkTarget } from "../../../lib/formats/markdown/markdown-text.ts";
import { requireVariable, type Thread } from "./thread.ts";

/** Gitea's API and pages have the same paths. */
export function githubThread(env: NodeJS.ProcessEnv, number: number): Thread {
  const repository = requireVariable(env, "GITHUB_REPOSITORY");
  const home = `${requireVariable(env, "GITHUB_SERVER_URL")}/${repository}`;
  return {
    api: requireVariable(env, "GITHUB_API_URL"),
    requestPath: `/repos/${repository}/pulls/${number}`,
    commentsPath: `/repos/${repository}/issues/${number}/comments`,
    commentPath: (id) => `/repos/${repository}/issues/comments/${id}`,
    editMethod: "PATCH",
    jobLogins: ["github-actions[bot]"],
    draftLink: ({ from, into, title, body }) =>
      `${home}/compare/${linkTarget(into)}...${linkTarget(from)}?${new URLSearchParams({ quick_pull: "1", title, body })}`,
  };
}

export function gitlabThread(env: NodeJS.ProcessEnv): Thread {
  const variable = (name: string): string => requireVariable(env, `CI_MERGE_REQUEST_${name}`);
  const requestPath = `/projects/${variable("PROJECT_ID")}/merge_requests/${variable("IID")}`;
  return {
    api: requireVariable(env, "CI_API_V4_URL"),
    requestPath,
    commentsPath: `${requestPath}/notes`,
    commentPath: (id) => `${requestPath}/notes/${id}`,
    editMethod: "PUT",
    jobLogins: [],
    draftLink: ({ from, into, title, body }) => {
      const fields = Object.entries({ source_branch: from, target_branch: into, title, description: body });
      const query = new URLSearchParams(
        fields.map(([key, value]): [string, string] => [`merge_request[${key}]`, value]),
      );
      return `${variable("PROJECT_URL")}/-/merge_requests/new?${query}`;
    },
  };
}
