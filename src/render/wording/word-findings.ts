import { type Code, type Finding, isError } from "../../checks/finding.ts";
import { unique } from "../../text/plain.ts";
import { shellWord } from "../../text/shell.ts";
import { entryWordings } from "./entries.ts";
import { kernelWordings } from "./kernel.ts";
import { lineWordings } from "./lines.ts";
import { ruleWordings } from "./rules.ts";
import { type FixContext, short, type Wordings, type Words } from "./wording.ts";

const WORDINGS: Wordings<Code> = { ...lineWordings, ...entryWordings, ...kernelWordings, ...ruleWordings };

export const CODES = Object.keys(WORDINGS) as Code[];

export interface Worded extends Words {
  finding: Finding;
  /** A command to paste wherever one can do it, and otherwise words. */
  fix: string;
}

function trailerFlags(trailers: readonly string[]): string {
  return trailers.map((trailer) => ` --trailer ${shellWord(trailer)}`).join("");
}

/** The commands that mend all of these at once, in the order to run them. */
export function commandsFor(all: readonly Words[], context: FixContext): string[] {
  const { stance } = context;
  const repairs = all.flatMap(({ repair }) => repair ?? []);
  const trailers = unique(all.flatMap(({ trailer, needsHands }) => (needsHands ? [] : (trailer ?? []))));
  // Of equal commands the last stays, so that the index is rebuilt after every file is back.
  const commands = unique(repairs.flatMap((repair) => repair.commands).reverse()).reverse();
  const isFinishable = !all.some(({ needsHands }) => needsHands);
  if (stance.kind === "commit") {
    const retry = trailers.some((trailer) => trailer.startsWith("Ledger:")) ? stance.retryWithoutLine : stance.retry;
    const finishes = isFinishable && (trailers.length > 0 || (stance.isMerge && repairs.length > 0));
    if (finishes) commands.push(retry.replace(/(?= -- )|$/, () => trailerFlags(trailers)));
  } else if ((stance.kind === "range" || stance.kind === "audit") && repairs.length + trailers.length > 0) {
    const subject = unique(repairs.map((repair) => repair.subject));
    const paths = unique(repairs.flatMap((repair) => repair.paths)).map(context.path);
    const message = `-m ${shellWord(subject.length > 2 ? "Repair the ledger" : subject.join("; ") || "Cite the RFC")}`;
    const only = repairs.some(({ commitsIndex }) => commitsIndex)
      ? ""
      : paths.length > 0
        ? ` -- ${paths.join(" ")}`
        : " --allow-empty --only";
    commands.push(`git commit ${message}${trailerFlags([...trailers, "Ledger: none - repair"])}${only}`);
  }
  return [...commands, ...unique(all.flatMap(({ command }) => command ?? []))];
}

/** What lies in a branch's past can't be amended: an entry can be put back, and the rest can only be waived. */
function forAudit(finding: Finding, words: Words, { tool }: FixContext): Words {
  const { code, commit } = finding;
  if (commit === undefined || code.startsWith("line-")) return words;
  const waive = `${tool} settle ${short(commit)} --waive ${code} --why 'Reviewed, and it stands'`;
  const { message, detail, repair } = words;
  if (repair && /^(?:entry|rule)-/.test(code))
    return { message, detail, repair, advice: `If it is pushed, you can let it stand instead: ${waive}` };
  return {
    message,
    detail,
    advice: "Undo it in a new commit or, if it is pushed, let it stand with a waiver.",
    command: waive,
  };
}

function wordsFor(finding: Finding, context: FixContext): Words {
  const words = (WORDINGS[finding.code] as (finding: Finding, context: FixContext) => Words)(finding, context);
  if (finding.excuse !== undefined) return { message: `${words.message} (${finding.excuse})` };
  // No RFC can bring back a landed amendment that a force push leaves behind.
  if (context.stance.kind === "range" && context.stance.dropped !== undefined && finding.code.startsWith("kernel-")) {
    const advice = "This is a force push, and it drops commits that have landed. Bring them back in first.";
    return { message: words.message, advice, command: `git merge --no-edit ${short(context.stance.dropped)}` };
  }
  if (words.trailer && !words.needsHands && context.stance.kind === "staged")
    return { ...words, advice: `Its commit message needs the line: ${words.trailer}` };
  return context.stance.kind === "audit" ? forAudit(finding, words, context) : words;
}

/** Errors first. */
export function wordFindings(findings: readonly Finding[], context: FixContext): Worded[] {
  return [...findings.filter(isError), ...findings.filter((finding) => !isError(finding))].map((finding) => {
    const words = wordsFor(finding, context);
    return {
      ...words,
      finding,
      fix: commandsFor([words], context).join(" && ") || (words.advice ?? "Nothing needs doing."),
    };
  });
}
