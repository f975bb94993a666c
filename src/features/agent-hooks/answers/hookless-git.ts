import { type Finding, isError } from "../../../core/checks/finding.ts";
import { traitsOf } from "../../../core/checks/registry.ts";
import { shellWord } from "../../../lib/formats/shell-word.ts";
import type { SimpleCommand } from "../../../lib/formats/simple-commands.ts";
import type { TrialAdd } from "../../../lib/git/worktree/trial.ts";
import type { Answer } from "../../../tools/clients/event.ts";
import { type Checkout, findCheckout, folderAfterCds } from "../agent-checkout.ts";
import { gitCommandOf, hasOption, knownText } from "../shell/git-arguments.ts";
import { mergedBranch, previewCommit, previewMerge, previewPush } from "../shell/git-preview.ts";
import { findingsForAgent } from "./findings-for-agent.ts";
import { refusalOf } from "./refusal.ts";

const ONLY_LOOKS =
  /^(?:cd|pwd|ls|cat|echo|printf|true|grep|head|tail|wc|export|set|git (?:status|diff|log|show|rev-parse|fetch|push))$/;
const MAKES_NOTHING = /^--(?:abort|quit|ff-only|no-commit|squash|dry-run|help)$/;
const PLAIN_ADD_FLAG = /^(?:-[Aufv]|--(?:all|update|force|verbose))$/;

/** Without git hooks nothing handles `Ledger: new`, so the advice gives commands instead. */
function waysToRecord(tool: string, branch: string | undefined): string {
  if (branch === undefined)
    return `If something broke, record it first, and cite the ID that this prints in the "Ledger:" line:\n${tool} add --title 'WHAT BROKE'`;
  const merge = `${tool} merge ${shellWord(branch)}`;
  return `Each of these merges, and writes the line and the index.\nTo record something that broke: ${merge} --title 'WHAT BROKE'\nIf there is nothing new to record: ${merge} --none`;
}

function refusalFor(checkout: Checkout, name: string, findings: readonly Finding[], branch?: string): Answer {
  const { tool } = checkout;
  const isAboutLine = findings.some((finding) => traitsOf(finding).about === "line");
  const isStale = findings.some(({ code }) => code === "index-stale");
  const notes = [
    isStale &&
      `No git hook refreshes the derived files in this shell. Run git add by itself, and then: ${tool} index --stage`,
    name !== "push" && (isAboutLine || (isStale && branch !== undefined)) && waysToRecord(tool, branch),
  ];
  const text = findingsForAgent(checkout, findings, name === "push" ? "range" : "staged");
  return {
    refusal: [`Ledgerline refused this ${name}, and no part of the line was run.`, text, ...notes]
      .filter(Boolean)
      .join("\n\n"),
  };
}

/** For a shell where git runs no hooks: judges a command line's commits, merges and pushes before it runs. */
export async function answerHooklessGit(commands: readonly SimpleCommand[], folder: string): Promise<Answer> {
  const adds: TrialAdd[] = [];
  const warnings: string[] = [];
  let isForeseeable = true;
  for (const command of commands.filter(({ isWrapper }) => !isWrapper)) {
    const git = gitCommandOf(command);
    const place = folderAfterCds(folder, (git ?? command).folders);
    const checkout = git && /^(?:commit|merge|push)$/.test(git.name) ? await findCheckout(place, folder) : undefined;
    if (git && checkout) {
      const { reader } = checkout;
      if (!isForeseeable && !hasOption(git.given, MAKES_NOTHING))
        return refusalOf(
          checkout,
          `No git hook runs in this shell, so Ledgerline judges a ${git.name} beforehand, and this line may first change what it would ${git.name}. Nothing was run. The way is to run the ${git.name} as a command of its own.`,
        );
      let findings: Finding[];
      if (git.name === "push") findings = await previewPush(reader, git.given);
      else if (git.name === "merge") findings = await previewMerge(reader, git.given, place);
      else findings = await previewCommit(reader, git.given, place, adds);
      const branch = git.name === "merge" ? mergedBranch(git.given) : undefined;
      if (findings.some(isError)) return refusalFor(checkout, git.name, findings.filter(isError), branch);
      if (findings.length > 0) warnings.push(findingsForAgent(checkout, findings, "staged"));
    }
    const name = git ? `git ${git.name}` : command.program;
    const { options = [], operands = [] } = git?.given ?? {};
    const flags = options.map((option) => option.name);
    if (name === "git add" && flags.every((flag) => PLAIN_ADD_FLAG.test(flag)) && operands.every(knownText))
      adds.push({ folder: place, flags, paths: operands });
    else if (command.writesFile || !ONLY_LOOKS.test(name)) isForeseeable = false;
  }
  return warnings.length > 0 ? { context: `From Ledgerline:\n\n${warnings.join("\n\n")}` } : {};
}
