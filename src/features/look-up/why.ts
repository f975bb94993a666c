import { resolve } from "node:path";
import { matchesAPath } from "../../core/model/context/selection.ts";
import { isInvariant } from "../../core/model/kernel/kernel.ts";
import { rfcLabel } from "../../core/model/kernel/rfc.ts";
import type { ListedEntry } from "../../core/model/ledger/status.ts";
import { lessonOf, stateJson } from "../../core/model/lessons/lesson.ts";
import type { Lineage } from "../../core/model/lessons/lineage.ts";
import { fileOfEntry, packOfId } from "../../core/model/packs/names.ts";
import type { LandingCommit, WhyResult } from "../../core/model/public-types.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { inProject, locationOf } from "../../core/model/rules/locations.ts";
import { type Rulebook, rulesIn } from "../../core/model/rules/rulebook.ts";
import {
  type EntryList,
  entryJson,
  findEntry,
  listEntriesWithPacks,
  type QueryAnswer,
  unreadableJson,
} from "../../core/store/ledger/named-entries.ts";
import { loadKernels } from "../../core/store/load-kernel.ts";
import type { Project } from "../../core/store/project.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import { findDocument, loadDocument } from "../../core/store/rules/named-documents.ts";
import { projectPath, toolFor } from "../../core/store/user-paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { didYouMean } from "../../lib/base/spelling.ts";
import { unique } from "../../lib/base/text.ts";
import { reachesInto } from "../../lib/formats/globs/glob.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";
import { isId } from "../../lib/formats/values.ts";
import { readStat } from "../../lib/system/read.ts";
import { excusedGuardsJson } from "../rules/read-rules.ts";
import { type ExceptionsByGuard, loadGuardExceptions } from "../rules/standing-exceptions.ts";
import { findLandingCommits, loadRfcHistories, toLandingCommit } from "./landing-commits.ts";
import { loadLineage } from "./load-lineage.ts";

interface WhySubject {
  kind: "entry" | "rule" | "path" | "line";
  name: string;
  documents: AgentDocument[];
  entries: ListedEntry[];
  line?: WhyResult["subject"]["line"];
}

export interface Explanation extends QueryAnswer<WhyResult> {
  /** The data for the text output. Unset when the subject is an invariant. */
  trail?: {
    lineage: Lineage;
    documents: AgentDocument[];
    entries: ListedEntry[];
    landings: ReadonlyMap<string, LandingCommit>;
    exceptions: ExceptionsByGuard;
    isShallow: boolean;
  };
}

/** Undefined if neither the kernel nor any RFC names the invariant. */
async function explainInvariant(project: Project, name: string): Promise<WhyResult | undefined> {
  const [found] = (await loadKernels(project.reader.workingTree, project.policy)).flatMap(({ path, kernel }) => {
    const section = kernel.sections.get(name);
    return section ? [{ path, text: section.text }] : [];
  });
  const rfcs = (await loadRfcHistories(project))
    .filter(({ scope }) => scope.includes(name))
    .map(({ number, title, status = null, path, landed = null }) => ({
      number: rfcLabel(number),
      title,
      status,
      path,
      landed,
    }));
  if (!found && rfcs.length === 0) return undefined;
  const { path = project.policy.kernel.files[0] ?? "", text = `${name} is not in the kernel.` } = found ?? {};
  return { subject: { kind: "invariant", name, path, text }, rules: [], entries: [], rfcs };
}

function pathSubject(path: string, book: Rulebook, entries: readonly ListedEntry[]): WhySubject {
  const applies = (rule: AgentDocument): boolean =>
    matchesAPath(rule, [path]) ||
    matchesAPath(rule, [`${path}/`]) ||
    [rule.paths, ...rule.guards.map((guard) => guard.in ?? [])].some((globs) =>
      reachesInto(
        globs.map((pattern) => inProject(rule.project, pattern)),
        path,
      ),
    );
  return {
    kind: "path",
    name: path,
    documents: rulesIn(book).filter(applies),
    // The paths of a pack's entry are those of its source.
    entries: entries.filter(({ id, paths }) => reachesInto(paths, path) && !packOfId(id)),
  };
}

/** Undefined unless `typed` is FILE:LINE, or FILE:LINE:COLUMN as a stack trace has it. */
async function findLineSubject(
  project: Project,
  typed: string,
  book: Rulebook,
  lineage: Lineage,
): Promise<WhySubject | undefined> {
  const { repository } = project;
  const [, file, digits, end] = /^(.+?):(\d+)(?::\d+|(-\d+))?$/.exec(typed) ?? [];
  const statOf = (name: string): ReturnType<typeof readStat> => readStat(resolve(repository.userFolder, name));
  if (file === undefined || statOf(typed)) return undefined;
  if (!statOf(file)?.isFile()) throw usageError(`${file} is no file, so it has no line ${digits}.`);
  if (end) throw usageError(`"why" takes one line, and no range. Ask for ${file}:${digits}, or for the whole file.`);
  const [path, number] = [projectPath(repository, file), Number(digits)];
  const { findLineOrigin } = await import("./line-origin.ts");
  const { commit, incidents } = await findLineOrigin(project, lineage, rulesIn(book), { path, line: number });
  const line = {
    path,
    number,
    writtenIn: commit ? toLandingCommit(commit) : null,
    fixOf: incidents.map(({ id }) => id),
  };
  return { kind: "line", name: `${path}:${number}`, documents: [], entries: incidents, line };
}

async function findSubject(project: Project, typed: string, book: Rulebook, list: EntryList): Promise<WhySubject> {
  const { repository, policy } = project;
  const { entries } = list;
  const entry = findEntry(project, list, typed);
  if (entry) return { kind: "entry", name: entry.id, documents: [], entries: [entry] };
  const found = findDocument(project, book, typed, ["rule", "role", "skill", "knowledge", "proposal"]);
  const path = projectPath(repository, typed);
  const exists = readStat(resolve(repository.userFolder, typed)) !== undefined;
  const subject = pathSubject(path, book, entries);
  if (found) {
    const document = book.documents.find((one) => one.path === found.path) ?? (await loadDocument(project, found.path));
    // A rule often has the name of the folder that it governs. If so, explain both.
    const beside = exists && !locationOf(path) ? subject : { documents: [], entries: [] };
    return {
      kind: "rule",
      name: found.name,
      documents: unique([document, ...beside.documents]),
      entries: beside.entries,
    };
  }
  const stored = entries.find((one) => fileOfEntry(policy.ledger.dir, one) === path);
  if (stored) return { kind: "entry", name: stored.id, documents: [], entries: [stored] };
  const isGoverned = subject.documents.some(({ paths }) => paths.length > 0 && !paths.includes("**"));
  if (exists || /[./\\]/.test(typed) || subject.entries.length > 0 || isGoverned) return subject;
  const known = [...book.documents.map(({ name }) => name), ...entries.map(({ id }) => id)];
  throw usageError(
    `"${typed}" is no entry, rule, invariant or path.${didYouMean(typed, known)}`,
    `${toolFor(repository)} search ${shellWord(typed)}`,
  );
}

/** Answers `why`: finds the rules, incidents or RFCs behind a path, a rule, an entry or an invariant. */
export async function explain(project: Project, typed: string): Promise<Explanation> {
  const { repository, reader } = project;
  const invariant = isInvariant(typed.toUpperCase()) && (await explainInvariant(project, typed.toUpperCase()));
  if (invariant) return { json: invariant, unreadable: [] };
  // `branches()` is needed later; starting it here lets git run while the files are read.
  const [, book, list] = await Promise.all([
    reader.branches(),
    loadRules(reader.workingTree),
    listEntriesWithPacks(project),
  ]);
  const lineage = await loadLineage(project, list.entries, book);
  const { kind, name, documents, line, ...subject } =
    (await findLineSubject(project, typed, book, lineage)) ?? (await findSubject(project, typed, book, list));
  const entries = lineage.chainOf([...subject.entries, ...documents.flatMap((document) => lineage.behind(document))]);
  const landings = await findLandingCommits(project, entries);
  const rules = kind === "entry" || line ? unique(entries.flatMap((entry) => lineage.documentsFrom(entry))) : documents;
  const guarding = entries.flatMap((entry) => lessonOf(lineage, entry).guardedBy);
  const exceptions = await loadGuardExceptions(project, unique([...rules, ...guarding]));
  const json = {
    subject: { kind, name, line },
    rules: rules.map((one) => ({
      kind: one.kind,
      name: one.name,
      title: one.title,
      trigger: one.trigger,
      path: one.path,
      from: lineage.behind(one).map(({ id }) => id),
      guards: excusedGuardsJson(one, exceptions),
    })),
    entries: entries.map((entry) => ({
      ...entryJson(project, entry),
      landed: landings.get(entry.id) ?? null,
      ...stateJson(lessonOf(lineage, entry)),
      later: lineage.laterThan(entry).map((link) => ({ id: link.entry.id, relation: link.relation })),
    })),
    rfcs: [],
  };
  const trail = { lineage, documents, entries, landings, exceptions, isShallow: repository.isShallow };
  const unreadable = isId(typed) ? [] : list.unreadable;
  return { json: { ...json, ...unreadableJson(unreadable) }, trail, unreadable };
}
