import { dataWithoutSecrets } from "../../../lib/base/secrets.ts";
import { someOf, unique } from "../../../lib/base/text.ts";
import { shellWord } from "../../../lib/formats/shell-word.ts";
import { conventionalSubject, REPAIR_LINE } from "../../model/ledger/own-messages.ts";
import { type Finding, isError } from "../finding.ts";
import { type OnceLanded, settingsText } from "../merge-buttons.ts";
import { traitsOf } from "../registry.ts";
import { isReleasePath } from "../release-modified.ts";
import { type FileRepair, type FixContext, type FixTarget, short, type Trailer, type Words } from "./wording.ts";

export const SAMPLE_REASON = "--why 'Reviewed, and it stands'";

export interface Worded extends Words {
  finding: Finding;
  /** A command to paste if there is one, and otherwise advice in words. */
  fix: string;
}

export function trailerText({ key, value }: Trailer): string {
  return `${key}: ${value}`;
}

function trailerFlags(lines: readonly string[]): string {
  return unique(lines)
    .map((line) => ` --trailer ${shellWord(line)}`)
    .join("");
}

/** The command that retries the refused commit with these trailers added. */
export function retryCommand(
  target: FixTarget & { kind: "commit" },
  trailers: readonly Trailer[],
  opensEditor = false,
): string {
  const retry = trailers.some(({ key }) => key === "Ledger") ? target.retryWithoutLine : target.retry;
  const [git, commit, ...flags] = retry.split(" ");
  // A merge's retry starts with --no-edit, and git opens the editor once that is gone.
  const edited = target.isMerge ? flags.slice(1) : ["--edit", ...flags];
  const command = opensEditor ? [git, commit, ...edited].join(" ") : retry;
  // Git takes no option after the "--" before the paths.
  return command.replace(/(?= -- )|$/, () => trailerFlags(trailers.map(trailerText)));
}

function repairCommit(repairs: readonly FileRepair[], trailers: readonly Trailer[], context: FixContext): string {
  const subject = conventionalSubject(unique(repairs.map((repair) => repair.subject)).join("; ") || "cite the RFC");
  const paths = unique(repairs.flatMap((repair) => repair.paths)).map(context.path);
  const only = paths.length > 0 ? ` -- ${paths.join(" ")}` : " --allow-empty --only";
  const selection = repairs.some(({ commitsIndex }) => commitsIndex) ? "" : only;
  return `git commit -m ${shellWord(subject)}${trailerFlags([...trailers.map(trailerText), REPAIR_LINE])}${selection}`;
}

/** The commands that fix all of these at once, in the order to run them. */
export function commandsFor(all: readonly Words[], context: FixContext): string[] {
  const { fixTarget } = context;
  const repairs = all.flatMap(({ repair }) => repair ?? []);
  const trailers = all.flatMap(({ trailer, needsHands }) => (needsHands ? [] : (trailer ?? [])));
  const restores = unique(repairs.flatMap((repair) => repair.restores ?? []));
  const restore = restores.length > 0 ? [`${context.tool} restore ${restores.join(" ")}`] : [];
  // Keep the last of any duplicate commands, so that the index is rebuilt after every file is restored.
  const commandsOf = (some: readonly FileRepair[]): string[] =>
    unique(some.flatMap((repair) => repair.commands).reverse()).reverse();
  // The other repairs run Ledgerline, so its launcher and release are put back first.
  const first = commandsOf(repairs.filter(({ paths }) => paths.some(isReleasePath)));
  const commands = commandsOf(repairs).filter((command) => !first.includes(command));
  const isFinishable = !all.some(({ needsHands }) => needsHands);
  if (fixTarget.kind === "commit") {
    const finishes = isFinishable && (trailers.length > 0 || (fixTarget.isMerge && repairs.length > 0));
    commands.unshift(...restore);
    if (finishes) commands.push(retryCommand(fixTarget, trailers));
  } else if (fixTarget.kind === "range" || fixTarget.kind === "audit") {
    const others = repairs.filter(({ restores: some }) => !some);
    // Make one commit, since the hooks refuse one that leaves other damage. `restore` rebuilds the index, so it runs
    // last.
    if (others.length + trailers.length > 0) {
      const ledger = context.indexPath.slice(0, context.indexPath.lastIndexOf("/"));
      const entries = {
        commands: [],
        paths: [ledger],
        subject: `restore ${someOf(
          restores.map((one) => one.replace(/@.*/, "")),
          3,
        )}`,
      };
      commands.push(...restore, repairCommit(restores.length > 0 ? [...others, entries] : others, trailers, context));
    } else commands.push(...restore.map((command) => `${command} --commit`));
  } else commands.unshift(...restore);
  return [...first, ...commands, ...unique(all.flatMap(({ command }) => command ?? []))];
}

function waiveCommand({ code, commit }: Finding, tool: string): string {
  return `${tool} settle ${short(commit ?? "HEAD")} --waive ${code} ${SAMPLE_REASON}`;
}

/** Rewords a finding for an audit. History can't be amended, so the fix is a new commit or a waiver. */
function forAudit(finding: Finding, words: Words, { tool }: FixContext): Words {
  const { about } = traitsOf(finding);
  if (finding.commit === undefined || about === "line") return words;
  const waive = waiveCommand(finding, tool);
  const { message, detail, repair } = words;
  if (finding.tipHolds === "secret") {
    const advice = `The file still holds what looks like a secret. Revoke it, and take it out in a new commit.\nIf it is no secret: ${waive}`;
    return { message, detail, advice };
  }
  // An RFC that is accepted later does not cover an amendment that has landed.
  if (repair && about !== "kernel")
    return { message, detail, repair, advice: `If it is pushed, you can let it stand instead: ${waive}` };
  return {
    message,
    detail,
    advice: "Undo it in a new commit or, if it is pushed, let it stand with a waiver.",
    command: waive,
  };
}

/** Words a finding that only a later audit will report. The change passes, so there is nothing to repair now. */
function forAuditPreview(finding: Finding, words: Words, { tool }: FixContext): Words {
  if (finding.auditReports === "if-fast-forwarded") {
    const when =
      "an audit will say so only if this range lands by fast-forward or rebase; as a merge or a squash it is clean";
    return { message: `${words.message} (${when})` };
  }
  const settle = traitsOf(finding).about === "line" ? words.command : waiveCommand(finding, tool);
  return {
    message: `${words.message} (the change passes as a whole, but an audit judges each step of the branch, and will report this one)`,
    advice: `Once it is pushed, settle it${settle ? `: ${settle}` : ` as "${tool} audit" says.`}`,
  };
}

/** A forge's merge button makes new commits each time, so the line must go where the button gets its message. */
function forButton(message: string, trailer: Trailer): Words {
  const where =
    "Put this line in the description or the merge's message (MergeMessageField in the API), and use the merge or the squash button";
  return { message, advice: `${where}:\n${trailerText(trailer)}`, needsHands: true };
}

/** Words a fault that only the landed commits would have. Its own repair names files and commits that the branch lacks. */
function forLanding(finding: Finding, words: Words, { button, isBehind, turnOff }: OnceLanded): Words {
  const { detail } = words;
  const isAboutLine = traitsOf(finding).about === "line";
  if (isBehind && !isAboutLine) {
    return {
      message: `${words.message} (once the branch is merged with what its target has gained)`,
      detail,
      advice: 'Bring the target into the branch, as "Update branch" does. This job then says how to mend it.',
    };
  }
  if (!turnOff && !isAboutLine && !words.trailer)
    return { ...words, message: `${words.message} (once this has landed)` };
  const message = `${words.message} (if the ${button} button lands this)`;
  const or =
    turnOff && `Or an administrator turns that button off: ${settingsText(turnOff)}\nAs a command: ${turnOff.command}`;
  if (button === "rebase" || button === "fast-forward") {
    const own =
      "That button lands each commit by itself, and an audit judges it so. Squash the branch's commits into one, on the target's tip.";
    return { message, detail, advice: [own, or].filter(Boolean).join("\n") };
  }
  const { descriptionLine = words.trailer && trailerText(words.trailer), link } = words;
  const own =
    button === "squash" && !isAboutLine
      ? "A squash keeps only the description, so copy the commits' RFC: and Ledger-Allow: lines there."
      : words.advice;
  return { message, detail, link, descriptionLine, advice: [own, or].filter(Boolean).join("\n") || undefined };
}

function wordsFor(finding: Finding, context: FixContext): Words {
  const words = traitsOf(finding).words(finding, context);
  if (finding.excuse !== undefined) return { message: `${words.message} (${finding.excuse})` };
  if (finding.onceLanded) return forLanding(finding, words, finding.onceLanded);
  if (finding.auditReports) return forAuditPreview(finding, words, context);
  if (context.fixTarget.kind === "range" && context.fixTarget.isDescribed && words.trailer && !words.needsHands)
    return { ...words, trailer: undefined, descriptionLine: trailerText(words.trailer) };
  if (context.fixTarget.kind === "range" && context.fixTarget.isByButton && words.trailer && !words.needsHands)
    return forButton(words.message, words.trailer);
  // No RFC can bring back a landed amendment that a force push leaves behind.
  if (
    context.fixTarget.kind === "range" &&
    context.fixTarget.dropped !== undefined &&
    traitsOf(finding).about === "kernel"
  ) {
    const advice = "This is a force push, and it drops commits that have landed. Bring them back in first.";
    return { message: words.message, advice, command: `git merge --no-edit ${short(context.fixTarget.dropped)}` };
  }
  if (words.trailer && !words.needsHands && context.fixTarget.kind === "staged")
    return { ...words, advice: `Its commit message needs the line: ${trailerText(words.trailer)}` };
  return context.fixTarget.kind === "audit" ? forAudit(finding, words, context) : words;
}

/** Gives each finding its message and fix, with errors first. */
export function wordFindings(findings: readonly Finding[], context: FixContext): Worded[] {
  return [...findings.filter(isError), ...findings.filter((finding) => !isError(finding))].map((finding) => {
    const words = dataWithoutSecrets(wordsFor(finding, context));
    const { advice, descriptionLine, link } = words;
    const inWords = [
      advice,
      link && `${link.text}: ${link.url}`,
      descriptionLine && `Put this line in the description:\n${descriptionLine}`,
    ];
    const fix = commandsFor([words], context).join(" && ") || inWords.filter(Boolean).join("\n");
    return { ...words, finding, fix: fix || "Nothing needs doing." };
  });
}

/** Every line that a pull request's description needs, with the `Ledger:` line first. `usual` stands in for that one. */
export function descriptionLines(worded: readonly Worded[], usual?: string): string[] {
  const lines = unique(worded.flatMap(({ descriptionLine }) => descriptionLine ?? []));
  const own = lines.find((line) => line.startsWith("Ledger:")) ?? usual;
  return [...(own === undefined ? [] : [own]), ...lines.filter((line) => !line.startsWith("Ledger:"))];
}
