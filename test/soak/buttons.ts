import { GITHUB_DEFAULTS } from "../support/forge-events.ts";

/* Each forge's buttons, pressed with git's own commands in a working tree. The product makes its trial in another way. */

/** GitHub breaks a description's lines at 72 columns, between words. */
function wrapped(text) {
  const wrapLine = (line) =>
    line.split(" ").reduce((rows, word) => {
      if (rows.length > 0 && `${rows.at(-1)} ${word}`.length <= 72) rows[rows.length - 1] += ` ${word}`;
      else rows.push(word);
      return rows;
    }, []);
  return text.split(/\r?\n/).flatMap(wrapLine).join("\n");
}

function actionsJob(variables) {
  return {
    request: ({ number, title, body, opener, base, head }, repo) => [
      { ...variables, GITHUB_EVENT_NAME: "pull_request" },
      { pull_request: { number, title, body, user: { login: opener }, base: { ...base, repo }, head } },
    ],
    push: (name, before, after) => [
      { ...variables, GITHUB_EVENT_NAME: "push" },
      { ref: `refs/heads/${name}`, before, after },
    ],
  };
}

const allowed = (settings, keys) => Object.keys(keys).filter((button) => settings[keys[button]]);

/** `settings` gives what the event says, and `buttons` those that can then be pressed. */
export const FORGES = {
  github: {
    ...actionsJob({ GITHUB_ACTIONS: "true" }),
    settings: (random, style) => ({
      ...GITHUB_DEFAULTS,
      allow_merge_commit: style === "merge" || random.oneIn(2),
      allow_squash_merge: style === "squash" || random.oneIn(2),
      allow_rebase_merge: random.oneIn(style === "merge" ? 2 : 6),
      merge_commit_message: random.oneIn(8) ? "PR_TITLE" : "PR_BODY",
      squash_merge_commit_message: random.oneIn(6) ? random.pick(["COMMIT_MESSAGES", "BLANK"]) : "PR_BODY",
    }),
    buttons: (settings) =>
      allowed(settings, { merge: "allow_merge_commit", squash: "allow_squash_merge", rebase: "allow_rebase_merge" }),
    rebaseFlag: "--no-keep-empty",
    message: (button, { number, title, body }, settings, messages) => {
      const kind = settings[button === "merge" ? "merge_commit_message" : "squash_merge_commit_message"];
      if (kind === "PR_TITLE") return `Merge pull request #${number} from someone/topic\n\n${title}`;
      const text = { PR_BODY: wrapped(body), COMMIT_MESSAGES: messages.map((one) => `* ${one}`).join("\n"), BLANK: "" };
      return `${title} (#${number})\n\n${text[kind]}`;
    },
  },
  gitea: {
    ...actionsJob({ GITHUB_ACTIONS: "true", GITEA_ACTIONS: "true" }),
    settings: (random, style) => ({
      allow_merge_commits: style === "merge" || random.oneIn(2),
      allow_rebase_explicit: random.oneIn(2),
      allow_squash_merge: style === "squash" || random.oneIn(2),
      allow_rebase: random.oneIn(style === "merge" ? 2 : 8),
      allow_fast_forward_only_merge: random.oneIn(style === "merge" ? 2 : 8),
    }),
    buttons: (settings) =>
      allowed(settings, {
        merge: "allow_merge_commits",
        "rebase-merge": "allow_rebase_explicit",
        squash: "allow_squash_merge",
        rebase: "allow_rebase",
        "fast-forward": "allow_fast_forward_only_merge",
      }),
    rebaseFlag: "--keep-empty",
    message: (button, { number, title, body }) =>
      `${button === "squash" ? `${title} (#${number})` : `Merge #${number}: ${title}`}\n\n${body}`,
  },
  // GitLab's job is told nothing of the buttons, so the config's style stands for them.
  gitlab: {
    request: ({ number, title, body, base, head }) => {
      const request = { IID: `${number}`, TITLE: title, DESCRIPTION: body, TARGET_BRANCH_NAME: base.ref };
      const variables = Object.entries(request).map(([key, value]) => [`CI_MERGE_REQUEST_${key}`, value]);
      return [{ GITLAB_CI: "true", CI_COMMIT_SHA: head.sha, ...Object.fromEntries(variables) }];
    },
    push: (name, before, after) => [
      { GITLAB_CI: "true", CI_COMMIT_BRANCH: name, CI_COMMIT_BEFORE_SHA: before, CI_COMMIT_SHA: after },
    ],
    settings: (_, style) => ({ style }),
    buttons: ({ style }) => [style],
    message: (_, { number, title, body }) => `${title}\n\n${body}\n\nSee merge request team/app!${number}`,
  },
};

/** The target's new tip. Undefined where git refuses, as at a conflict. */
export function press(repo, forge, settings, button, request) {
  const [base, head] = [request.base.sha, request.head.sha];
  const log = () => repo.git("log", "-z", "--reverse", "--no-merges", "--format=%B", `${base}..${head}`).split("\0");
  const message = () => forge.message(button, request, settings, button === "squash" ? log() : []);
  const rebase = `git checkout -qf --detach ${head}; git rebase -q ${forge.rebaseFlag} ${base}`;
  const onBase = `git checkout -qf --detach ${base}`;
  const commit = "git commit -q --allow-empty --cleanup=whitespace -F -";
  const script = {
    merge: `${onBase}; git merge -q --no-ff --no-commit ${head}; ${commit}`,
    squash: `${onBase}; git merge -q --squash ${head}; ${commit} --author='${request.opener} <>'`,
    rebase,
    "rebase-merge": `${rebase}; tip=$(git rev-parse HEAD); ${onBase}; git merge -q --no-ff --no-commit $tip; ${commit}`,
    "fast-forward": `${onBase}; git merge -q --ff-only ${head}`,
  }[button];
  if (repo.run("sh", ["-ec", script], message()).status === 0) return repo.head;
  repo.tryGit("rebase", "--abort");
  return undefined;
}
