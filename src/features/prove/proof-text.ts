import { guardSummary } from "../../core/guards/guard-text.ts";
import { testFailureExcerpt } from "../../core/verify/command-output.ts";
import { clip, counted } from "../../lib/base/text.ts";
import type { FixTests } from "./find-tests.ts";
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

/** The most tests whose failure is shown. */
const MOST_FAILURES = 3;

/** What the tests of a fix showed, in a sentence that the entry keeps too. */
export function fixTestsVerdict(fix: string, { proved }: FixTests): string {
  const [fail, pass] = proved.length === 1 ? ["fails", "passes"] : ["fail", "pass"];
  return proved.length > 0
    ? `Proved against ${fix}: ${counted(proved.length, "test")} ${fail} without that fix, and ${pass} with it.`
    : `No test was shown to fail without ${fix}, so none is kept.`;
}

export function fixTestsText(fix: string, tests: FixTests, hasOtherGuards: boolean): string {
  const { proved, notKept } = tests;
  const shown = proved.flatMap(({ name, file, failure }, at) => [
    `keep-test: ${name} (${file})`,
    ...(at < MOST_FAILURES ? testFailureExcerpt(failure) : []).map((line) => `  | ${line}`),
  ]);
  const isBare = proved.length === 0 && !hasOtherGuards;
  const limit = isBare
    ? ["The rule only has keep-fix, which refuses nothing. If the fix is undone, a report and a coding agent are told."]
    : [];
  return [...shown, fixTestsVerdict(fix, tests), ...notKept, ...limit].join("\n");
}
