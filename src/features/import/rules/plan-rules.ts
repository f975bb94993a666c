import { isDeepStrictEqual } from "node:util";
import { isDerived } from "../../../core/model/derived-table.ts";
import type { AgentDocument } from "../../../core/model/rules/document.ts";
import {
  AGENTS_DIR,
  inProject,
  locationOf,
  PROJECT_FILE,
  rulesDir,
  triggerIndexPath,
} from "../../../core/model/rules/locations.ts";
import { hasRulesFlag, readDocumentAt } from "../../../core/model/rules/rulebook.ts";
import { type Problem, valueOr } from "../../../lib/base/result.ts";
import { byText, unique } from "../../../lib/base/text.ts";
import { withFields } from "../../../lib/formats/markdown/front-matter.ts";
import {
  type ForeignPlace,
  foreignPlaceOf,
  projectOfTable,
  RULE_TOOLS,
} from "../../../tools/clients/files/foreign-rules.ts";
import { isDriftedCopy, ruleEssence, sameRuleText } from "../../../tools/clients/files/same-rule-text.ts";
import type { Remark } from "../lessons/lesson.ts";
import { convertRule, saysHasRules } from "./convert-rule.ts";
import { readTriggerRows, rowsFor, type TriggerRow } from "./trigger-table.ts";

export interface RuleSources {
  /** The rules, tables and project files that were found, by their path in the workspace. */
  found: ReadonlyMap<string, string>;
  /** Whether the rules come from this repository, rather than from another workspace. */
  isInPlace: boolean;
  /** Reads a file of this repository. */
  ours: (path: string) => string | undefined;
  /** The names of this repository's workspace rules. */
  workspaceNames: readonly string[];
  /** The paths of the shipped rules that nobody has edited. */
  untouched: ReadonlySet<string>;
}

interface ImportedRule {
  source: string;
  path: string;
  /** What the import does to the file at `path`. */
  action: "add" | "convert" | "replace";
}

export interface RuleImport {
  edits: Map<string, string | undefined>;
  rules: ImportedRule[];
  /** The rules that this repository has already. */
  present: string[];
  remarks: Remark[];
}

type ForeignRule = ForeignPlace & { source: string; text: string };

/** The keys of the front matter in which a copy of a rule binds differently. */
function differingKeys(rule: AgentDocument, copyText: string): string[] {
  const copy = valueOr(readDocumentAt(rule.path, rule, copyText));
  return (["guards", "paths", "actions", "always", "topic"] as const)
    .filter((key) => !isDeepStrictEqual(rule[key], copy?.[key]))
    .map((key) => (key === "guards" ? "its guards" : `"${key}"`));
}

class RuleImportPlanner {
  readonly result: RuleImport = { edits: new Map(), rules: [], present: [], remarks: [] };
  private readonly workspaceNames: Set<string>;
  /** Each planned file's text, by its path in lower case, since some file systems ignore case. */
  private readonly claimed = new Map<string, string>();

  /** The first rule that was met with each text, by its project and that text. */
  private readonly firstWithText = new Map<string, { rule: ForeignRule; path: string }>();

  constructor(private readonly sources: RuleSources) {
    this.workspaceNames = new Set(sources.workspaceNames.map((name) => name.toLowerCase()));
  }

  planProject(project: string, rules: readonly ForeignRule[]): void {
    const tables = [...this.sources.found].filter(
      ([path, text]) => projectOfTable(path) === project && !isDerived(text),
    );
    const rows = tables.flatMap(([path, text]) => readTriggerRows(text).map((row) => ({ ...row, path })));
    const names = new Set(rules.map(({ name }) => name.toLowerCase()));
    const unused = new Set<TriggerRow & { path: string }>(rows);
    for (const rule of rules) {
      const own = rule.tool === "agent" ? rowsFor(rows, rule.name, names) : [];
      for (const row of own) unused.delete(row as TriggerRow & { path: string });
      this.planRule(rule, own);
    }
    for (const { path, line, file } of unused)
      this.remark("skipped", path, `This row names ${file}, which is not among the rules.`, line);
    for (const [path, text] of tables) this.keepTable(project, path, text);
    if (project !== "" && rules.length > 0)
      this.switchOn(
        project,
        rules.some(({ tool }) => tool !== "agent"),
      );
  }

  private remark(kind: Remark["kind"], path: string, message: string, line?: number): void {
    this.result.remarks.push({ kind, path, line, message });
  }

  private planRule(rule: ForeignRule, rows: readonly TriggerRow[]): void {
    const { isInPlace, ours, untouched } = this.sources;
    const { source, project } = rule;
    if (isInPlace && untouched.has(source)) return;
    const converted = convertRule(rule.tool, rule.text, rows);
    const skip = ({ cause, line }: Problem): void => this.remark("skipped", source, `It can't be read: ${cause}`, line);
    if (!converted.ok) {
      skip(converted.problem);
      return;
    }
    const text = converted.value;
    const reading = readDocumentAt("rule.md", { kind: "rule", project, name: rule.name }, text);
    if (!reading.ok) {
      skip(reading.problem);
      return;
    }
    const key = `${project}\0${ruleEssence(text)}`;
    const twin = ruleEssence(text) === "" ? undefined : this.firstWithText.get(key);
    if (twin && (twin.rule.tool !== rule.tool || rule.tool === "single")) {
      this.joinTwin(source, reading.value, twin.rule.source, twin.path);
      return;
    }
    const namesake = `${rulesDir(project)}/${rule.name}.md`;
    const kept = this.claimed.get(namesake.toLowerCase());
    if (kept !== undefined && !sameRuleText(kept, text) && isDriftedCopy(kept, text)) {
      const advice = "Add what only this copy says, or rename it and import again.";
      this.remark("skipped", source, `It is another wording of ${namesake}, which is the one rule. ${advice}`);
      return;
    }
    const name = this.freeName(rule, text);
    const path = `${rulesDir(project)}/${name}.md`;
    const isItself = isInPlace && source === path;
    const existing = this.claimed.get(path.toLowerCase()) ?? ours(path);
    if (project === "") this.workspaceNames.add(name.toLowerCase());
    if (!twin && (existing === undefined || isItself || untouched.has(path) || sameRuleText(existing, text)))
      this.firstWithText.set(key, { rule, path });
    if (isItself && existing === text) return;
    if (existing !== undefined && !isItself) {
      if (sameRuleText(existing, text)) {
        const keys = isInPlace || rule.tool !== "agent" ? [] : differingKeys(reading.value, existing);
        const differs = `It differs from its earlier copy in ${keys.join(", ")}. That copy, ${path}, stays.`;
        if (keys.length > 0) this.remark("skipped", source, differs);
        else this.result.present.push(path);
        this.claimed.set(path.toLowerCase(), existing);
        return;
      }
      if (!untouched.has(path)) {
        this.remark(
          "skipped",
          source,
          `${path} is there with another text, and stays. Rename one of them, and import again.`,
        );
        return;
      }
    }
    if (name !== rule.name) this.remark("guessed", source, `Another rule has its name, so it is ${name}.`);
    if (
      rows.length === 0 &&
      !reading.value.always &&
      reading.value.paths.length === 0 &&
      reading.value.trigger === reading.value.title
    )
      this.remark(
        "guessed",
        source,
        `Nothing says when it applies, so its trigger is its title, "${reading.value.title}".`,
      );
    this.claimed.set(path.toLowerCase(), text);
    this.result.edits.set(path, text);
    // Delete the original, or it would be loaded as a second rule.
    if (isInPlace && !isItself && locationOf(source)) this.result.edits.set(source, undefined);
    this.result.rules.push({ source, path, action: isItself ? "convert" : existing === undefined ? "add" : "replace" });
  }

  /** Makes one rule of two tools' copies. A rule that this import adds applies wherever either copy did. */
  private joinTwin(source: string, copy: AgentDocument, firstSource: string, path: string): void {
    const text = this.result.edits.get(path);
    const first = text === undefined ? undefined : valueOr(readDocumentAt(path, copy, text));
    if (text === undefined || !first) return;
    const paths = unique([...first.paths, ...copy.paths]);
    const wider = {
      ...(paths.length > first.paths.length ? { paths } : {}),
      ...(copy.always && !first.always ? { always: true } : {}),
    };
    const isWider = Object.keys(wider).length > 0;
    if (isWider) this.result.edits.set(path, withFields(text, wider));
    const scope = isWider ? ", which applies wherever either did" : "";
    this.remark("skipped", source, `It says the same as ${firstSource}, so the two are one rule${scope}.`);
  }

  /** Renames a rule whose name is taken: by a workspace rule, or by another tool's rule with a different text. */
  private freeName({ project, name, tool }: ForeignRule, text: string): string {
    const own =
      project !== "" && this.workspaceNames.has(name.toLowerCase())
        ? `${project.split("/").at(-1)}-${name.replaceAll("/", "-")}`
        : name;
    const rival = this.claimed.get(`${rulesDir(project)}/${own}.md`.toLowerCase());
    return rival === undefined || sameRuleText(rival, text) ? own : `${own}-${tool}`;
  }

  private keepTable(project: string, source: string, text: string): void {
    for (let copy = 1; ; copy++) {
      const path = inProject(project, `${AGENTS_DIR}/rules.imported${copy > 1 ? `-${copy}` : ""}.md`);
      const existing = this.result.edits.get(path) ?? this.sources.ours(path);
      if (existing !== undefined && existing !== text) continue;
      if (existing === undefined) this.result.edits.set(path, text);
      break;
    }
    if (this.sources.isInPlace && source === triggerIndexPath(project)) this.result.edits.set(source, undefined);
  }

  private switchOn(project: string, needsNoFlag: boolean): void {
    const path = inProject(project, PROJECT_FILE);
    const [theirs, ours] = [this.sources.found.get(path), this.sources.ours(path)];
    if (hasRulesFlag(ours)) return;
    if (needsNoFlag || saysHasRules(theirs))
      this.result.edits.set(path, withFields(ours ?? theirs ?? `# ${project}\n`, { has_rules: true }));
    else this.remark("guessed", path, 'It does not say "has_rules: true", so its rules are kept and stay off.');
  }
}

/** Plans the edits that import other tools' rules. Only an unedited shipped rule is ever replaced. */
export function planRuleImport(sources: RuleSources): RuleImport {
  const byProject = new Map<string, ForeignRule[]>([["", []]]);
  for (const [source, text] of [...sources.found].sort(([a], [b]) => byText(a, b))) {
    const place = foreignPlaceOf(source);
    const project = place?.project ?? projectOfTable(source);
    if (project === undefined) continue;
    if (!byProject.has(project)) byProject.set(project, []);
    if (place) byProject.get(project)?.push({ ...place, source, text });
  }
  const planner = new RuleImportPlanner(sources);
  for (const [project, rules] of byProject)
    planner.planProject(
      project,
      rules.sort((a, b) => RULE_TOOLS.indexOf(a.tool) - RULE_TOOLS.indexOf(b.tool)),
    );
  return planner.result;
}
