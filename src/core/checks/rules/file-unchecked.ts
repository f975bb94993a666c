import { cannotVerify, type Failure } from "../../../lib/base/errors.ts";
import type { Guard } from "../../guards/registry.ts";
import type { AgentDocument } from "../../model/rules/document.ts";
import type { StoppedSearch } from "../../model/rules/violations.ts";
import type { CodeTraits, Found } from "../check.ts";
import type { InvalidRuleFault } from "./rulebook-valid.ts";

export interface UncheckedFault {
  code: "file-unchecked";
  rule: AgentDocument;
  guard: Guard;
  limit: "file-size" | "line-length";
}

/** The finding for a file that a guard could not search in full. Such a file must not count as passing. */
export function stoppedSearchFinding(stopped: StoppedSearch): Found<UncheckedFault | InvalidRuleFault> {
  const { rule, guard, path, line, limit } = stopped;
  const severity = guard.level === "warn" ? "warning" : "error";
  if (limit !== "time") return { code: "file-unchecked", severity, rule, guard, path, line, limit };
  const place = line === undefined ? path : `${path}:${line}`;
  const cause = `its pattern ${guard.value} takes too long on ${place}. Simplify it, in a change of its own: avoid a repeat inside a repeat, and repeats side by side that match the same text.`;
  return { code: "rule-invalid", severity, path: rule.path, cause, commit: undefined };
}

const LIMIT_WORDS = {
  "file-size": ["it is a text of over 64 MiB", "Split the file, or keep it in Git LFS."],
  "line-length": [
    "a line is too long for it",
    "Break the line, or bound the pattern's repeats, such as .{0,200} for .*",
  ],
};

function wordsOf({ rule, guard, limit, path = "" }: Found<UncheckedFault>): { message: string; advice: string } {
  const [cause, remedy] = LIMIT_WORDS[limit];
  const inProject = path.slice(rule.project === "" ? 0 : rule.project.length + 1);
  return {
    message: `${rule.path} can't try its pattern ${guard.value} on this file: ${cause}.`,
    advice: `${remedy}\nOr add "!${inProject}" to the rule's "${guard.in ? "in" : "paths"}". An edit of the rule counts once it has landed.`,
  };
}

/** The same finding as an error, for a command that would otherwise report the file as accepted. */
export function uncheckedFailure(finding: Found<UncheckedFault>): Failure {
  const { message, advice } = wordsOf(finding);
  return cannotVerify(`${finding.path}: ${message}\n${advice}`);
}

export const fileUnchecked: CodeTraits<UncheckedFault> = {
  about: "file",
  undoneWhen: () => ({ kind: "file-is-as-in", commit: undefined }),
  words: (finding) => ({ ...wordsOf(finding), needsHands: true }),
};
