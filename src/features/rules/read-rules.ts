import { camelCaseKey, GUARD_KEYS, type Guard } from "../../core/guards/registry.ts";
import { atomsOf } from "../../core/model/context/atoms.ts";
import { withheldDocuments } from "../../core/model/context/contradictions.ts";
import type { GuardJson, WhyResult } from "../../core/model/public-types.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { AGENTS_DIR } from "../../core/model/rules/locations.ts";
import { rulesIn } from "../../core/model/rules/rulebook.ts";
import type { Project } from "../../core/store/project.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import { loadNamedDocument, projectFolder } from "../../core/store/rules/named-documents.ts";
import { type ExceptionsByGuard, loadGuardExceptions } from "./standing-exceptions.ts";
export function layerOf({ kind, project, pack }: AgentDocument): string {
  return kind !== "rule" ? kind : pack ? "pack" : project === "" ? "workspace" : "project";
}

/** `number` is what `rule edit --guard` takes. */
export function guardsJson({ guards }: AgentDocument): GuardJson[] {
  return guards.map(
    ({ kind, value, level = "error", exceptions = false, catches = [], spares = [], ...guard }, at) => ({
      number: at + 1,
      kind,
      value,
      in: guard.in ?? null,
      level,
      exceptions,
      catches,
      spares,
    }),
  );
}

export function excusedGuardsJson(
  rule: AgentDocument,
  exceptions: ExceptionsByGuard,
): WhyResult["rules"][number]["guards"] {
  return guardsJson(rule).map((json, at) => ({ ...json, excused: exceptions.get(rule.guards[at] as Guard) ?? [] }));
}

/** The guards' values by kind, with a list for every kind. */
function enforceJson({ guards }: AgentDocument): Record<string, string[]> {
  const valuesOf = (key: string): string[] => guards.flatMap(({ kind, value }) => (kind === key ? value : []));
  return Object.fromEntries(GUARD_KEYS.map((key) => [camelCaseKey(key), valuesOf(key)]));
}

function ruleJson(rule: AgentDocument): object {
  const { name, title, trigger, path, project, paths, actions, always, topic, from } = rule;
  const enforce = rule.hasEnforce && enforceJson(rule);
  const place = { path, layer: layerOf(rule), project: project || undefined };
  return { name, title, trigger, ...place, paths, actions, always, topic, from, enforce, guards: guardsJson(rule) };
}

/** The rules in force, then the proposals. `warnings` name the invalid or withheld rules, and say why. */
export async function listRules(
  project: Project,
  options: { project?: string },
): Promise<{ json: object; documents: AgentDocument[]; warnings: string[] }> {
  const book = await loadRules(project.reader.workingTree);
  const folder = options.project && projectFolder(project, options.project);
  const rules = rulesIn(book).filter((rule) => (folder ?? rule.project) === rule.project);
  const proposals = book.documents.filter(({ kind }) => kind === "proposal" && folder === undefined);
  const warnings = [
    ...book.unreadable.map(({ path, line, cause }) => `warning rule-invalid ${path}:${line}: ${cause}`),
    ...[...withheldDocuments(book, rules)]
      .filter(([{ kind }]) => kind === "rule")
      .map(([{ path }, reason]) => `warning: ${path} doesn't count: ${reason}`),
  ];
  const json = { rules: rules.map(ruleJson), proposals: proposals.map(ruleJson) };
  return { json, documents: [...rules, ...proposals], warnings };
}

export async function showRule(
  project: Project,
  typed: string,
  options: { project?: string },
): Promise<{ json: object; rule: AgentDocument; exceptions: ExceptionsByGuard; hasProposal: boolean }> {
  const rule = await loadNamedDocument(project, { ...options, name: typed }, [
    "rule",
    "proposal",
    "role",
    "skill",
    "knowledge",
  ]);
  const atoms = atomsOf(rule).map((atom) => ({ ...atom, source: rule.path }));
  const proposal = await project.reader.workingTree.findFile(`${AGENTS_DIR}/proposals/${rule.name}.md`);
  const exceptions = await loadGuardExceptions(project, [rule]);
  const json = { rule: { ...ruleJson(rule), guards: excusedGuardsJson(rule, exceptions) }, atoms };
  return { json, rule, exceptions, hasProposal: proposal !== undefined };
}
