import { join } from "node:path";
import { usageError } from "../../../lib/base/errors.ts";
import { NOT_A_FILE, valueOr } from "../../../lib/base/result.ts";
import { didYouMean } from "../../../lib/base/spelling.ts";
import { readDocument } from "../../../lib/formats/markdown/front-matter.ts";
import { readStat } from "../../../lib/system/read.ts";
import { backtracksBadly } from "../../guards/patterns/pattern.ts";
import { kindOfGuard } from "../../guards/registry.ts";
import type { AgentDocument } from "../../model/rules/document.ts";
import { type DocumentKind, type DocumentLocation, locationOf } from "../../model/rules/locations.ts";
import { type Rulebook, readDocumentAt } from "../../model/rules/rulebook.ts";
import type { Project } from "../project.ts";
import { readFile } from "../snapshot.ts";
import { projectPath, toolFor } from "../user-paths.ts";
import { withExistingNames } from "./existing-names.ts";
import { loadRules } from "./load-rules.ts";

/** The folder that `--project` names, from the top of the repository; "" for the workspace. */
export function projectFolder({ repository }: Project, typed: string | undefined): string {
  if (typed === undefined) return "";
  const folder = [projectPath(repository, typed), typed.replace(/\/$/, "")].find(
    (path) => !path.includes("..") && readStat(join(repository.root, path))?.isDirectory(),
  );
  if (folder === undefined) throw usageError(`There is no folder ${typed}. --project takes a project's folder.`);
  return folder;
}

/** Finds a document by name, `kind:name` or path. Unreadable ones are found too, so they can be fixed or removed. */
export function findDocument(
  project: Project,
  book: Rulebook,
  typed: string,
  kinds: readonly DocumentKind[],
  folder?: string,
): Pick<AgentDocument, "path" | "kind" | "name" | "project" | "pack"> | undefined {
  const [, kind, name = typed] = /^(rule|role|skill|proposal):(.*)$/.exec(typed) ?? [];
  const all = [...book.documents, ...book.unreadable].filter(
    (one) => kinds.includes(one.kind) && (kind ?? one.kind) === one.kind && (folder ?? one.project) === one.project,
  );
  const byPath = typed.includes("/")
    ? all.find(({ path }) => path === typed || path === projectPath(project.repository, typed))
    : undefined;
  const named = all.filter((one) => one.name.toLowerCase() === name.replace(/\.md$/, "").toLowerCase());
  const first = named.filter(
    (one) => one.kind === kinds.find((wanted) => named.some((other) => other.kind === wanted)),
  );
  if (!byPath && first.length > 1 && !first.some((one) => one.project === ""))
    throw usageError(
      `Several projects have "${name}": ${first.map(({ path }) => path).join(", ")}. Say which, with --project.`,
    );
  return byPath ?? first.find((one) => one.project === "") ?? first[0];
}

export function unknownDocument(project: Project, book: Rulebook, typed: string, kind: DocumentKind): Error {
  const names = book.documents.filter((one) => one.kind === kind).map(({ name }) => name);
  return usageError(
    `There is no ${kind} "${typed}".${didYouMean(typed, names)}`,
    `${toolFor(project.repository)} rule list`,
  );
}

/** Throws if a command is about to change a pack's rule. */
export function refusePackRule({ repository }: Project, { name, pack }: DocumentLocation): void {
  if (pack)
    throw usageError(
      `pack-modified: ${name} is a rule of the pack ${pack}, which changes only through its source. Change it there, and then update the pack.`,
      `${toolFor(repository)} pack update ${pack}`,
    );
}

/** A document as the user names it, and the folder of `--project`. */
export interface DocumentName {
  name: string;
  project?: string;
}

/** Finds a document by name, trying `kinds` in order. Throws if there is none. */
export async function findNamedDocument(
  project: Project,
  { name, project: typedFolder }: DocumentName,
  kinds: readonly DocumentKind[],
): Promise<DocumentLocation & { path: string; book: Rulebook }> {
  const book = await loadRules(project.reader.workingTree);
  const found = findDocument(project, book, name, kinds, typedFolder && projectFolder(project, typedFolder));
  if (!found) throw unknownDocument(project, book, name, kinds.includes("rule") ? "rule" : "proposal");
  return { ...found, book };
}

/**
 * Loads a document from the working tree, with its globs resolved as the gates resolve them. A proposal gets the
 * project that it is meant for. Throws, with the cause, if the file can't be parsed.
 */
export async function loadDocument({ reader: { workingTree } }: Project, path: string): Promise<AgentDocument> {
  const text = await readFile(workingTree, path);
  if (text === undefined) throw usageError(`rule-invalid ${path}:1: ${NOT_A_FILE}`);
  const written = mustRead(path, text);
  const meant = written.kind === "proposal" ? valueOr(readDocument(text))?.fields.project : undefined;
  const placed = typeof meant === "string" ? { ...written, project: meant } : written;
  const [document = placed] = await withExistingNames(workingTree, [placed]);
  return document;
}

export async function loadNamedDocument(
  project: Project,
  typed: DocumentName,
  kinds: readonly DocumentKind[],
): Promise<AgentDocument> {
  return loadDocument(project, (await findNamedDocument(project, typed, kinds)).path);
}

export function mustRead(path: string, text: string): AgentDocument {
  const parsed = readDocumentAt(path, locationOf(path) ?? { kind: "rule", project: "", name: path }, text);
  if (!parsed.ok) throw usageError(`rule-invalid ${path}:${parsed.problem.line}: ${parsed.problem.cause}`);
  const slow = parsed.value.guards
    .flatMap((guard) => (kindOfGuard(guard).pattern === "line" ? guard.value : []))
    .find(backtracksBadly);
  if (slow) throw usageError(`rule-invalid: the pattern ${slow} can take for ever. Avoid a repeat inside a repeat.`);
  return parsed.value;
}
