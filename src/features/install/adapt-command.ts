import { pathForUser, projectPath, toolFor } from "../../core/store/user-paths.ts";
import { EXIT, type ExitCode, usageError } from "../../lib/base/errors.ts";
import { counted } from "../../lib/base/text.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";
import { requireRecentGit } from "../../lib/git/git-config.ts";
import { Repository } from "../../lib/git/repository.ts";
import { runRelease } from "../../lib/system/shell.ts";
import { columns, indented } from "../../terminal/paint.ts";
import { type FormatOption, isInteractive, printEither, printStderr } from "../../terminal/print.ts";
import { askChoice } from "../../terminal/prompts.ts";
import { type Adaptation, adaptProject, chooseRelease, listPathsToCommit, undecided } from "./adapt.ts";
import { byVersion, type Release } from "./package/release.ts";
import type { Installation } from "./plan/installation.ts";
import type { PlanItem } from "./plan/steps.ts";
import type { Decision } from "./plan/three-way.ts";
import { planText } from "./plan-text.ts";

export interface AdaptOptions extends FormatOption {
  apply?: boolean;
  diff?: boolean;
  keep?: string[];
  take?: string[];
  to?: string;
  without?: string[];
  with?: string[];
  agents?: string[];
}

function decisionsOf(repository: Repository, { keep = [], take = [] }: AdaptOptions): Map<string, Decision> {
  const pathOf = (typed: string): string => projectPath(repository, typed);
  const both = keep.map(pathOf).find((path) => take.map(pathOf).includes(path));
  if (both !== undefined) throw usageError(`${both} is given to both --keep and --take.`);
  return new Map([
    ...keep.map((path) => [pathOf(path), "keep"] as const),
    ...take.map((path) => [pathOf(path), "take"] as const),
  ]);
}

function namesIn(list: string[] | undefined): string[] | undefined {
  if (list && list.length > 1 && list.includes("none"))
    throw usageError(`"${list.join()}" says none beside a name. Give one or the other.`);
  return list?.filter((name) => name !== "none");
}

function askAbout(item: PlanItem): Promise<Decision> {
  printStderr(planText([item], false));
  return askChoice(`Which ${item.path}?`, { keep: "Keep mine", take: "Take the release's" });
}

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

/** The start of a printed command that must run at the top of the project. */
export function goToTop({ root }: Repository): string {
  return process.cwd() === root ? "" : `cd ${shellWord(root)} && `;
}

/** A Conventional Commit, since the project may run commitlint. The user's own uncommitted files are not added. */
async function findCommitCommand(
  { repository, applied, release, policy, survey }: Installation,
  changed: readonly PlanItem[],
): Promise<string> {
  const paths = survey.uncommittedFiles === 0 ? ["-A"] : (await listPathsToCommit(repository, changed)).map(shellWord);
  const subject = applied ? `chore: apply Ledgerline ${release?.version}` : "chore: adopt Ledgerline";
  const line = policy.merges.style === "squash" ? ' -m "Ledger: none"' : "";
  return `${goToTop(repository)}git add ${paths.join(" ")} && git commit -m "${subject}"${line}`;
}

/** The choices that were typed, for a printed command that must repeat them. */
export function choiceFlags(options: AdaptOptions): string {
  const names = ["keep", "take", "without", "with", "agents"] as const;
  return names.flatMap((name) => (options[name] ?? []).map((value) => ` --${name} ${shellWord(value)}`)).join("");
}

async function findNextStep(plan: Adaptation, options: AdaptOptions): Promise<string> {
  const { installation, items } = plan;
  const { repository, applied, policy } = installation;
  const asked = undecided(plan).map(({ path }) => pathForUser(repository, path));
  const apply = `${toolFor(repository)} adapt --apply${options.to ? ` --to ${options.to}` : ""}${choiceFlags(options)}`;
  if (asked.length > 0) {
    return `Nothing was written. Decide each "ask": --keep keeps yours, and --take takes the release's. To keep yours:\n\n    ${apply} --keep ${asked.join(" --keep ")}`;
  }
  const changed = items.filter(({ action }) => action !== "keep");
  if (changed.length === 0) return "Nothing to do.";
  if (!options.apply) return `Nothing was written. --diff shows each change. To carry it out:\n\n    ${apply}`;
  if (changed.every(({ path }) => path.startsWith("("))) return "Applied to this clone.";
  const draft = applied
    ? ""
    : ` Until the adoption lands, ${policy.kernel.files[0] ?? "the kernel"} is a draft that you may rewrite.`;
  return `Applied. Nothing is committed.${draft}\nNext, look it over and commit it:\n\n    ${await findCommitCommand(installation, changed)}`;
}

export async function adapt(repository: Repository, release: Release, options: AdaptOptions): Promise<ExitCode> {
  const plan = await adaptProject(repository, release, {
    apply: Boolean(options.apply),
    decisions: decisionsOf(repository, options),
    agents: namesIn(options.agents),
    without: namesIn(options.without),
    with: options.with?.flatMap((names) => names.split(",")).map((name) => name.trim().replace(/\.md$/, "")),
    ask: isInteractive() ? askAbout : undefined,
    notify: printStderr,
  });
  const { installation, notes } = plan;
  const { applied, survey } = installation;
  const ok = undecided(plan).length === 0;
  const next = await findNextStep(plan, options);
  const files = plan.items.map(({ action, path, why, before, after }) => ({
    action,
    path,
    why,
    ...(options.diff && { before, after }),
  }));
  const json = {
    ok,
    applied: ok && Boolean(options.apply),
    from: applied?.version ?? null,
    to: release.version,
    survey,
    notes,
    files,
    advice: plan.advice,
  };
  printEither(options, json, () => {
    const heading = `Ledgerline ${applied && applied.version !== release.version ? `${applied.version} → ` : ""}${release.version}`;
    const parts = [
      options.apply ? "" : indented(surveyText(installation)),
      notes.length > 0 && applied && byVersion(applied.version, release.version) > 0 ? "Going back takes out:" : "",
      ...notes.map((text) => indented(text)),
      planText(plan.items, Boolean(options.diff)),
    ];
    return [heading, ...parts, ...plan.advice, next].filter(Boolean).join("\n\n");
  });
  return ok ? EXIT.clean : EXIT.findings;
}

export async function run(options: AdaptOptions): Promise<ExitCode> {
  await requireRecentGit(process.cwd());
  const repository = await Repository.openWorkingTree(process.cwd());
  const { release, handsOver } = chooseRelease(repository, options.to);
  return handsOver ? runRelease(release.folder, process.argv.slice(2)) : adapt(repository, release, options);
}
