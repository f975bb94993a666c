import { EXIT, type ExitCode } from "../../lib/base/errors.ts";
import type { Check, Found } from "./check.ts";
import type { CHECKS } from "./registry.ts";

type FaultOf<One> = One extends Check<infer Fault, infer _Borrowed> ? Fault : never;

export type Finding = Found<FaultOf<(typeof CHECKS)[number]>>;
export type FindingCode = Finding["code"];
export type FindingOf<Code extends FindingCode> = Finding & { code: Code };

export function isError({ severity }: Finding): boolean {
  return severity === "error";
}

export function excused(finding: Finding, excuse: string): Finding {
  return { ...finding, severity: "warning", excuse };
}

/** Whether two findings describe the same fault, even if different gates found them. */
export function isSameFault(a: Finding, b: Finding): boolean {
  // One rule's warning on a file must not stand for another rule's error there.
  const ruleOf = (one: Finding): string | undefined => (one.code === "rule-violated" ? one.rule.name : undefined);
  return a.code === b.code && ruleOf(a) === ruleOf(b) && (a.id ?? a.path ?? a.commit) === (b.id ?? b.path ?? b.commit);
}

export function exitCodeOf(findings: readonly Finding[]): ExitCode {
  const errors = findings.filter(isError);
  // A broken config is a usage error, unless an audit found it in some past commit.
  if (errors.some(({ code, commit }) => code === "config-invalid" && commit === undefined)) return EXIT.usageError;
  return errors.length > 0 ? EXIT.findings : EXIT.clean;
}
