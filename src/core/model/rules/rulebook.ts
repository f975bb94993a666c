import { NOT_A_FILE, type ParseResult, type Problem, parseError, valueOr } from "../../../lib/base/result.ts";
import { byText } from "../../../lib/base/text.ts";
import { matchesPath } from "../../../lib/formats/globs/glob.ts";
import { readDocument } from "../../../lib/formats/markdown/front-matter.ts";
import type { TeamFiles } from "../team/tracker.ts";
import { type AgentDocument, isYes, readAgentDocument } from "./document.ts";
import {
  type DocumentLocation,
  isRulebookFile,
  locationOf,
  PROJECT_FILE,
  projectOfFile,
  strayLocationOf,
} from "./locations.ts";
import { mentionsGuards } from "./unread-guards.ts";

export type Unreadable = Problem & DocumentLocation & { path: string; hasGuards?: boolean };

export interface Rulebook {
  documents: AgentDocument[];
  unreadable: Unreadable[];
  /** Each folder that has a `project.md`, and whether that says `has_rules: true`. */
  projects: Map<string, boolean>;
  /** The projects whose `project.md` has `has_rules: true` outside valid front matter, where it is ignored. */
  unreadFlags?: string[];
  /** The texts of the existing trigger indexes, by path. */
  indexes: Map<string, string | undefined>;
  /** Set only by `loadServedRules`. */
  team?: TeamFiles;
}

/** File texts by path. Undefined stands for a link or a submodule. */
export type Texts = ReadonlyMap<string, string | undefined>;

const FLAG_LINE = /^[^\S\r\n]*has[_-]rules:[^\S\r\n]*(?:true|yes|on)\b/im;

export function hasRulesFlag(projectFile: string | undefined): boolean {
  const fields = valueOr(readDocument(projectFile ?? ""))?.fields;
  return isYes(fields?.has_rules ?? fields?.["has-rules"]);
}

export function readDocumentAt(
  path: string,
  place: DocumentLocation,
  text: string | undefined,
): ParseResult<AgentDocument> {
  return text === undefined ? parseError(NOT_A_FILE) : readAgentDocument(path, place, text);
}

/** Whether a text has a rule's front matter, or its guards with no `---` around them, as in a YAML file. */
function isWrittenAsRule(text: string): boolean {
  const fields = valueOr(readDocument(text))?.fields ?? {};
  return (
    ["enforce", "trigger", "paths", "always"].some((key) => key in fields) ||
    (/^[\s"'{]*enforce["']?\s*:/im.test(text) && mentionsGuards(text))
  );
}

/** Parses a rulebook's files. `parsed` are further documents, already read from a cache. */
export function readRulebook(texts: Texts, parsed: readonly AgentDocument[] = []): Rulebook {
  const book: Rulebook = { documents: [...parsed], unreadable: [], projects: new Map(), indexes: new Map() };
  for (const [path, text] of [...texts].sort(([a], [b]) => byText(a, b))) {
    const stray = strayLocationOf(path);
    const location = stray && isWrittenAsRule(text ?? "") ? stray : locationOf(path);
    const document = location && readDocumentAt(path, location, text);
    if (document?.ok) book.documents.push(document.value);
    else if (document && location)
      book.unreadable.push({ ...location, path, ...document.problem, hasGuards: mentionsGuards(text ?? "") });
    else if (path.endsWith(`/${PROJECT_FILE}`)) {
      const [project, isOn] = [projectOfFile(path) ?? "", hasRulesFlag(text)];
      book.projects.set(project, isOn);
      if (!isOn && FLAG_LINE.test(text ?? "")) book.unreadFlags = [...(book.unreadFlags ?? []), project];
    } else if (projectOfFile(path) !== undefined) book.indexes.set(path, text);
  }
  book.documents.sort((a, b) => byText(a.path, b.path));
  return book;
}

export function isSwitchedOn({ projects }: Rulebook, project: string): boolean {
  return project === "" || projects.get(project) === true;
}

/**
 * Each rule that takes the name or the topic of a rule with more authority, with that rule. The packs come first, in
 * the order of their names, then the workspace, then the projects.
 */
export function overridesIn(book: Rulebook): Map<AgentDocument, AgentDocument> {
  const rules = book.documents.filter(({ kind, project }) => kind === "rule" && isSwitchedOn(book, project));
  const overrides = new Map<AgentDocument, AgentDocument>();
  if (rules.every(({ project, pack }) => project === "" && pack === undefined)) return overrides;
  const taken = new Map<string, AgentDocument>();
  const place = (rule: AgentDocument): void => {
    const { name, topic, project, pack } = rule;
    const keys = [`name ${name.normalize("NFC").toLowerCase()}`, ...(topic ? [`topic ${topic}`] : [])];
    const above = keys.map((key) => taken.get(key)).find((one) => one && (project !== "" || one.pack !== pack));
    if (above) overrides.set(rule, above);
    else if (project === "") for (const key of keys) taken.set(key, rule);
  };
  rules.filter(({ pack }) => pack !== undefined).forEach(place);
  rules.filter(({ project, pack }) => project === "" && pack === undefined).forEach(place);
  rules.filter(({ project }) => project !== "").forEach(place);
  return overrides;
}

/** The rules in force, the packs' and the workspace's first. */
export function rulesIn(book: Rulebook): AgentDocument[] {
  const overrides = overridesIn(book);
  const rules = book.documents.filter(
    (one) => one.kind === "rule" && isSwitchedOn(book, one.project) && !overrides.has(one),
  );
  return rules.sort((a, b) => a.project.length - b.project.length);
}

export function isInside(project: string, path: string): boolean {
  return project === "" || path.startsWith(`${project}/`);
}

const literalLists = new WeakMap<readonly string[], string[]>();

/** Swaps in the escaped globs. Memoized, since `matchesPath` caches by the list's identity. */
function withLiterals(globs: readonly string[], literalGlobs: ReadonlyMap<string, string>): string[] {
  let list = literalLists.get(globs);
  if (!list) {
    list = globs.map((glob) => literalGlobs.get(glob) ?? glob);
    literalLists.set(globs, list);
  }
  return list;
}

/** Whether a path lies within a rule's `paths`, or within other globs of that rule; with none, anywhere in its project. */
export function reaches(rule: AgentDocument, path: string, globs: readonly string[] = rule.paths): boolean {
  const { project, literalGlobs } = rule;
  if (!isInside(project, path)) return false;
  const meant = literalGlobs ? withLiterals(globs, literalGlobs) : globs;
  return globs.length === 0 || matchesPath(meant, project === "" ? path : path.slice(project.length + 1));
}

/** The rulebook's files once these edits are made. Undefined removes a file. */
export function textsAfter(texts: Texts, edits: Iterable<readonly [string, string | undefined]>): Texts {
  const after = new Map(texts);
  for (const [path, text] of edits) {
    if (text === undefined) after.delete(path);
    else if (isRulebookFile(path)) after.set(path, text);
  }
  return after;
}
