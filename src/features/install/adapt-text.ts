import { pathForUser, toolFor } from "../../core/store/user-paths.ts";
import { counted } from "../../lib/base/text.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { columns, indented } from "../../terminal/paint.ts";
import { type Adaptation, undecided } from "./adapt.ts";
import { type AdaptOptions, choiceFlags } from "./adapt-options.ts";
import { byVersion, type Release } from "./package/release.ts";
import type { Installation } from "./plan/installation.ts";
import { planText } from "./plan-text.ts";

function surveyText({ survey }: Installation): string {
  const list = (items: readonly (string | undefined)[]): string => items.filter(Boolean).join(", ") || "none found";
  return columns([
    [
      "git",
      `on ${survey.branch ?? "a detached HEAD"}, ${counted(survey.uncommittedFiles, "uncommitted file")}; the default branch is ${survey.defaultBranch}`,
    ],
    ["merges", `${survey.mergeStyle} commits; bots: ${list(survey.bots)}`],
    ["hook manager", list([survey.hookManager])],
    ["formatter", list(survey.formatters)],
    ["build, test", list(survey.commands)],
    ["agents", list(survey.agents)],
    ["forge", list([survey.forge])],
  ]);
}

/** A `cd` prefix for a printed command that must run at the project's root, or "" if we are there. */
export function cdToRootPrefix({ root }: Repository, cwd: string): string {
  return cwd === root ? "" : `cd ${shellWord(root)} && `;
}

/** A Conventional Commit, since the project may run commitlint. */
function commitCommand(
  { repository, applied, release, policy }: Installation,
  paths: readonly string[] | "all",
  cwd: string,
): string {
  const added = paths === "all" ? "-A" : paths.map(shellWord).join(" ");
  const subject = applied ? `chore: apply Ledgerline ${release?.version}` : "chore: adopt Ledgerline";
  const line = policy.merges.style === "squash" ? ' -m "Ledger: none"' : "";
  return `${cdToRootPrefix(repository, cwd)}git add ${added} && git commit -m "${subject}"${line}`;
}

function nextStepText(plan: Adaptation, options: AdaptOptions, cwd: string): string {
  const { installation, items, toCommit } = plan;
  const { repository, applied, policy } = installation;
  const asked = undecided(plan).map(({ path }) => pathForUser(repository, path));
  const apply = `${toolFor(repository)} adapt --apply${options.to ? ` --to ${options.to}` : ""}${choiceFlags(options)}`;
  if (asked.length > 0) {
    return `Nothing was written. Decide each "ask": --keep keeps yours, and --take takes the release's. To keep yours:\n\n    ${apply} --keep ${asked.join(" --keep ")}`;
  }
  if (items.every(({ action }) => action === "keep")) return "Nothing to do.";
  if (!options.apply) return `Nothing was written. --diff shows each change. To carry it out:\n\n    ${apply}`;
  if (!toCommit) return "Applied to this clone.";
  const draft = applied
    ? ""
    : ` Until the adoption lands, ${policy.kernel.files[0] ?? "the kernel"} is a draft that you may rewrite.`;
  return `Applied. Nothing is committed.${draft}\nNext, look it over and commit it:\n\n    ${commitCommand(installation, toCommit, cwd)}`;
}

export function adaptationText(plan: Adaptation, { version }: Release, options: AdaptOptions, cwd: string): string {
  const { installation, items, notes, advice } = plan;
  const from = installation.applied?.version ?? version;
  const parts = [
    `Ledgerline ${from === version ? "" : `${from} → `}${version}`,
    options.apply ? "" : indented(surveyText(installation)),
    notes.length > 0 && byVersion(from, version) > 0 ? "Going back takes out:" : "",
    ...notes.map((text) => indented(text)),
    planText(items, Boolean(options.diff)),
    ...advice,
    nextStepText(plan, options, cwd),
  ];
  return parts.filter(Boolean).join("\n\n");
}

/** What `--format json` prints. */
export function adaptationJson(plan: Adaptation, { version }: Release, options: AdaptOptions): object {
  const { installation, items, notes, advice } = plan;
  const ok = undecided(plan).length === 0;
  return {
    ok,
    applied: ok && Boolean(options.apply),
    from: installation.applied?.version ?? null,
    to: version,
    survey: installation.survey,
    notes,
    files: items.map(({ action, path, why, before, after }) => ({
      action,
      path,
      why,
      ...(options.diff && { before, after }),
    })),
    advice,
  };
}
