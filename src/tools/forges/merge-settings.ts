import type { MergeButton, MergeSettings, SettingChange } from "../../core/gates/merge-buttons.ts";
import type { Policy } from "../../core/model/config/schema.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";

/** The event's `pull_request.base.repo`. A field that is absent or strange says nothing. */
export type EventRepository = Record<string, unknown>;

function turnOff(label: string, ...keys: string[]): SettingChange {
  return { step: `turn off "${label}"`, fields: Object.fromEntries(keys.map((key) => [key, false])) };
}

function textOr(value: unknown, fallback: string): string {
  return typeof value === "string" && value !== "" ? value : fallback;
}

/** GitHub takes a default message only together with its title. */
function keepDescription(label: string, prefix: string): SettingChange {
  return {
    step: `under "${label}", set the default commit message to "Pull request title and description"`,
    fields: { [`${prefix}_title`]: "PR_TITLE", [`${prefix}_message`]: "PR_BODY" },
  };
}

const GITHUB_BUTTONS = [
  { name: "merge", allow: "allow_merge_commit", label: "Allow merge commits", prefix: "merge_commit" },
  { name: "squash", allow: "allow_squash_merge", label: "Allow squash merging", prefix: "squash_merge_commit" },
] as const;
const GITHUB_PAGE = "Settings > General > Pull Requests";
const GITHUB_BODIES: Record<string, MergeButton["body"]> = {
  COMMIT_MESSAGES: "commits",
  PR_TITLE: "nothing",
  BLANK: "nothing",
};

/** gh fills in "{owner}/{repo}" from the clone that it runs in. */
function ghCommand(fields: SettingChange["fields"], name = "{owner}/{repo}"): string {
  const flags = Object.entries(fields).map(([key, value]) => `-F ${key}=${value}`);
  return `gh api -X PATCH ${shellWord(`repos/${name}`)} --silent ${flags.join(" ")}`;
}

export function githubSettings(repo: EventRepository): MergeSettings {
  const buttons = GITHUB_BUTTONS.flatMap(({ name, allow, label, prefix }): MergeButton[] => {
    const message = repo[`${prefix}_message`];
    if (!(repo[allow] ?? message)) return [];
    const body = GITHUB_BODIES[textOr(message, "")] ?? "description";
    return [{ name, body, keepDescription: keepDescription(label, prefix), turnOff: turnOff(label, allow) }];
  });
  if (repo.allow_rebase_merge === true) {
    const off = turnOff("Allow rebase merging", "allow_rebase_merge");
    buttons.push({ name: "rebase", body: "commits", dropsEmptyCommits: true, turnOff: off });
  }
  return {
    buttons,
    page: typeof repo.html_url === "string" ? `${repo.html_url}/settings (General > Pull Requests)` : GITHUB_PAGE,
    command: (fields) => ghCommand(fields, textOr(repo.full_name, "") || undefined),
  };
}

export function githubAdvice(style: Policy["merges"]["style"]): string {
  const [merge, squash] = GITHUB_BUTTONS.map(({ label, prefix }) => keepDescription(label, prefix).fields);
  const fields =
    style === "squash" ? { ...squash, allow_merge_commit: false, allow_rebase_merge: false } : { ...merge, ...squash };
  const others = style === "squash" ? ", and allow only squash merging" : "";
  return `On GitHub, under ${GITHUB_PAGE}, set the default commit message to "Pull request title and description"${others}. Otherwise the merge button drops the Ledger line. This command does it: ${ghCommand(fields)}`;
}

/** Gitea's messages come from templates, of which the event says nothing. Install's hold the description. */
export function giteaSettings(repo: EventRepository): MergeSettings {
  const kinds = [
    ["merge", "description", "Create merge commit", "allow_merge_commits"],
    ["merge", "description", "Rebase, then create merge commit", "allow_rebase_explicit"],
    ["squash", "description", "Create squash commit", "allow_squash_merge"],
    ["rebase", "commits", "Rebase, then fast-forward", "allow_rebase"],
    ["fast-forward", "commits", "Fast-forward only", "allow_fast_forward_only_merge"],
  ] as const;
  const allowed = kinds.filter(([, , , key]) => repo[key] === true);
  const buttons = allowed
    .filter(([name], at) => allowed[at - 1]?.[0] !== name)
    .map(([name, body]): MergeButton => {
      const same = allowed.filter(([other]) => other === name);
      const labels = same.map(([, , label]) => label).join('" and "');
      return { name, body, turnOff: turnOff(labels, ...same.map(([, , , key]) => key)) };
    });
  // Gitea reads the buttons' fields only beside `has_pull_requests`.
  const json = (fields: SettingChange["fields"]): string => JSON.stringify({ has_pull_requests: true, ...fields });
  return {
    buttons,
    page: typeof repo.html_url === "string" ? `${repo.html_url}/settings (Pull Requests)` : "Settings > Pull Requests",
    command: (fields) =>
      `curl -fsS -o /dev/null -X PATCH -H "Authorization: token $GITEA_TOKEN" -H 'Content-Type: application/json' -d ${shellWord(json(fields))} ${shellWord(textOr(repo.url, "HOST/api/v1/repos/OWNER/REPO"))}`,
  };
}
