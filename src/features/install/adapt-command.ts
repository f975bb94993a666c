import { EXIT, type ExitCode } from "../../lib/base/errors.ts";
import { requireRecentGit } from "../../lib/git/git-config.ts";
import { Repository } from "../../lib/git/repository.ts";
import { runRelease } from "../../lib/system/shell.ts";
import { isInteractive, printEither, printStderr } from "../../terminal/print.ts";
import { askChoice } from "../../terminal/prompts.ts";
import { adaptProject, chooseRelease, undecided } from "./adapt.ts";
import { type AdaptOptions, choicesOf } from "./adapt-options.ts";
import { adaptationJson, adaptationText } from "./adapt-text.ts";
import type { Release } from "./package/release.ts";
import type { PlanItem } from "./plan/steps.ts";
import type { Decision } from "./plan/three-way.ts";
import { planText } from "./plan-text.ts";

function askAbout(item: PlanItem): Promise<Decision> {
  printStderr(planText([item], false));
  return askChoice(`Which ${item.path}?`, { keep: "Keep mine", take: "Take the release's" });
}

export async function adapt(repository: Repository, release: Release, options: AdaptOptions): Promise<ExitCode> {
  const plan = await adaptProject(repository, release, {
    ...choicesOf(repository, options),
    ask: isInteractive() ? askAbout : undefined,
    notify: printStderr,
  });
  printEither(options, adaptationJson(plan, release, options), () =>
    adaptationText(plan, release, options, process.cwd()),
  );
  return undecided(plan).length === 0 ? EXIT.clean : EXIT.findings;
}

export async function run(options: AdaptOptions): Promise<ExitCode> {
  await requireRecentGit(process.cwd());
  const repository = await Repository.openWorkingTree(process.cwd());
  const { release, handsOver } = chooseRelease(repository, options.to);
  return handsOver ? runRelease(release.folder, process.argv.slice(2)) : adapt(repository, release, options);
}
