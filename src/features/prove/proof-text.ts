import { guardSummary } from "../../core/guards/guard-text.ts";
import { clip } from "../../lib/base/text.ts";
import type { GuardAnswer, GuardProof, Proof } from "./prove.ts";

const VERDICTS: Record<GuardAnswer["verdict"], string> = {
  accepts: "accepted",
  refuses: "refused",
  warns: "only warned of",
  skips: "not reached",
  unclear: "not shown",
};

function answerLines(label: string, { verdict, detail, output = [] }: GuardAnswer): string[] {
  return [`  ${label} ${VERDICTS[verdict]}${detail ? ` (${detail})` : ""}`, ...output.map((line) => `    | ${line}`)];
}

function guardProofText({ kind, value, fix, undoing }: GuardProof): string {
  const lines = [...answerLines("the fix:    ", fix), ...answerLines("its undoing:", undoing)];
  return [`${kind}: ${clip(guardSummary({ kind, value }), 100)}`, ...lines].join("\n");
}

export function proofText({ rule, fix, proved, guards, reasons, notes }: Proof): string {
  const verdict = proved
    ? `Proved: ${rule} accepts ${fix.name} and refuses its undoing.`
    : `Not proved against ${fix.name}. ${reasons.join(" ")}`;
  return [guards.map(guardProofText).join("\n"), [verdict, ...notes].join("\n")].join("\n\n");
}
