import { judge } from "../gates/judge.ts";
import { Sources } from "../gates/sources.ts";
import { stagedScope } from "../gates/staged.ts";
import { Repository } from "../git/repository.ts";
import type { ExitCode } from "../text/failure.ts";
import type { FormatOption } from "./shared/output.ts";
import { notGoverned } from "./shared/project.ts";
import { fixContext, printFindings } from "./shared/verdict.ts";

export async function run(options: FormatOption): Promise<ExitCode> {
  const repository = await Repository.openWorkingTree();
  const sources = new Sources(repository);
  const verdict = await judge(sources, await stagedScope(sources, undefined));
  if (!verdict) throw notGoverned();
  return printFindings(verdict.findings, fixContext(repository, verdict.change.policy, { kind: "staged" }), options);
}
