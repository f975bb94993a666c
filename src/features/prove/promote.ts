import { type Planned, requireDecider } from "../../core/apply/run-operation.ts";
import { checkedName, planRuleOrProposal, proposalNotes, type RuleText } from "../../core/apply/write-documents.ts";
import { planEntries } from "../../core/apply/write-entries.ts";
import type { Guard } from "../../core/guards/registry.ts";
import { type ListedEntry, standingText } from "../../core/model/ledger/status.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { rulesDir } from "../../core/model/rules/locations.ts";
import { isInside, reaches } from "../../core/model/rules/rulebook.ts";
import { entryNamed, listEntries } from "../../core/store/ledger/named-entries.ts";
import type { Project } from "../../core/store/project.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import { findDocument, mustRead, projectFolder, unknownDocument } from "../../core/store/rules/named-documents.ts";
import { pathForUser, toolFor } from "../../core/store/user-paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { oneLine, someOf, unique } from "../../lib/base/text.ts";
import { matchesPath } from "../../lib/formats/globs/glob.ts";
import { appendToField, withFields, writeDocument } from "../../lib/formats/markdown/front-matter.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";
import { readProjectText } from "../../lib/system/read.ts";
import type { Edits } from "../../lib/system/write.ts";
import type { GuardItem } from "../rules/typed-guards.ts";
import type { KeptTests } from "./kept-tests.ts";

/** The guards that come from a fix. Paths are from the top of the repository. */
interface FixGuards {
  items: GuardItem[];
  tests: KeptTests[];
  /** The fixed files, which `items` must reach. */
  code: string[];
  exceptions: boolean;
}

/** A rule's whole new text, and the rule with only the guards that come from the fix. */
interface DraftedRule {
  text: string;
  rule: AgentDocument;
}

export interface PromoteInput {
  id: string;
  rule?: string;
  into?: string;
  project?: string;
  title?: string;
  body?: string;
  path?: string[];
  guards?: FixGuards;
}

const LESSONS = "## Lessons";

/** Adds a lesson under a heading of its own, where no label above it, such as "Why", can weaken it. */
function withLesson(text: string, lesson: string): string {
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  const isOpen =
    text
      .match(/^#{1,6} .*/gm)
      ?.at(-1)
      ?.trim() === LESSONS;
  return [text.trimEnd(), ...(isOpen ? [] : ["", LESSONS, ""]), `- ${lesson}`, ""].join(lineEnd);
}

function relativeTo(folder: string, path: string): string {
  return folder !== "" && path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path;
}

/** Adds a fix's guards. Widening a rule's paths would widen its other guards, so the new ones get `in` where they need it. */
function withGuards({ folder, name, text }: RuleText, { items, tests, code, exceptions }: FixGuards): DraftedRule {
  const path = `${rulesDir(folder)}/${name}.md`;
  const present = mustRead(path, text);
  const inside = code.filter((file) => isInside(folder, file));
  const widened = inside.every((file) => reaches(present, file))
    ? undefined
    : inside.map((file) => relativeTo(folder, file));
  const kept = tests
    .filter((test) => isInside(folder, test.path))
    .flatMap((test) =>
      test.patterns.map((pattern) => ({
        "require-text": pattern,
        in: [relativeTo(folder, test.path)],
        ...(exceptions && { exceptions }),
      })),
    );
  const all: GuardItem[] = [...kept, ...items.map((item) => (widened && !item.in ? { ...item, in: widened } : item))];
  const guardsIn = (some: GuardItem[]): Guard[] => mustRead(path, writeDocument({ enforce: some }, "")).guards;
  const keyOf = ({ kind, value, in: globs, level }: Guard): string => JSON.stringify([kind, value, globs, level]);
  const known = new Set(present.guards.map(keyOf));
  const fresh = all.filter((item) => guardsIn([item]).some((guard) => !known.has(keyOf(guard))));
  return {
    text: fresh.length > 0 ? appendToField(text, "enforce", fresh) : text,
    rule: { ...present, guards: guardsIn(all), hasEnforce: true },
  };
}

async function planRuleInto(
  project: Project,
  into: string,
  input: PromoteInput,
  incident: ListedEntry,
  rule: string,
): Promise<{ edits: Edits; drafted?: DraftedRule }> {
  const book = await loadRules(project.reader.workingTree);
  const folder = projectFolder(project, input.project);
  const found = findDocument(project, book, into, ["rule", "role", "skill"], input.project && folder);
  const planRule = (plain: RuleText): { edits: Edits; drafted?: DraftedRule } => {
    const drafted = input.guards && withGuards(plain, input.guards);
    return { edits: planRuleOrProposal(project, book, { ...plain, text: drafted?.text ?? plain.text }), drafted };
  };
  if (!found && /^(?:role|skill):|\//.test(into))
    throw unknownDocument(
      project,
      book,
      into,
      into.startsWith("skill:") ? "skill" : into.startsWith("role:") ? "role" : "rule",
    );
  if (!found) {
    const given = (input.path ?? incident.paths).map((path) => relativeTo(folder, path));
    const fixed = (input.guards?.code ?? [])
      .filter((path) => isInside(folder, path))
      .map((path) => relativeTo(folder, path));
    const paths = [...given, ...fixed.filter((path) => !matchesPath(given, path))];
    const name = checkedName(into.replace(/^rule:/, ""));
    const fields = {
      title: input.guards ? (input.title ?? incident.title) : name,
      trigger: paths.length > 0 ? `Changing ${input.guards ? someOf(paths) : paths.join(", ")}` : incident.title,
      paths,
      from: [incident.id],
    };
    return planRule({
      folder,
      name,
      text: writeDocument(fields, `${rule}\n\n## Why\n\n${incident.title} (${incident.id}).`),
    });
  }
  const present = readProjectText(project.repository.root, found.path) ?? "";
  const { from } = mustRead(found.path, present);
  const text = withLesson(present, `${rule} (${incident.id})`);
  if (found.kind !== "rule" && input.guards)
    throw usageError(
      `${found.path} is a ${found.kind}, and only a rule has guards. Give --into a rule's name, or leave it out.`,
    );
  if (found.kind === "role")
    requireDecider(project, "Changing a role", ", or give --into a rule's name to propose a rule");
  if (found.kind !== "rule") return { edits: new Map([[found.path, text]]) };
  return planRule({
    folder: found.project,
    name: found.name,
    text: withFields(text, { from: unique([...from, incident.id]) }),
  });
}

/** Gives a pending incident its rule in a new entry, and with `into` writes the rule into a document too. */
export async function planPromotion(
  project: Project,
  input: PromoteInput,
): Promise<Planned<{ id: string; notes: string[]; drafted?: DraftedRule; written?: string }>> {
  const { repository } = project;
  const { into, title, body, path } = input;
  const incident = entryNamed(project, await listEntries(project), input.id);
  const rule = oneLine(input.rule ?? (into === undefined ? undefined : incident.rule) ?? "");
  if (rule === "") throw usageError('Say what would have prevented the incident: --rule "…"');
  if (incident.status !== "pending" && (incident.status !== "active" || into === undefined)) {
    const [tool, successor] = [toolFor(repository), incident.successor ?? incident.id];
    if (into !== undefined && incident.status === "promoted")
      throw usageError(
        `${incident.id} is ${standingText(incident)}, which now holds its rule.`,
        `${tool} promote ${successor} --into ${shellWord(into)}`,
      );
    throw usageError(
      `${incident.id} is ${standingText(incident)}, and only a pending entry is given a rule. A new rule supersedes the old one.`,
      `${tool} add --supersedes ${successor} --title ${shellWord(incident.title)} --rule ${shellWord(rule)}`,
    );
  }
  const { edits, drafted } = into === undefined ? {} : await planRuleInto(project, into, input, incident, rule);
  const [written] = edits?.keys() ?? [];
  const story = [body, written && `Written into ${written}.`].filter(Boolean).join("\n\n");
  const draft = {
    title: title ?? incident.title,
    rule,
    body: story,
    paths: path ?? incident.paths,
    tags: incident.tags,
    relations: { promotes: [incident.id] },
  };
  const plan = await planEntries(project, [draft], edits);
  const notes = written
    ? [`Wrote the rule into ${pathForUser(repository, written)}, and staged it.`, ...proposalNotes(project, written)]
    : [];
  return { ...plan, result: { id: plan.result[0]?.id ?? "", notes, drafted, written } };
}
