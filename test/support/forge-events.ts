/** Runs `ci` as GitHub Actions would, for this event. */
export function github(repo, name, event, command = "ci") {
  const home = repo.at(repo.home).write({ "event.json": JSON.stringify(event), "summary.md": "" });
  const env = {
    GITHUB_ACTIONS: "true",
    GITHUB_EVENT_NAME: name,
    GITHUB_EVENT_PATH: home.path("event.json"),
    GITHUB_STEP_SUMMARY: home.path("summary.md"),
  };
  return Object.assign(repo.with(env).tryCli(command), { summary: home.read("summary.md") });
}

/** The merge settings of a new repository, as an event has them. */
export const GITHUB_DEFAULTS = {
  full_name: "example/project",
  html_url: "https://github.com/example/project",
  allow_merge_commit: true,
  allow_squash_merge: true,
  allow_rebase_merge: true,
  merge_commit_title: "MERGE_MESSAGE",
  merge_commit_message: "PR_TITLE",
  squash_merge_commit_title: "COMMIT_OR_PR_TITLE",
  squash_merge_commit_message: "COMMIT_MESSAGES",
};

export function pullRequest(
  repo,
  body,
  { login = "someone", from = repo, branch = "topic", command = "ci", target = "main", settings } = {},
) {
  const [base, head] = [target, branch].map((ref) => ({
    ref,
    sha: from.git("rev-parse", ref),
    repo: { html_url: `https://forge.example/${ref === "main" ? "team" : "fork"}/app`, ...settings },
  }));
  return github(
    repo,
    "pull_request",
    {
      action: "opened",
      pull_request: { number: 1, title: "A title", body, user: { login }, base, head },
    },
    command,
  );
}

export function pushed(repo, before, more = {}) {
  return github(repo, "push", {
    ref: "refs/heads/main",
    before,
    after: repo.head,
    created: false,
    deleted: false,
    forced: false,
    ...more,
  });
}
