import { openProject } from "../../terminal/open-project.ts";
import { printStderr } from "../../terminal/print.ts";
import { tryRuleToday } from "../rules/today.ts";
import { tellRuleToday } from "../rules/today-text.ts";
import type { GuardedFix } from "./guard-fix.ts";
import { fixTestsText, proofText } from "./proof-text.ts";
import { writtenNotes } from "./rule-into.ts";

/** Prints what a fix's proofs showed, and what became of its rule. `written` is the rule's file, or the proposal's. */
export async function tellGuardedFix({ fix, proof, tests, notes }: GuardedFix, written?: string): Promise<void> {
  if (proof) printStderr(`${proofText({ ...proof, rule: written ?? proof.rule })}\n`);
  if (tests) printStderr(`${fixTestsText(fix, tests, proof !== undefined)}\n`);
  if (written === undefined) {
    for (const note of notes) printStderr(note);
    return;
  }
  // A project that was opened earlier has listed the folders as they were before the write.
  const project = await openProject();
  printStderr([...writtenNotes(project, written), ...notes].join("\n"));
  tellRuleToday(project, await tryRuleToday(project, written));
}
