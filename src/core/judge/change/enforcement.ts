import { ALLOW_MARK } from "../../../lib/base/allow-mark.ts";
import { unique } from "../../../lib/base/text.ts";
import { listCommits } from "../../../lib/git/history/commits.ts";
import { mergeState } from "../../../lib/git/worktree/merge-state.ts";
import type { EnforcedChange } from "../../checks/change.ts";
import { meaningOf } from "../../checks/rules/rules-enforced.ts";
import { isChanged, mapSides, readSides } from "../../checks/sides.ts";
import { type Allowance, allowancesIn, allowValuesOf } from "../../guards/exceptions.ts";
import type { FileChange } from "../../guards/guard-kind.ts";
import { keepsText } from "../../guards/registry.ts";
import { ownFoldersOf } from "../../model/config/policy.ts";
import type { AgentDocument } from "../../model/rules/document.ts";
import { isRulebookFile } from "../../model/rules/locations.ts";
import type { ChangeContext } from "../change-context.ts";
import { descriptionOf } from "../scope.ts";
import { listChangedSince, listSides } from "./agent-commit.ts";
import type { ChangedFile } from "./files.ts";
import { readGuardedFiles } from "./guarded-files.ts";

/** The `Ledger-Allow:` lines that count for a change. */
export async function readAllowances({ reader, scope, policy }: ChangeContext): Promise<Allowance[]> {
  const { result, range, landed } = scope;
  const described = allowValuesOf(descriptionOf(scope)?.fields ?? []).map((value) => ({ value }));
  // A squash lands the description alone, and an audit will see no other message.
  if (descriptionOf(scope) && policy.merges.style === "squash") return described;
  const made = allowancesIn(range.commits);
  if (result.kind === "commit") return [...made, ...described];
  const own = allowValuesOf(result.message?.fields ?? []);
  // If an agent squashes a person's commits, the lines that it copies from them are still the person's.
  const merge = result.isByAgent && result.isSquash && own.length > 0 ? mergeState(reader.repository) : undefined;
  const squashed =
    merge?.kind === "squash"
      ? await listCommits(reader.repository, merge.squashed, [...landed, ...result.parents])
      : [];
  const carried = allowValuesOf(squashed.flatMap(({ fields }) => fields));
  return [...made, ...own.map((value) => ({ value, isByAgent: result.isByAgent && !carried.includes(value) }))];
}

/** The rules once the change has landed. Where a branch is merely behind on a rule, the target's version holds. */
async function readRulesAfter({ reader, trees }: ChangeContext, folders: readonly string[]): Promise<AgentDocument[]> {
  const lists = await readSides(trees, (tree) => reader.enforcedRulesIn(tree, folders));
  const byPath = mapSides(lists, (rules) => new Map(rules.map((rule) => [rule.path, rule])));
  const isSame = (a?: AgentDocument, b?: AgentDocument): boolean => (a && meaningOf(a)) === (b && meaningOf(b));
  return unique([...byPath.result.keys(), ...byPath.target.keys()]).flatMap((path) => {
    const sides = mapSides(byPath, (rules) => rules.get(path));
    const isBehind = !isSame(sides.result, sides.target) && !isChanged(sides, isSame);
    return (isBehind ? sides.target : sides.result) ?? [];
  });
}

/** Reads what the guards need to judge a change. `folders` are the folders that may be projects. */
export async function readEnforcedChange(
  context: ChangeContext,
  rules: AgentDocument[],
  changed: readonly ChangedFile[],
  folders: readonly string[],
): Promise<EnforcedChange> {
  const { reader, scope, policy } = context;
  const files = await readGuardedFiles(reader.repository, changed, rules, ownFoldersOf(policy));
  const change = { rules, files, allowances: await readAllowances(context), restored: [], restoreFrom: scope.target };
  if (files.length === 0) return change;
  const touchesRules = changed.some(({ path }) => isRulebookFile(path));
  const rulesAfter = touchesRules ? await readRulesAfter(context, folders) : undefined;
  // A rule may have moved with its files, and required text may move to a file that only the changed rule reaches.
  const mayMove = touchesRules && files.some(({ act }) => act === "delete");
  const later = (rulesAfter ?? []).filter(({ guards }) => mayMove || guards.some(keepsText));
  const read = (some: readonly ChangedFile[]): Promise<FileChange[]> =>
    readGuardedFiles(reader.repository, some, [...rules, ...later], ownFoldersOf(policy), mayMove);
  const all = later.length > 0 ? await read(changed) : files;
  const isByAgent = scope.result.kind === "pending" && scope.result.isByAgent;
  // An agent is responsible only for exceptions that this commit adds, not those its branch or a merged side had.
  const hasAgentFiles = isByAgent && all.some(({ text }) => text?.includes(ALLOW_MARK));
  return {
    ...change,
    files: all,
    rulesAfter,
    agentFiles: hasAgentFiles ? await read(await listChangedSince(context, listSides(context))) : [],
    areAllowancesAssumed: scope.gate === "queue",
  };
}
