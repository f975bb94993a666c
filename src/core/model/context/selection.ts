import { unique, unixText } from "../../../lib/base/text.ts";
import { liesElsewhere, matchesPath } from "../../../lib/formats/globs/glob.ts";
import { ignoresPaths } from "../../guards/registry.ts";
import type { ListedEntry } from "../ledger/status.ts";
import type { AgentDocument } from "../rules/document.ts";
import { triggerIndexPath } from "../rules/locations.ts";
import { isInside, type Rulebook, reaches, rulesIn } from "../rules/rulebook.ts";
import { takesIndexRow, triggerOf } from "../rules/trigger-index.ts";
import { LEAD_ROLE, ORCHESTRATOR_PATH, readOrchestrator } from "../team/orchestrator.ts";
import { chosenTracker } from "../team/tracker.ts";
import { type Atom, atomsOf, hasOnlyGuards } from "./atoms.ts";
import { blocksOf } from "./blocks.ts";
import { isPreference, withheldDocuments } from "./contradictions.ts";

/** The atoms of one document, entry or index. */
export interface Passage {
  source: string;
  /** Shown beside the source: how far to trust the passage, or where it comes from. */
  note?: string;
  isPersonal?: boolean;
  /** A role's contract, or what comes with it: the tracker's procedure, and for the lead the orchestrator file. */
  isContract?: boolean;
  /** The rule has no sentence of its own. Its guards act whether or not they were read, so no edit waits for it. */
  isOnlyGuards?: boolean;
  /** The atoms are independent rows, so the passage may be cut short. */
  isList?: boolean;
  /** The files that a finding is about, and their fingerprint when it was written. */
  foundIn?: { globs: string[]; version: string | undefined };
  atoms: Atom[];
}

export interface Context {
  passages: Passage[];
  withheld: { source: string; reason: string }[];
}

export interface Selectors {
  paths?: readonly string[];
  actions?: readonly string[];
  /** The sources that answer a query, best first. */
  answers?: readonly string[];
  role?: string;
  /** The reader's folder, from the top of the repository. */
  here: string;
}

function noteOn({ kind, isFinding, from, name, title }: AgentDocument): string | undefined {
  if (kind === "proposal") return "a proposal, which nobody has approved";
  if (isFinding) return "an agent's finding, to be verified";
  if (kind === "role") return `the contract of the role ${name}`;
  return kind === "rule" ? `${title}${from.length > 0 ? `, from ${from.join(", ")}` : ""}` : undefined;
}

export function passageOf(document: AgentDocument): Passage {
  return {
    source: document.path,
    note: noteOn(document),
    isPersonal: document.kind === "personal",
    isContract: document.kind === "role" || undefined,
    isOnlyGuards: hasOnlyGuards(document) || undefined,
    foundIn:
      document.kind === "knowledge" && document.isFinding && document.paths.length > 0
        ? { globs: document.paths, version: document.filesVersion }
        : undefined,
    atoms: atomsOf(document),
  };
}

function indexPassages(rules: readonly AgentDocument[]): Passage[] {
  return unique(rules.map(({ project }) => project)).map((project) => ({
    source: triggerIndexPath(project),
    isList: true,
    note: "Rule | Trigger | File; open a rule when its trigger fires",
    atoms: rules
      .filter((rule) => rule.project === project)
      .map((rule) => ({ kind: "fact", tier: "context", text: `${rule.title} | ${triggerOf(rule)} | ${rule.path}` })),
  }));
}

/** The tracker's procedure, which is served with a role so that no contract has to name a tracker. */
function trackerContext({ team }: Rulebook): Context {
  const tracker = team && chosenTracker(readOrchestrator(team.orchestrator), team);
  if (tracker?.ok === false) {
    const { line, cause } = tracker.problem;
    return { passages: [], withheld: [{ source: ORCHESTRATOR_PATH, reason: `line ${line}: ${cause}` }] };
  }
  if (!tracker?.value) return { passages: [], withheld: [] };
  const atoms: Atom[] = [{ kind: "procedure", tier: "advice", text: unixText(tracker.value.text).trim() }];
  return { passages: [{ source: tracker.value.path, note: "the tracker", isContract: true, atoms }], withheld: [] };
}

/** The orchestrator file without its comments. The table stays, since it tells the lead which roles can be dispatched. */
function orchestratorPassages({ team }: Rulebook): Passage[] {
  const text = blocksOf(unixText(team?.orchestrator ?? ""))
    .map(({ source }) => source)
    .join("\n\n");
  const atoms: Atom[] = [{ kind: "procedure", tier: "advice", text }];
  return text === "" ? [] : [{ source: ORCHESTRATOR_PATH, note: "how this team works", isContract: true, atoms }];
}

/** A team's preference that no path or action would ever bring up, so every agent starts with it. */
function isGeneralPreference(document: AgentDocument): boolean {
  const { kind, isFinding, paths, actions } = document;
  return kind === "knowledge" && !isFinding && paths.length + actions.length === 0 && isPreference(document);
}

/** A document as it is served at the start. Of a note that only mentions a preference, the rest waits for a question. */
function startPassageOf(document: AgentDocument): Passage {
  const passage = passageOf(document);
  if (document.kind !== "knowledge" || passage.atoms[0]?.kind === "preference") return passage;
  return { ...passage, atoms: passage.atoms.filter(({ kind }) => kind === "preference") };
}

/** The team's preferences that hold for the whole workspace. */
export function generalPreferences(book: Rulebook): Passage[] {
  const preferences = book.documents.filter(isGeneralPreference);
  if (preferences.length === 0) return [];
  const rules = rulesIn(book).filter(({ project }) => project === "");
  const withheld = withheldDocuments(book, rules);
  return preferences.filter((document) => !withheld.has(document)).map(startPassageOf);
}

export function matchesAPath(document: AgentDocument, paths: readonly string[]): boolean {
  // A rule that guards only commands matches no path, unless it has `paths`.
  const { guards } = document;
  if (document.paths.length === 0 && guards.length > 0 && guards.every(ignoresPaths)) return false;
  if (document.project === "" && guards.length === 0 && paths.every((path) => liesElsewhere(document.paths, path)))
    return false;
  // Without `paths`, a project's rule applies to its folder, and an enforced rule to every file that it guards.
  const isPlaced =
    document.paths.length > 0 ||
    (document.project !== "" && document.actions.length === 0) ||
    (document.kind === "rule" && document.hasEnforce === true);
  // A guard's `in` may lie outside the rule's paths, and whoever works there must hear of the rule too.
  const lists = [document.paths, ...guards.flatMap((guard) => (guard.in ? [guard.in] : []))];
  return isPlaced && paths.some((path) => lists.some((globs) => reaches(document, path, globs)));
}

/** The documents that a reader here can be given: a project's rules reach only inside its folder. */
export function documentsInReach(book: Rulebook, { paths = [], here }: Selectors): AgentDocument[] {
  const places = [`${here}/`, ...paths];
  return book.documents.filter(({ project }) => places.some((place) => isInside(project, place)));
}

export function selectContext(book: Rulebook, entries: readonly ListedEntry[], selectors: Selectors): Context {
  const { paths = [], actions = [], answers, role } = selectors;
  const isStart = paths.length === 0 && actions.length === 0 && answers === undefined;
  const inReach = documentsInReach(book, selectors);
  const rules = rulesIn({ ...book, documents: inReach });
  const matches = (document: AgentDocument): boolean => {
    if (document.kind === "role") return document.name === role;
    if (isStart && document.kind === "rule") return document.always;
    if (isStart) return document.kind === "personal" ? document.paths.length === 0 : isGeneralPreference(document);
    return (
      matchesAPath(document, paths) ||
      document.actions.some((action) => actions.includes(action)) ||
      (answers?.includes(document.path) ?? false)
    );
  };
  const matched = inReach.filter(matches).sort((a, b) => a.project.length - b.project.length);
  const reasons = withheldDocuments(book, rules);
  const lessons = entries
    .filter(
      (entry) =>
        entry.status === "active" &&
        (answers?.includes(entry.id) || paths.some((path) => matchesPath(entry.paths, path))),
    )
    .map(
      ({ id, title, rule = "" }): Passage => ({
        source: id,
        note: title,
        atoms: [{ kind: "fix", tier: "advice", text: rule }],
      }),
    );
  const served = matched.filter((document) => !reasons.has(document));
  const passages = [...served.map(isStart ? startPassageOf : passageOf), ...lessons];
  if (answers) passages.sort((a, b) => answers.indexOf(a.source) - answers.indexOf(b.source));
  const tracker = passages.some(({ isContract }) => isContract) ? trackerContext(book) : undefined;
  return {
    passages: [
      ...passages,
      ...(tracker && role?.toLowerCase() === LEAD_ROLE ? orchestratorPassages(book) : []),
      ...(tracker?.passages ?? []),
      ...(isStart ? indexPassages(rules.filter(takesIndexRow)) : []),
    ],
    withheld: [
      ...(tracker?.withheld ?? []),
      ...book.unreadable.map(({ path, line, cause }) => ({
        source: path,
        reason: `rule-invalid, line ${line}: ${cause}`,
      })),
      // At the start of a session, a superseded preference is not worth reporting.
      ...matched
        .filter((document) => reasons.has(document) && !(isStart && document.supersededBy))
        .map((document) => ({ source: document.path, reason: reasons.get(document) ?? "" })),
    ],
  };
}

export function hasRequirement({ atoms, isOnlyGuards }: Passage): boolean {
  return !isOnlyGuards && atoms.some(({ tier }) => tier === "requirement");
}
