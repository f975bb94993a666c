import { join } from "node:path";
import { EXIT, Failure, usageError } from "../../lib/base/errors.ts";
import { valueOr } from "../../lib/base/result.ts";
import { unixText } from "../../lib/base/text.ts";
import { withFields } from "../../lib/formats/markdown/front-matter.ts";
import { checksum } from "../../lib/system/checksum.ts";
import { readProjectText, readStat } from "../../lib/system/read.ts";
import type { Edits } from "../../lib/system/write.ts";
import { guardProblems } from "../guards/guard-problems.ts";
import type { AgentDocument } from "../model/rules/document.ts";
import { globProblems } from "../model/rules/glob-problems.ts";
import { AGENTS_DIR, inProject, locationOf, PROJECT_FILE, rulesDir } from "../model/rules/locations.ts";
import { hasRulesFlag, overridesIn, type Rulebook, readDocumentAt } from "../model/rules/rulebook.ts";
import type { Project } from "../store/project.ts";
import { mustRead } from "../store/rules/named-documents.ts";
import { toolFor } from "../store/user-paths.ts";
import { planEdits } from "./derived-files.ts";
import { mayDecide, type Planned } from "./run-operation.ts";

export function checkedName(name: string): string {
  const bare = name.replace(/\.md$/, "");
  if (!/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,80}$/u.test(bare))
    throw usageError(`"${name}" can't be a file name. Give a name of letters, digits and dashes.`);
  return bare;
}

export function textVersion(text: string): string {
  return `v${checksum(unixText(text)).slice(0, 12)}`;
}

/** The faults of a readable rule that would fail a commit. */
export function faultsOfRule(rule: AgentDocument): string[] {
  return [...guardProblems(rule.guards), ...(rule.unread ?? []), ...globProblems(rule)].map(({ cause }) => cause);
}

/** Throws on a guard problem that would fail a commit, such as a failing sample. Existing problems are allowed. */
function requireSoundGuards(rule: AgentDocument, earlier: AgentDocument | undefined): void {
  const known = new Set(earlier && faultsOfRule(earlier));
  const cause = faultsOfRule(rule).find((one) => !known.has(one));
  if (cause) throw usageError(`rule-invalid ${rule.path}: ${cause}`);
}

export interface RuleText {
  folder: string;
  name: string;
  text: string;
}

/** The edits that put a rule in force: its file, and `has_rules: true` in its project's file. */
export function planRuleFiles(
  { repository: { root } }: Project,
  book: Rulebook,
  { folder, name, text }: RuleText,
): Edits {
  const path = `${rulesDir(folder)}/${name}.md`;
  const rule = mustRead(path, text);
  requireSoundGuards(
    rule,
    book.documents.find((one) => one.path === path),
  );
  const after = {
    ...book,
    documents: [...book.documents.filter((one) => one.path !== path), rule],
    projects: new Map([...book.projects, [folder, true]]),
  };
  const clash = [...overridesIn(after)].find((pair) => pair.includes(rule));
  if (clash)
    throw new Failure(
      EXIT.findings,
      `rule-override: ${clash[0].path} would take the name or topic of ${clash[1].path}, and ${clash[1].pack ? "other rules only add to a pack's" : "a project's rules only add"}.`,
    );
  const flagPath = inProject(folder, PROJECT_FILE);
  const flag = folder === "" ? undefined : (readProjectText(root, flagPath) ?? `# ${folder}\n`);
  return new Map([
    [path, text],
    ...(flag === undefined || hasRulesFlag(flag) ? [] : [[flagPath, withFields(flag, { has_rules: true })] as const]),
  ]);
}

/** The edits that save a rule as a proposal, which records its project and the version of the rule that it amends. */
export function planProposalFile({ repository: { root } }: Project, { folder, name, text }: RuleText): Edits {
  const path = `${AGENTS_DIR}/proposals/${name}.md`;
  if (readStat(join(root, path)))
    throw usageError(`${path} is already proposed, and awaits a person. Add your change to that file.`);
  const present = readProjectText(root, `${rulesDir(folder)}/${name}.md`);
  const proposed = withFields(text, {
    project: folder || undefined,
    amends: present === undefined ? undefined : textVersion(present),
  });
  const earlier = valueOr(readDocumentAt(path, { kind: "rule", project: folder, name }, present));
  requireSoundGuards(mustRead(path, proposed), earlier);
  return new Map([[path, proposed]]);
}

/** Saves a rule, or a proposal if a coding agent is running this and may not change rules. */
export function planRuleOrProposal(project: Project, book: Rulebook, rule: RuleText): Edits {
  const edits = planRuleFiles(project, book, rule);
  return mayDecide(project) ? edits : planProposalFile(project, rule);
}

export interface SavedDocument {
  /** Relative to the repository root. */
  path: string;
  isRemoved: boolean;
  /** Notes to print with the result. */
  notes: string[];
}

/** Plans to write and stage documents and their derived files. The result describes the first edit. */
export async function planDocuments(
  project: Project,
  edits: Edits,
  notes: string[] = [],
): Promise<Planned<SavedDocument>> {
  const [path = "", text] = [...edits][0] ?? [];
  const result = {
    path,
    isRemoved: text === undefined,
    notes: text === undefined ? notes : [...notes, ...proposalNotes(project, path)],
  };
  return { ...(await planEdits(project, edits, { only: "rules" })), result };
}

export function proposalNotes({ repository }: Project, path: string): string[] {
  const location = locationOf(path);
  return location?.kind === "proposal"
    ? [`This is a proposal, and binds nobody until a person runs: ${toolFor(repository)} approve ${location.name}`]
    : [];
}
