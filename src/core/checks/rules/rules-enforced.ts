import { clip } from "../../../lib/base/text.ts";
import type { BreachContext } from "../../guards/guard-kind.ts";
import type { KeptTestVerdict } from "../../guards/kinds/keep-test.ts";
import { type Guard, kindOfGuard, runsTest } from "../../guards/registry.ts";
import { ownFoldersOf } from "../../model/config/policy.ts";
import { packFolder } from "../../model/packs/names.ts";
import type { AgentDocument } from "../../model/rules/document.ts";
import { triggerIndexPath } from "../../model/rules/locations.ts";
import { globsOfGuard, governs } from "../../model/rules/reach.ts";
import type { Change } from "../change.ts";
import { type Check, EVERY_PATH, type Found, withoutExclusions } from "../check.ts";
import { violationWords } from "../wording/violation.ts";
import { fileUnchecked, stoppedSearchFinding, type UncheckedFault } from "./file-unchecked.ts";
import { type ExceptionFault, type GuardOutcome, outcomesOf } from "./guard-outcomes.ts";
import { lostTestFindings } from "./lost-tests.ts";
import type { InvalidRuleFault } from "./rulebook-valid.ts";

export interface ViolationFault {
  code: "rule-violated";
  rule: AgentDocument;
  guard: Guard;
  how: BreachContext["how"];
  quoted?: string;
  movedFrom?: string;
  movedTo?: string;
  /** The rule as the change rewrites it, if the violation lies at the guard's new location. */
  movedRule?: AgentDocument;
  /** Why the command could not run, in which case its failure says nothing about the code. */
  unrunCause?: string;
  keptTest?: KeptTestVerdict;
  /** The file in which the change undoes lines of the rule's fix. */
  undoneIn?: string;
  /** The landed commit on which a failing command fails too. */
  alsoFailsOn?: string;
  /** The commit to put the file back from. */
  from?: string;
  /** Why the exception written for this violation does not count. */
  exceptionFault?: ExceptionFault;
  /** Set if the change also edits the rule so that it would pass. The judge adds how to land that edit first. */
  ruleEdit?: RuleEdit;
}

export interface RuleEdit {
  /** The files that make up the edit, or a pack's folder. */
  paths: string[];
  removesRule: boolean;
  way?:
    | { kind: "commit"; lands: boolean }
    | { kind: "push"; commit: string; remote: string; branch: string }
    | { kind: "branch"; commit: string }
    | { kind: "split"; target: string; tip: string };
}

/** More findings for one file would only bury the others. */
const MOST_LINES_A_FILE = 5;

/** Whether a violation is an error, or would be but for `mode: warn`. */
export function refusesOnceEnforced({
  guard,
  how,
  exceptionFault,
  undoneIn,
}: Pick<ViolationFault, "guard" | "how" | "exceptionFault" | "undoneIn">): boolean {
  if (how === "test-lost") return undoneIn !== undefined && guard.level !== "warn";
  return how !== "last-match" && (guard.level !== "warn" || exceptionFault === "by-agent");
}

export function violationFinding({ violation, fault }: GuardOutcome, from?: string): Found<ViolationFault> {
  const { rule, guard, how, path } = violation;
  return {
    code: "rule-violated",
    severity: refusesOnceEnforced({ guard, how, exceptionFault: fault }) ? "error" : "warning",
    rule,
    guard,
    how,
    path,
    id: rule.from[0],
    from,
    line: "line" in violation ? violation.line : undefined,
    quoted: "quoted" in violation ? clip(violation.quoted.trim(), 200) : undefined,
    movedFrom: violation.movedFrom,
    movedRule: violation.movedRule,
    movedTo: "movedTo" in violation ? violation.movedTo : undefined,
    exceptionFault: fault,
  };
}

/** What a rule enforces and where, as a text to compare. */
export function meaningOf({ path, paths, guards }: AgentDocument): string {
  return JSON.stringify([path, paths, guards]);
}

/** Marks the errors that the change's own version of their rule would not give. */
function withRuleEdits({ policy, enforcement, isHistory }: Change, findings: Found<ViolationFault>[]): typeof findings {
  const { rules, rulesAfter } = enforcement;
  if (!rulesAfter || isHistory || findings.length === 0) return findings;
  const [before, after] = [new Set(rules.map(meaningOf)), new Set(rulesAfter.map(meaningOf))];
  const edited = rulesAfter.filter((rule) => !before.has(meaningOf(rule)));
  const stillRefused = new Set(
    outcomesOf({ policy, enforcement: { ...enforcement, rules: edited } })
      .outcomes.filter(({ exception }) => !exception)
      .map((outcome) => violationFinding(outcome))
      .flatMap(({ severity, path, line }) => (severity === "error" ? `${path}:${line}` : [])),
  );
  return findings.map((finding) => {
    const { severity, rule, path, line } = finding;
    if (severity !== "error" || after.has(meaningOf(rule)) || stillRefused.has(`${path}:${line}`)) return finding;
    // A moved rule sees an edited frozen file as a new one, so it would accept the edit by accident.
    if (finding.movedRule && finding.how === "edit") return finding;
    const removesRule = !rulesAfter.some((one) => one.path === rule.path);
    // One file of a pack can't land without the rest.
    const file = rule.pack ? packFolder(rule.pack) : rule.path;
    return { ...finding, ruleEdit: { paths: [file, triggerIndexPath(rule.project)], removesRule } };
  });
}

/** Warns when an exception lets the last match of a required text be removed, so the guard protects nothing. */
function emptiedGuards(
  { enforcement: { rulesAfter }, isHistory }: Change,
  outcomes: GuardOutcome[],
): Found<ViolationFault>[] {
  return outcomes.flatMap(({ violation, exception }) => {
    const stays = rulesAfter?.some(({ guards }) => guards.some(({ value }) => value === violation.guard.value)) ?? true;
    if (isHistory || !exception || !stays || !("isLast" in violation && violation.isLast)) return [];
    return [{ ...violationFinding({ violation }), how: "last-match", severity: "warning" } as const];
  });
}

function unreadRules({ enforcement: { unreadable = [] } }: Change): Found<InvalidRuleFault>[] {
  return unreadable.map(({ path, line, cause }) => ({
    code: "rule-invalid",
    severity: "error",
    path,
    line,
    cause: `${cause} It has landed like this, so its guards could not judge this change.`,
    commit: undefined,
  }));
}

function run(change: Change): Found<ViolationFault | UncheckedFault | InvalidRuleFault>[] {
  const { outcomes, stopped } = outcomesOf(change);
  const counts = new Map<string, number>();
  const count = (key: string): number => counts.set(key, (counts.get(key) ?? 0) + 1).get(key) ?? 0;
  const findings = outcomes
    .filter(({ exception }) => !exception)
    .map((outcome) => violationFinding(outcome, change.enforcement.restoreFrom))
    // Warnings are counted apart, so that they never crowd out an error. Nor does one rule crowd out another.
    .filter(({ severity, rule, path, line }) => {
      const isFirstOfRule = count(`${severity} ${line === undefined} ${rule.path}\0${path}`) === 1;
      return (line !== undefined && count(`${severity} ${path}`) <= MOST_LINES_A_FILE) || isFirstOfRule;
    });
  return [
    ...withRuleEdits(change, findings),
    ...emptiedGuards(change, outcomes),
    ...lostTestFindings(change),
    ...stopped.map(stoppedSearchFinding),
    ...unreadRules(change),
  ];
}

/** The globs to watch for a rule. A project's rule watches the whole project, whose name may not be safe in a glob. */
function globsOf(rule: AgentDocument): string[] {
  // Skip guards on commands. They judge no file, and most have no paths, so they would make every path watched.
  const guards = rule.guards.filter((guard) => kindOfGuard(guard).judge || runsTest(guard));
  if (rule.project !== "") return guards.length > 0 ? [rule.project] : [];
  const lists = guards.map((guard) => globsOfGuard(rule, guard));
  if (rule.splitGlobs && guards.length > 0) lists.push(rule.splitGlobs);
  return lists.flatMap((globs) => (globs.length > 0 ? withoutExclusions(globs) : [EVERY_PATH]));
}

export const rulesEnforced: Check<ViolationFault | UncheckedFault, InvalidRuleFault> = {
  watches: { paths: (_, rules) => rules.flatMap(globsOf), messageKeys: ["ledger-allow"] },
  run,
  provesClean: ({ policy, rules, paths }) =>
    !rules.some((rule) => paths.some((path) => governs(rule, path, ownFoldersOf(policy)))),
  codes: {
    "rule-violated": {
      about: "file",
      stopsAgentEdit: true,
      undoneWhen: () => ({ kind: "guard-is-kept" }),
      words: violationWords,
    },
    "file-unchecked": fileUnchecked,
  },
};
