import { type Finding, isError } from "../core/checks/finding.ts";
import { traitsOf } from "../core/checks/registry.ts";
import { withOneWaiverCommand } from "../core/checks/wording/bulk-waiver.ts";
import { commandsFor, descriptionLines, retryCommand, type Worded } from "../core/checks/wording/word-findings.ts";
import { type FixContext, short } from "../core/checks/wording/wording.ts";
import { counted, oneLine, printable } from "../lib/base/text.ts";
import { indented, type Paint } from "./paint.ts";

const MOST_SHOWN = 50;

export function findingLocation(finding: Finding): string {
  const { path, line, commit } = finding;
  const file = path === undefined ? [] : [oneLine(line === undefined ? path : `${path}:${line}`)];
  // A finding about a `Ledger:` line already names the commit in its message.
  const culprit = commit === undefined || traitsOf(finding).about === "line" ? [] : [`in ${short(commit)}`];
  return [...file, ...culprit].join(" ");
}

function paintedDiff(detail: string, paint: Paint): string {
  const styleOf = (line: string): "green" | "red" | "dim" =>
    line.startsWith("+") ? "green" : line.startsWith("-") ? "red" : "dim";
  return detail
    .split("\n")
    .map((line) => paint(styleOf(line), `│ ${line}`))
    .join("\n");
}

function findingText({ finding, message, detail, advice, link }: Worded, paint: Paint): string {
  const label = paint(isError(finding) ? "red" : "yellow", `${finding.severity} ${finding.code}`);
  const lines = [
    printable(message),
    detail && paintedDiff(detail, paint),
    advice && printable(advice),
    link && `${link.text}: ${link.url}`,
  ];
  return `${`${label} ${printable(findingLocation(finding))}`.trimEnd()}\n${indented(lines.filter(Boolean).join("\n"))}`;
}

function fixBlocks(worded: readonly Worded[], context: FixContext, paint: Paint): string[] {
  const { fixTarget } = context;
  const errors = worded.filter(({ finding }) => isError(finding));
  // With only warnings the commit is made, so offer no fix that retries it.
  const passes = errors.length === 0 && fixTarget.kind === "commit";
  const wanted =
    errors.length > 0 ? errors : passes ? worded.map(({ message, command }) => ({ message, command })) : worded;
  const commands = commandsFor(
    fixTarget.kind === "audit" && errors.length > 0 ? withOneWaiverCommand(errors, context) : wanted,
    context,
  );
  const block = (title: string, lines: readonly string[]): string =>
    `${title}\n${indented(lines.map((line) => paint("cyan", line)).join("\n"), "    ")}`;
  const needsHands = errors.some((words) => words.needsHands);
  const title = needsHands ? "Start with:" : fixTarget.kind === "range" ? "To fix it, on that branch:" : "To fix it:";
  const blocks = commands.length > 0 ? [block(title, commands)] : [];
  const lines = descriptionLines(worded).join("\n");
  // A line counts only in column 0, so this block is not indented.
  const replaces = lines.startsWith("Ledger:") ? ', in place of any "Ledger:" line' : "";
  if (lines) blocks.push(`Paste this into the description${replaces}:\n\n${printable(lines)}`);
  if (fixTarget.kind !== "commit") return blocks;
  const opensEditor = errors.some(({ editsMessage }) => editsMessage);
  const trailers = errors.flatMap(({ trailer }) => trailer ?? []);
  const others = errors
    .flatMap(({ otherwise }) => otherwise ?? [])
    .map(({ when, trailer }) => {
      const swapped = trailers.map((one) => (one.key === trailer.key ? trailer : one));
      return block(when, [retryCommand(fixTarget, swapped, opensEditor)]);
    });
  if (!needsHands) return [...blocks, ...others];
  const kept = fixTarget.isMerge ? "The merge is still in progress." : "Your message is kept.";
  return [...blocks, block(`${kept} When all is fixed:`, [retryCommand(fixTarget, trailers, opensEditor)]), ...others];
}

/** The findings with their causes, followed by the commands that fix them. */
export function findingsText(
  headline: string | undefined,
  worded: readonly Worded[],
  context: FixContext,
  paint: Paint,
): string {
  const shown = worded.slice(0, MOST_SHOWN);
  const rest = worded.length - shown.length;
  return [
    ...(headline ? [paint("bold", headline)] : []),
    // Consecutive findings with the same advice print it once, after the last.
    ...shown.map((one, at) =>
      findingText(one.advice === shown[at + 1]?.advice ? { ...one, advice: undefined } : one, paint),
    ),
    ...(rest > 0 ? [`… and ${counted(rest, "more finding")}. --format json lists them all.`] : []),
    ...fixBlocks(worded, context, paint),
  ].join("\n\n");
}
