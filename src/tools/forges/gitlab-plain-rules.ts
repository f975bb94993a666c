import { isKeyMap, type KeyMap } from "../../lib/formats/key-map.ts";
import { asList } from "./gitlab-config.ts";

/*
 * Only GitLab can say what a rule will do, so this file evaluates none. It recognises a few common rules by their exact
 * text, and the `plainlyAllows` functions return false for any other.
 */

export const IN_REQUEST = '$CI_PIPELINE_SOURCE == "merge_request_event"';

const REQUEST_CONDITIONS = [IN_REQUEST, "$CI_MERGE_REQUEST_IID", "$CI_MERGE_REQUEST_ID"];
const PUSH_CONDITIONS = [
  "$CI_COMMIT_BRANCH",
  '$CI_PIPELINE_SOURCE == "push"',
  '$CI_COMMIT_BRANCH && $CI_COMMIT_REF_PROTECTED == "true"',
  '$CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_COMMIT_REF_PROTECTED == "true"',
];
const DEFAULT_BRANCH_CONDITION = "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH";

/** The `when: never` rules by which GitLab's manual avoids a second pipeline for a branch that has a merge request. */
const DUPLICATE_CONDITIONS = [
  "$CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS",
  '$CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push"',
];

function conditionOf(rule: KeyMap): string {
  return typeof rule.if === "string" ? rule.if.replaceAll("'", '"').trim() : "";
}

/** Whether a rule can only enable its job or pipeline, and has no condition other than `if`. */
function onlyAllows(rule: KeyMap): boolean {
  return (
    Object.keys(rule).every((key) => ["if", "when", "variables"].includes(key)) &&
    [undefined, "always", "on_success"].some((when) => when === rule.when)
  );
}

/** Whether a rule allows one of `conditions`. The first match decides, so no earlier rule may be able to refuse. */
function plainlyAllows(rules: unknown, conditions: readonly string[]): boolean {
  for (const rule of asList(rules)) {
    if (!isKeyMap(rule)) return false;
    if (DUPLICATE_CONDITIONS.includes(conditionOf(rule))) continue;
    if (!onlyAllows(rule)) return false;
    if (rule.if === undefined || conditions.includes(conditionOf(rule))) return true;
  }
  return false;
}

export function plainlyAllowsRequests(rules: unknown): boolean {
  return plainlyAllows(rules, REQUEST_CONDITIONS);
}

/** `branches` are the protected ones. A rule for the default branch covers them only where there is just one. */
export function plainlyAllowsPushes(rules: unknown, branches: readonly string[]): boolean {
  const isOneBranch = branches.length === 1 && !/[*?[{]/.test(branches.join());
  return plainlyAllows(rules, isOneBranch ? [...PUSH_CONDITIONS, DEFAULT_BRANCH_CONDITION] : PUSH_CONDITIONS);
}

/** The paths under `changes` in any of these rules. */
export function pathsUnderChanges(rules: unknown): unknown[] {
  return asList(rules)
    .filter(isKeyMap)
    .flatMap(({ changes }) => asList(isKeyMap(changes) ? changes.paths : changes));
}
