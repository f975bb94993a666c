import { short } from "../../core/checks/wording/wording.ts";
import { loadNamedDocument } from "../../core/store/rules/named-documents.ts";
import { counted } from "../../lib/base/text.ts";
import { openProject } from "../../terminal/open-project.ts";
import { columns } from "../../terminal/paint.ts";
import { type FormatOption, printEither } from "../../terminal/print.ts";
import { tellOfUnrunGuards } from "./guards-text.ts";
import { testRule } from "./test-on-history.ts";

const MOST_SHOWN = 200;

export async function run(
  name: string,
  range: string | undefined,
  options: FormatOption & { project?: string },
): Promise<void> {
  const project = await openProject();
  // If a proposal amends a rule of the same name, test the proposal.
  const rule = await loadNamedDocument(project, { ...options, name }, ["proposal", "rule"]);
  const result = await testRule(project, rule, range);
  printEither(options, result, () => {
    const { commits, refused } = result;
    const rows = refused.slice(0, MOST_SHOWN).map(({ commit, date, path, line, how, subject }) => {
      return [short(commit), date, line ? `${path}:${line}` : `${how} ${path}`, subject];
    });
    const more =
      refused.length > rows.length ? `\nand ${refused.length - rows.length} more, which --format json lists` : "";
    const verb = rule.guards.every(({ level }) => level === "warn") ? "warned of" : "refused";
    const count = new Set(refused.map(({ commit }) => commit)).size;
    const summary = `${rule.path} would have ${verb} ${count} of ${counted(commits, "commit")}.`;
    return rows.length > 0 ? `${columns(rows)}${more}\n\n${summary}` : summary;
  });
  tellOfUnrunGuards([rule]);
}
