import { fixContext } from "../../core/gates/fix-context.ts";
import { RepoReader } from "../../core/store/repo-reader.ts";
import { toolFor } from "../../core/store/user-paths.ts";
import { counted } from "../../lib/base/text.ts";
import { Repository } from "../../lib/git/repository.ts";
import { printStderr } from "../../terminal/print.ts";
import { tellFindings } from "../../terminal/print-findings.ts";
import { judgeFastForward, judgeLastCommit, type LandedReport } from "./judge-landed.ts";

async function warn(judge: (reader: RepoReader) => Promise<LandedReport | undefined>, headline: string): Promise<void> {
  const repository = await Repository.openWorkingTree(process.cwd());
  const { branch, findings = [], policy, unasked } = (await judge(new RepoReader(repository))) ?? {};
  if (policy && findings.length > 0)
    tellFindings(headline, findings, fixContext(repository, policy, { kind: "range" }));
  if (unasked)
    printStderr(
      `ledgerline: a fast-forward landed ${counted(unasked, "commit")} on ${branch}, so nothing was asked. If something broke: ${toolFor(repository)} add`,
    );
}

export function run(): Promise<void> {
  return warn(judgeLastCommit, "The commit is made, but a push of it will be refused.");
}

export async function postMerge([isSquash]: string[]): Promise<void> {
  const headline =
    "The fast-forward is made, but a push of it will be refused. To take it back: git reset --keep ORIG_HEAD";
  if (isSquash !== "1") await warn(judgeFastForward, headline);
}
