import { requireDecider } from "../../core/apply/run-operation.ts";
import { checkedName, planRuleOrProposal, proposalNotes, type RuleText } from "../../core/apply/write-documents.ts";
import type { Guard } from "../../core/guards/registry.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { rulesDir } from "../../core/model/rules/locations.ts";
import { isInside, reaches } from "../../core/model/rules/rulebook.ts";
import type { Project } from "../../core/store/project.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import {
  findDocument,
  mustRead,
  projectFolder,
  refusePackRule,
  unknownDocument,
} from "../../core/store/rules/named-documents.ts";
import { pathForUser } from "../../core/store/user-paths.ts";
import type { NamedTest } from "../../core/verify/kept-tests/follow-test.ts";
import { usageError } from "../../lib/base/errors.ts";
import { someOf, unique } from "../../lib/base/text.ts";
import { matchesPath } from "../../lib/formats/globs/glob.ts";
import { appendToField, withFields, writeDocument } from "../../lib/formats/markdown/front-matter.ts";
import { readProjectText } from "../../lib/system/read.ts";
import type { Edits } from "../../lib/system/write.ts";
import { allowsNoExceptions, type GuardItem } from "../rules/typed-guards.ts";

/** The guards that come from a fix. Paths are from the top of the repository. */
interface FixGuards {
  /** Those that the flags ask for. */
  items: GuardItem[];
  tests: NamedTest[];
  /** The value of `keep-fix`. */
  fix?: string;
  /** The fixed files, which `items` must reach. */
  code: string[];
  /** Undefined where no flag said. */
  exceptions: boolean | undefined;
}

/** A rule's whole new text, and the rule with only the guards that come from the fix. */
interface DraftedRule {
  text: string;
  rule: AgentDocument;
}

/** Where a lesson is written, and with which guards. */
export interface RuleTarget {
  into: string;
  project?: string;
  guards?: FixGuards;
}

export interface LessonToWrite {
  /** Undefined while the entry is not written yet. */
  id?: string;
  title: string;
  paths?: string[];
  /** The lesson's sentence. A rule that only holds a fix's guards needs none. */
  rule?: string;
}

export interface PlannedRule {
  edits: Edits;
  /** The document that is written: the rule, or under an agent a proposal. */
  path: string;
  drafted?: DraftedRule;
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
function withGuards({ folder, name, text }: RuleText, { items, tests, fix, code, exceptions }: FixGuards): DraftedRule {
  const path = `${rulesDir(folder)}/${name}.md`;
  const present = mustRead(path, text);
  const inside = code.filter((file) => isInside(folder, file));
  const widened = inside.every((file) => reaches(present, file))
    ? undefined
    : inside.map((file) => relativeTo(folder, file));
  const kept = tests.map(({ name: test, file }) => ({
    "keep-test": test,
    in: [relativeTo(folder, file)],
    ...(exceptions === false && { exceptions }),
  }));
  const isStrict = exceptions === undefined && allowsNoExceptions(present.guards);
  const typed = isStrict ? items.map(({ exceptions: _, ...item }): GuardItem => item) : items;
  const all: GuardItem[] = [
    ...kept,
    ...(fix ? [{ "keep-fix": fix }] : []),
    ...typed.map((item) => (widened && !item.in ? { ...item, in: widened } : item)),
  ];
  const guardsIn = (some: GuardItem[]): Guard[] => mustRead(path, writeDocument({ enforce: some }, "")).guards;
  const keyOf = ({ kind, value, in: globs, level }: Guard): string => JSON.stringify([kind, value, globs, level]);
  const known = new Set(present.guards.map(keyOf));
  const fresh = all.filter((item) => guardsIn([item]).some((guard) => !known.has(keyOf(guard))));
  return {
    text: fresh.length > 0 ? appendToField(text, "enforce", fresh) : text,
    rule: { ...present, guards: guardsIn(all), hasEnforce: true },
  };
}

/** Plans to write a lesson into a rule, a role or a skill. A new name makes a rule. */
export async function planRuleInto(project: Project, input: RuleTarget, lesson: LessonToWrite): Promise<PlannedRule> {
  const { into } = input;
  const { id, title, rule } = lesson;
  const ids = id === undefined ? [] : [id];
  const cited = (text: string): string => (id === undefined ? text : `${text} (${id})`);
  const book = await loadRules(project.reader.workingTree);
  const folder = projectFolder(project, input.project);
  const found = findDocument(project, book, into, ["rule", "role", "skill"], input.project && folder);
  if (found) refusePackRule(project, found);
  const planRule = (plain: RuleText): PlannedRule => {
    const drafted = input.guards && withGuards(plain, input.guards);
    const edits = planRuleOrProposal(project, book, { ...plain, text: drafted?.text ?? plain.text });
    return { edits, path: [...edits.keys()][0] ?? "", drafted };
  };
  if (!found && /^(?:role|skill):|\//.test(into))
    throw unknownDocument(
      project,
      book,
      into,
      into.startsWith("skill:") ? "skill" : into.startsWith("role:") ? "role" : "rule",
    );
  if (!found) {
    const given = (lesson.paths ?? []).map((path) => relativeTo(folder, path));
    const fixed = (input.guards?.code ?? [])
      .filter((path) => isInside(folder, path))
      .map((path) => relativeTo(folder, path));
    const paths = [...given, ...fixed.filter((path) => !matchesPath(given, path))];
    const name = checkedName(into.replace(/^rule:/, ""));
    const trigger = paths.length > 0 ? `Changing ${fixed.length > 0 ? someOf(paths) : paths.join(", ")}` : title;
    const fields = { title: input.guards ? title : name, ...(rule && { trigger }), paths, from: ids };
    const body = rule ? `${rule}\n\n## Why\n\n${cited(title)}.` : "";
    return planRule({ folder, name, text: writeDocument(fields, body) });
  }
  const present = readProjectText(project.repository.root, found.path) ?? "";
  const { from } = mustRead(found.path, present);
  const text = rule ? withLesson(present, cited(rule)) : present;
  if (found.kind !== "rule" && input.guards)
    throw usageError(
      `${found.path} is a ${found.kind}, and only a rule has guards. Give --into a rule's name, or leave it out.`,
    );
  if (found.kind === "role")
    requireDecider(project, "Changing a role", ", or give --into a rule's name to propose a rule");
  if (found.kind !== "rule") return { edits: new Map([[found.path, text]]), path: found.path };
  return planRule({
    folder: found.project,
    name: found.name,
    text: withFields(text, { from: unique([...from, ...ids]) }),
  });
}

export function writtenNotes(project: Project, path: string): string[] {
  return [
    `Wrote the rule into ${pathForUser(project.repository, path)}, and staged it.`,
    ...proposalNotes(project, path),
  ];
}
