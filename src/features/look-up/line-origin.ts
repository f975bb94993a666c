import { join } from "node:path";
import { keepsFix } from "../../core/guards/registry.ts";
import { citedIds, ledgerLineOf } from "../../core/model/ledger/line.ts";
import { isCorrection, type ListedEntry } from "../../core/model/ledger/status.ts";
import type { Lineage } from "../../core/model/lessons/lineage.ts";
import { packOfId } from "../../core/model/packs/names.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { keptTestsOf } from "../../core/model/rules/kept-guards.ts";
import { reaches } from "../../core/model/rules/rulebook.ts";
import { loadBody } from "../../core/store/ledger/named-entries.ts";
import type { Project } from "../../core/store/project.ts";
import { type FixEnds, findFixEnds, resolveFixEnds } from "../../core/store/rules/guard-history.ts";
import { usageError } from "../../lib/base/errors.ts";
import { counted } from "../../lib/base/text.ts";
import { reachesInto } from "../../lib/formats/globs/glob.ts";
import { blameLine } from "../../lib/git/history/blame.ts";
import { type Commit, describeCommits, isAncestor, resolveRevision } from "../../lib/git/history/commits.ts";
import { readText } from "../../lib/system/read.ts";
import { findMainTip } from "./landing-commits.ts";

export interface LineOrigin {
  /** Unset where the line is not committed. */
  commit?: Commit;
  /** The incidents whose fix wrote the line. */
  incidents: ListedEntry[];
}

/** How a story names its fix: in the words of `add --fix`, of a suggestion, or of a person. */
const FIX_IN_STORY =
  /\b(?:fix(?:ed (?:in|by))?|proved against|fail without)(?: commit)?:? `?((?:[\da-f]{7,64}\.\.)?[\da-f]{7,64})\b/gi;

async function holds({ repository }: Project, { before, after }: FixEnds, commit: Commit): Promise<boolean> {
  if (after.id === commit.id) return true;
  if (after.parents.length === 1 && after.parents[0] === before.id) return false;
  return (await isAncestor(repository, commit.id, after.id)) && !(await isAncestor(repository, commit.id, before.id));
}

async function listFixesInStory(project: Project, entry: ListedEntry): Promise<FixEnds[]> {
  const names = [...(await loadBody(project, entry)).matchAll(FIX_IN_STORY)].map(([, name = ""]) => name);
  return (await Promise.all(names.map((name) => resolveFixEnds(project.repository, name)))).flatMap((fix) => fix ?? []);
}

/** The entries that the change which landed a commit added or cited. A squash keeps that, though it loses the fix's id. */
async function listLandedWith({ reader, policy }: Project, lineage: Lineage, commit: Commit): Promise<Set<string>> {
  const tip = await findMainTip(reader, policy);
  const timeline = tip === undefined ? undefined : await reader.timeline(tip);
  const step = timeline?.stepOf(commit.id)?.commit;
  const lines = [commit, step ?? commit].map(
    ({ id, fields }) => timeline?.settlements.lineFor(id)?.line ?? ledgerLineOf(fields),
  );
  const added = step ? lineage.entries.filter(({ id }) => lineage.arrivals.get(id)?.landedIn === step.id) : [];
  return new Set([...lines.flatMap(citedIds), ...added.map(({ id }) => id)]);
}

/** Asks git who wrote a line, and then which incidents have that commit in their fix. */
export async function findLineOrigin(
  project: Project,
  lineage: Lineage,
  rules: readonly AgentDocument[],
  { path, line }: { path: string; line: number },
): Promise<LineOrigin> {
  const { repository, reader } = project;
  const length = readText(join(repository.root, path))?.match(/[^\n]*\n|[^\n]+/g)?.length ?? 0;
  if (line < 1 || line > length) throw usageError(`${path} has ${counted(length, "line")}, and no line ${line}.`);
  const blamed = await blameLine(repository, path, line);
  const [commit] = await describeCommits(repository, blamed ? [blamed.commit] : []);
  // A first commit fixed nothing, and a shallow clone's edge only looks as if it wrote every line.
  if (!blamed || !commit || commit.parents.length === 0) return { commit, incidents: [] };

  const paths = [path, blamed.path];
  const keeping = rules.filter(
    (rule) =>
      rule.guards.some(keepsFix) &&
      paths.some((one) => reaches(rule, one) || keptTestsOf([rule]).some(({ file }) => file === one)),
  );
  const isPlaced = (entry: ListedEntry): boolean => paths.some((one) => reachesInto(entry.paths, one));
  const [head, together] = await Promise.all([
    resolveRevision(repository, "HEAD"),
    listLandedWith(project, lineage, commit),
  ]);
  const holdsAny = async (fixes: readonly FixEnds[]): Promise<boolean> =>
    (await Promise.all(fixes.map((fix) => holds(project, fix, commit)))).includes(true);
  const wroteIt = async (entry: ListedEntry): Promise<boolean> => {
    const own = lineage.rulesFrom(entry).filter((rule) => keeping.includes(rule));
    const isAbout = own.length > 0 || isPlaced(entry);
    if (isCorrection(entry) || packOfId(entry.id) || !(isAbout || (entry.paths.length === 0 && together.has(entry.id))))
      return false;
    // A story names a fix by the id that it had when it was recorded, which a squash or a rebase leaves behind.
    const told = await listFixesInStory(project, entry);
    if (await holdsAny(told)) return true;
    const stands = await Promise.all(told.map(({ after }) => isAncestor(repository, after.id, head)));
    if (stands.includes(true)) return false;
    // A rule from several entries doesn't say whose each of its fixes is.
    const kept = own
      .filter(({ from }) => from.length === 1)
      .flatMap((rule) => rule.guards.filter(keepsFix).map((guard) => findFixEnds(reader, head, rule, guard)));
    const fixes = (await Promise.all(kept)).flatMap((fix) => fix ?? []);
    return fixes.length > 0 ? holdsAny(fixes) : together.has(entry.id);
  };
  const incidents: ListedEntry[] = [];
  for (const entry of lineage.entries) if (await wroteIt(entry)) incidents.push(entry);
  return { commit, incidents: incidents.sort(lineage.order) };
}
