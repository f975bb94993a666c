import { clip, oneLine } from "../../../lib/base/text.ts";
import { ownAtomsOf } from "../../model/context/atoms.ts";
import type { AgentDocument } from "../../model/rules/document.ts";

export function ruleName({ title, path, from }: AgentDocument): string {
  return `"${title}" (${path}${from.length > 0 ? `, from ${from.join(", ")}` : ""})`;
}

/** Quotes a rule: up to three of its requirements, and its rationale. */
export function quotationOf(rule: AgentDocument): string {
  const atoms = ownAtomsOf(rule);
  const lines = [
    ...atoms.filter(({ tier }) => tier === "requirement").slice(0, 3),
    ...atoms.filter(({ kind }) => kind === "rationale").slice(0, 1),
  ];
  const label = (kind: string, text: string): string =>
    /^\W*(?:never|why)|must not/i.test(text)
      ? ""
      : kind === "must-not"
        ? "Must not: "
        : kind === "rationale"
          ? "Why: "
          : "";
  return lines.map(({ kind, text }) => `${label(kind, text)}${clip(oneLine(text), 300)}`).join("\n");
}
