import type { Allowance } from "../../guards/exceptions.ts";
import type { FileChange } from "../../guards/guard-kind.ts";
import type { AgentDocument } from "../../model/rules/document.ts";
import type { Unreadable } from "../../model/rules/rulebook.ts";

/** The part of a change that guards judge. */
export interface EnforcedChange {
  /** The target's rules, so that a change can't switch off its own check. */
  rules: AgentDocument[];
  /** The target's rules whose guards can't be read. Set only if the change lands and repairs none of them. */
  unreadable?: Unreadable[];
  /** The result's rules. Read only where the change touches a rule. */
  rulesAfter?: AgentDocument[];
  files: FileChange[];
  /** What a coding agent's own commit changes. Read only where a file holds a `ledgerline-allow`. */
  agentFiles?: FileChange[];
  /** The `Ledger-Allow:` lines of the change's messages. */
  allowances: Allowance[];
  /** The message that would hold `Ledger-Allow:` lines isn't available, as in a merge queue. */
  areAllowancesAssumed?: boolean;
  /** Files that the change restores to their state before a violation landed. */
  restored: string[];
  restoreFrom: string | undefined;
}
