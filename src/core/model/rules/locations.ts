import { placeInPack } from "../packs/names.ts";

export const AGENTS_DIR = ".agents";
export const PROJECT_FILE = "project.md";

/** The git pathspecs that find every project. */
export const PROJECT_PATHSPECS = [`*/${AGENTS_DIR}/rules.md`, `*/${AGENTS_DIR}/rules/*`, `*/${PROJECT_FILE}`];

export type DocumentKind = "rule" | "knowledge" | "proposal" | "role" | "skill" | "personal";

/** A document's kind, project and name, as its path gives them. `project` is "" for the workspace. */
export interface DocumentLocation {
  kind: DocumentKind;
  project: string;
  name: string;
  /** Set for a pack's rule. It reaches as far as the workspace's do, and its name starts with the pack's: `org/NAME`. */
  pack?: string;
}

const KIND_BY_FOLDER: Record<string, DocumentKind> = { knowledge: "knowledge", proposals: "proposal", roles: "role" };

export function inProject(project: string, path: string): string {
  return project === "" ? path : `${project}/${path}`;
}

export function rulesDir(project: string): string {
  return inProject(project, `${AGENTS_DIR}/rules`);
}

export function triggerIndexPath(project: string): string {
  return `${rulesDir(project)}.md`;
}

export function locationOf(path: string): DocumentLocation | undefined {
  const inPack = placeInPack(path);
  if (inPack) {
    const [, name] = /^rules\/(.+)\.md$/s.exec(inPack.file) ?? [];
    return name ? { kind: "rule", project: "", name: `${inPack.pack}/${name}`, pack: inPack.pack } : undefined;
  }
  const [, project = "", folder = "", name = ""] =
    /^(?:(.*)\/)?\.agents\/(\w+)\/(.+)\.(?:[mM][dD](?:\.txt)?|mdc|markdown)$/s.exec(path) ?? [];
  // A rule with another extension is found too, so that it is reported and not silently ignored.
  if (folder === "rules") return { kind: "rule", project, name };
  if (project !== "" || !path.endsWith(".md")) return undefined;
  if (folder === "skills")
    return /^[^/]+\/SKILL$/.test(name) ? { kind: "skill", project, name: name.slice(0, -"/SKILL".length) } : undefined;
  const kind = Object.hasOwn(KIND_BY_FOLDER, folder) ? KIND_BY_FOLDER[folder] : undefined;
  return kind && { kind, project, name };
}

/** Matches the names that editors, git and people give to backups and disabled copies. */
const SPARE_COPY = /(?:^|\/)[.#][^/]*$|(?:~|\.(?:orig|rej|bak|old|off|disabled|example|sample))$/i;

/** A file among the rules that is not named as Markdown. It may be a script or a picture, so only its text can tell. */
export function strayLocationOf(path: string): DocumentLocation | undefined {
  const [, project = "", file] = /^(?:(.*)\/)?\.agents\/rules\/(.+)$/s.exec(path) ?? [];
  if (file === undefined || locationOf(path) || placeInPack(path) || SPARE_COPY.test(file)) return undefined;
  return { kind: "rule", project, name: file.replace(/\.[^./]*$/, "") };
}

/** The project that a `project.md` or a trigger index belongs to. */
export function projectOfFile(path: string): string | undefined {
  if (path === triggerIndexPath("")) return "";
  if (placeInPack(path)) return undefined;
  return /^(.+)\/(?:project\.md|\.agents\/rules\.md)$/s.exec(path)?.[1];
}

/** The project that any of a rulebook's files belongs to. */
export function projectOfPath(path: string): string | undefined {
  return isRulebookFile(path)
    ? ((locationOf(path) ?? strayLocationOf(path))?.project ?? projectOfFile(path))
    : undefined;
}

export function isRulebookFile(path: string): boolean {
  return (
    (path.includes(`${AGENTS_DIR}/`) && (locationOf(path) ?? strayLocationOf(path)) !== undefined) ||
    (path.endsWith(".md") && projectOfFile(path) !== undefined)
  );
}

/** The folders above a path, outermost first: any of them may be a project. */
export function foldersAbove(path: string): string[] {
  const parts = path.split("/").slice(0, -1);
  return parts.map((_, at) => parts.slice(0, at + 1).join("/"));
}
