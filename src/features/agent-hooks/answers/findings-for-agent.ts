import type { Finding } from "../../../core/checks/finding.ts";
import { commandsFor, trailerText, wordFindings } from "../../../core/checks/wording/word-findings.ts";
import { short } from "../../../core/checks/wording/wording.ts";
import { fixContext } from "../../../core/gates/fix-context.ts";
import { clip } from "../../../lib/base/text.ts";
import type { Checkout } from "../agent-checkout.ts";

const MOST_TOLD = 5;

/** Findings as text for an agent: the first few, then the commands that fix them. */
export function findingsForAgent(
  checkout: Checkout,
  findings: readonly Finding[],
  kind: "working" | "staged" | "range",
  hasCommands = true,
): string {
  const { repository, policy, tool, word } = checkout;
  const context = { ...fixContext(repository, policy, { kind }), tool, path: word };
  const worded = wordFindings(findings.slice(0, MOST_TOLD), context);
  const texts = worded.map(
    ({ finding: { severity, code, path, commit }, message, detail, advice, trailer, needsHands }) => {
      const head = [severity, code, path, commit && `in ${short(commit)}`].filter(Boolean).join(" ");
      // Only a trailer that must be filled in is shown here; the advice already quotes any other.
      const line =
        kind === "staged" && needsHands && trailer && `Its message needs a line such as: ${trailerText(trailer)}`;
      return [head, message, detail && clip(detail, 400), advice, line].filter(Boolean).join("\n");
    },
  );
  const commands = hasCommands ? commandsFor(worded, context) : [];
  const more = findings.length > MOST_TOLD && `There are ${findings.length - MOST_TOLD} more.`;
  return [...texts, more, commands.length > 0 && `To fix it:\n${commands.join("\n")}`].filter(Boolean).join("\n\n");
}
