import { clip, someOf, unique } from "../../../lib/base/text.ts";
import { shellWord } from "../../../lib/formats/shell-word.ts";
import { CONFIG_PATH } from "../../model/config/policy.ts";
import { citedIds, ledgerLineOf, lineValue, SYNC_LINE } from "../../model/ledger/line.ts";
import type { Change, JudgedMessage, StepSummary } from "../change.ts";
import type { Check, Found } from "../check.ts";
import type { LandingEvidence } from "../wording/evidence.ts";
import { evidenceWords } from "../wording/evidence.ts";
import { type FixContext, short, type Words } from "../wording/wording.ts";

type LineFault = Pick<JudgedMessage, "source" | "subject" | "isMerge"> & {
  /** The value that would make the line right. */
  rightValue: string;
} & (
    | {
        code: "line-missing";
        isSync: boolean;
        isFromOtherBranch: boolean;
        unlistedAuthors?: string[];
        /** Added by the hook only after it has refused a merge, so that passing merges don't pay for the search. */
        evidence?: LandingEvidence;
      }
    | { code: "line-malformed"; cause: string; isTodo?: true }
    | { code: "line-unrecorded"; title: string }
    | { code: "line-unknown-id" }
    | { code: "line-uncited-entry" }
  );

/** What the line should say, once any entry that this merge dropped is back. */
export function rightValueOf({ source, line, unknownIds, lands }: JudgedMessage, { drops }: Change): string {
  const dropped = source === "pending" ? drops.filter(({ merge }) => merge === undefined).map(({ id }) => id) : [];
  return lineValue(unique([...citedIds(line).filter((id) => !unknownIds.includes(id)), ...lands, ...dropped]));
}

/** The `Ledger:` lines that a description should have. A title that is yet to be recorded stays. */
export function rightLinesOf(message: JudgedMessage, change: Change): string {
  const value = rightValueOf(message, change);
  const titles = message.line?.kind === "new" && value === "none" ? message.line.titles : [];
  return (titles.length > 0 ? titles.map((title) => `new ${title}`) : [value])
    .map((one) => `Ledger: ${one}`)
    .join("\n");
}

function checkMessage(message: JudgedMessage, change: Change): Found<LineFault>[] {
  const { source, commit, subject, isMerge, line, unknownIds, lands } = message;
  const cited = citedIds(line);
  const rightValue = rightValueOf(message, change);
  const severity = message.onlyWarns ? "warning" : "error";
  const about = { severity, source, commit, subject, isMerge, rightValue } as const;

  if (line === undefined && message.owesLine && !message.isExempt) {
    const isSync = message.isSync && change.policy.merges.sync === "auto";
    const { isFromOtherBranch, unlistedAuthors } = message;
    return [
      {
        ...about,
        code: "line-missing",
        isSync,
        isFromOtherBranch,
        unlistedAuthors,
        severity: isSync ? "warning" : severity,
      },
    ];
  }
  if (line?.kind === "malformed") return [{ ...about, code: "line-malformed", cause: line.cause, isTodo: line.isTodo }];
  if (line?.kind === "new") return line.titles.map((title) => ({ ...about, code: "line-unrecorded", title }));
  // Take a past merge's word that it was a sync: history doesn't show what had landed at the time.
  const claimsSync = source === "commit" && isMerge && line?.kind === "none" && line.isSync;
  const named = new Set([...cited, ...message.citedEarlier]);
  return [
    ...unknownIds.map((id): Found<LineFault> => ({ ...about, code: "line-unknown-id", id })),
    ...lands
      .filter((id) => !named.has(id))
      .map(
        (id): Found<LineFault> => ({
          ...about,
          code: "line-uncited-entry",
          id,
          severity: claimsSync ? "warning" : severity,
        }),
      ),
  ];
}

function provesClean({ commits: [own, ...brought], owesLine, isSettled, newEntries, holds }: StepSummary): boolean {
  if (isSettled || brought.some(({ parents, fields }) => parents.length !== 1 || fields.length > 0)) return false;
  const line = ledgerLineOf(own?.fields ?? []);
  if (!line) return !owesLine;
  const cited = citedIds(line);
  const citesWhatLands = !owesLine || (newEntries?.every(({ id }) => cited.includes(id)) ?? false);
  return (line.kind === "none" || line.kind === "ids") && cited.every(holds) && citesWhatLands;
}

function messageName({ source, commit, subject, isMerge }: Found<LineFault>): string {
  if (source === "description") return "The description";
  if (commit === undefined) return isMerge ? "This merge" : "This commit";
  return `${isMerge ? "Merge" : "Commit"} ${short(commit)} ("${subject}")`;
}

/** Names the key that would let a bot's or a script's commits land without a line. */
function exemptionHint({
  unlistedAuthors = [],
  source,
  isMerge,
  subject,
}: Found<LineFault> & { code: "line-missing" }): string {
  if (unlistedAuthors.length > 0) {
    const names = someOf(unlistedAuthors.map((name) => JSON.stringify(name)));
    return ` A bot's work needs none if merges.exemptAuthors, in ${CONFIG_PATH}, lists each of its authors. It lacks ${names}.`;
  }
  return source !== "description" && !isMerge && /\d\.\d/.test(subject)
    ? ` A release script's commit needs none if merges.exemptSubjects, in ${CONFIG_PATH}, has a pattern for its subject.`
    : "";
}

function fixWords(
  { source, commit, rightValue }: Found<LineFault>,
  { tool, fixTarget }: FixContext,
): Omit<Words, "message"> {
  if (source === "description") return { descriptionLine: `Ledger: ${rightValue}` };
  if (fixTarget.kind === "range" && fixTarget.isDescribed && commit !== undefined)
    return { descriptionLine: `Ledger-For: ${short(commit)} ${rightValue}` };
  if (fixTarget.kind === "range" && fixTarget.isByButton) return { trailer: { key: "Ledger", value: rightValue } };
  if (commit === undefined) return { trailer: { key: "Ledger", value: rightValue } };
  if (fixTarget.kind === "commit" && fixTarget.isMerge)
    return { trailer: { key: "Ledger-For", value: `${commit} ${rightValue}` } };
  return { command: `${tool} settle ${short(commit)} ${rightValue.replaceAll(",", "")}` };
}

/** For someone who may never have heard of the ledger. */
function firstContributionWords(cause: string, finding: Found<LineFault>, context: FixContext): Words {
  if (finding.excuse !== undefined) return { message: cause };
  const url = context.links?.ledger;
  const choice =
    finding.rightValue === "none"
      ? ' Write "Ledger: none" if nothing broke, or "Ledger: new <what broke>" to get a link that records it.'
      : "";
  return {
    message: `${cause} This project keeps a ledger: short notes on what broke, and the rule that each one taught. Every pull request says in one line whether it adds such a note.${choice}`,
    link: url === undefined ? undefined : { text: "See this project's ledger", url },
    ...fixWords(finding, context),
  };
}

function unrecordedWords(finding: Found<LineFault & { code: "line-unrecorded" }>, context: FixContext): Words {
  const { title, source, rightValue } = finding;
  const message = `${messageName(finding)} says "Ledger: new ${clip(title, 200)}", and the change adds no entry with that title yet.`;
  if (finding.excuse !== undefined) return { message };
  const command = `${context.tool} add --title ${shellWord(title)}`;
  const link = context.links?.newEntry({ title });
  if (source !== "description" && !link)
    return {
      message,
      advice: `To record the incident, run this first, and cite the ID that it prints in place of "none": ${command}`,
      ...fixWords(finding, context),
    };
  const other = rightValue === "none" ? "" : ` If it is there under another title, write "Ledger: ${rightValue}".`;
  return link
    ? {
        message: `${message} The link opens that entry, filled in. If you can, say in "rule" what prevents it, and tell the story at the end. Then commit it to this branch.${source === "description" ? other : ""}`,
        link,
      }
    : { message: `${message}${other}`, advice: `Record it on that branch, and commit the entry: ${command}` };
}

export const ledgerLine: Check<LineFault> = {
  watches: { messageKeys: ["merge", "ledger", "ledger-for"] },
  run: (change) => change.messages.flatMap((message) => checkMessage(message, change)),
  provesClean,
  codes: {
    "line-missing": {
      about: "line",
      words: (finding, context) => {
        if (finding.isSync && finding.isFromOtherBranch && finding.commit !== undefined) {
          return {
            message: `${messageName(finding)} has no line. What it brings has landed on another protected branch, but an audit of this one can't see that, and will ask for the line.`,
            ...(context.fixTarget.kind === "range" && context.fixTarget.isDescribed
              ? fixWords({ ...finding, rightValue: "none - sync" }, context)
              : { command: `${context.tool} settle ${short(finding.commit)} none` }),
          };
        }
        if (finding.isSync) {
          return {
            message: `${messageName(finding)} has no line. It brings in only what has landed, so it reads as "${SYNC_LINE}".`,
          };
        }
        if (finding.source === "description")
          return firstContributionWords(
            `The description doesn't say what was learned: it has no "Ledger:" line.${exemptionHint(finding)}`,
            finding,
            context,
          );
        const canRecord = finding.source === "pending" && finding.isMerge && finding.rightValue === "none";
        const advice = canRecord
          ? 'If something broke, write "new <what broke>" in place of "none", and it is recorded.'
          : undefined;
        return {
          message: `${messageName(finding)} doesn't say what was learned: it has no "Ledger:" line${/^ledger:/i.test(finding.subject) ? " below its subject" : ""}.${exemptionHint(finding)}`,
          advice,
          ...fixWords(finding, context),
          ...(finding.evidence && evidenceWords(finding.evidence, context.tool)),
        };
      },
    },
    "line-malformed": {
      about: "line",
      words: (finding, context) =>
        finding.isTodo && finding.source === "description"
          ? firstContributionWords('The description still says "Ledger: TODO".', finding, context)
          : {
              message: `${messageName(finding)} has a "Ledger:" line that can't be read: ${finding.cause}.`,
              ...fixWords(finding, context),
            },
    },
    "line-unrecorded": { about: "line", words: unrecordedWords },
    "line-unknown-id": {
      about: "line",
      words: (finding, context) => ({
        message: `${messageName(finding)} cites ${finding.id}, and its ledger has no such entry.`,
        ...(context.links?.ledger === undefined
          ? { advice: `For a mistyped ID, see: ${context.tool} list` }
          : { link: { text: "For a mistyped ID, see the ledger", url: context.links.ledger } }),
        ...fixWords(finding, context),
      }),
    },
    "line-uncited-entry": {
      about: "line",
      words: (finding, context) => ({
        message: `${messageName(finding)} lands ${finding.id}, and no "Ledger:" line cites it.`,
        ...fixWords(finding, context),
      }),
    },
  },
};
