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

export function pullRequest(repo, body, { login = "someone", from = repo, branch = "topic", command = "ci" } = {}) {
  const [base, head] = ["main", branch].map((ref) => ({
    ref,
    sha: from.git("rev-parse", ref),
    repo: { html_url: `https://forge.example/${ref === "main" ? "team" : "fork"}/app` },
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
