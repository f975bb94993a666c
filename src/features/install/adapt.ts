import { HOME_PATH, RELEASES_PATH } from "../../core/model/config/paths.ts";
import { INDEX_NAME } from "../../core/model/ledger/ledger-index.ts";
import { triggerIndexPath } from "../../core/model/rules/locations.ts";
import { learnOldHistory } from "../../core/store/old-history.ts";
import { readApplied } from "../../core/store/release/applied.ts";
import { toolFor } from "../../core/store/user-paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { unique } from "../../lib/base/text.ts";
import { VERSION } from "../../lib/base/version.ts";
import { listUncommittedPaths, listWorkingPaths } from "../../lib/git/listing.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { withLock } from "../../lib/system/lock.ts";
import { captureRelease } from "../../lib/system/shell.ts";
import {
  byVersion,
  findReleaseFolder,
  listStagedVersions,
  loadRelease,
  notesIn,
  type Release,
  readRelease,
} from "./package/release.ts";
import { applyItems, undoInterrupted, wasInterrupted } from "./plan/apply-items.ts";
import { type Installation, loadInstallation } from "./plan/installation.ts";
import { planInstallation } from "./plan/plan.ts";
import type { InstallPlan, PlanItem } from "./plan/steps.ts";
import type { Decision } from "./plan/three-way.ts";

export interface AdaptChoices {
  without?: string[];
  with?: string[];
  agents?: string[];
  /** If false, the plan is made but not applied. */
  apply: boolean;
  /** What to do with the files where the project and the release disagree, by path. */
  decisions: ReadonlyMap<string, Decision>;
}

/** Releases before this one can't run the hooks that today's plan writes for coding agents. */
const OLDEST_TO_GO_BACK_TO = "0.2.0";

interface AdaptRequest extends AdaptChoices {
  /** Asks about a conflict that `decisions` doesn't cover. Without this, a plan with a conflict is not applied. */
  ask?: (item: PlanItem) => Promise<Decision>;
  /** Prints a message at once, so that the user sees it even if the run then fails. */
  notify: (message: string) => void;
}

export interface Adaptation extends InstallPlan {
  installation: Installation;
  /** The release notes of each version that an upgrade adds, or a downgrade removes. */
  notes: string[];
  /** What to give "git add" once the plan is applied. Undefined where no file of the project changed. */
  toCommit?: string[] | "all";
}

export function undecided({ items }: InstallPlan): PlanItem[] {
  return items.filter(({ action }) => action === "ask");
}

/**
 * The staged release to apply. `handsOver` means that its own code must apply it, since only that knows what it ships.
 */
export function chooseRelease(
  repository: Repository,
  to: string | undefined,
): { release: Release; handsOver: boolean } {
  const staged = listStagedVersions(repository.root);
  const version = to ?? staged.at(-1);
  if (version === undefined)
    throw usageError(
      `No release is staged in ${RELEASES_PATH}. Stage one with "./install.sh DIR" or "ledgerline init".`,
    );
  if (!staged.includes(version))
    throw usageError(`${version} is not staged. These are: ${staged.join(", ") || "none"}.`);
  const release = loadRelease(repository, version);
  // A downgrade starts in the running release, since the older one can't read the newer.
  const goesBack = byVersion(readApplied(repository.root)?.version ?? version, version) > 0;
  if (goesBack && byVersion(version, `${OLDEST_TO_GO_BACK_TO}-0`) < 0)
    throw usageError(
      `--to goes back no further than ${OLDEST_TO_GO_BACK_TO}. For ${version}, undo the upgrade's commit with "git revert", and run "hooks install" in each clone.`,
    );
  const age = byVersion(version, VERSION);
  return { release, handsOver: age > 0 || (age < 0 && !goesBack) };
}

/** The notes of each release after the older of the two, up to the newer. */
function readNotesBetween({ repository, applied }: Installation, release: Release): string[] {
  if (!applied || applied.version === release.version) return [];
  const [older = "", newer = ""] = [applied.version, release.version].sort(byVersion);
  return [...notesIn(newer === release.version ? release : readRelease(findReleaseFolder(repository, newer)))]
    .filter(([version]) => byVersion(version, older) > 0 && byVersion(version, newer) <= 0)
    .map(([, text]) => text);
}

/** After a downgrade, has the older release install its own hooks, which its `doctor` expects. Returns the changes. */
function finishGoingBack(repository: Repository, { folder, version }: Release): PlanItem[] {
  const args = ["adapt", "--apply", "--to", version];
  const { ok, output } = captureRelease(folder, [...args, "--format", "json"], repository.root);
  if (!ok)
    throw usageError(
      `The files of ${version} are back, but it could not set up its own hooks. It said:\n${output.trim()}`,
      `${toolFor(repository)} ${args.join(" ")}`,
    );
  const { files } = JSON.parse(output) as { files: Omit<PlanItem, "steps">[] };
  return files.filter(({ action }) => action !== "keep").map((file) => ({ ...file, steps: [] }));
}

/** Plans how a staged release fits the project, and applies the plan if asked to. */
export async function adaptProject(
  repository: Repository,
  release: Release,
  request: AdaptRequest,
): Promise<Adaptation> {
  const { apply, ask, notify } = request;
  const work = async (): Promise<Adaptation> => {
    const edited = apply ? await undoInterrupted(repository) : undefined;
    const stays = edited?.length ? ` Your edits since then stay in: ${edited.join(", ")}` : "";
    if (edited) notify(`An earlier run was interrupted, and is undone.${stays}`);
    else if (wasInterrupted(repository))
      notify("An earlier run was interrupted. --apply undoes it first, and then plans again.");
    const installation = await loadInstallation(repository, { ...request, release });
    const decisions = new Map(request.decisions);
    let plan = await planInstallation(installation, decisions);
    if (apply && ask && undecided(plan).length > 0) {
      for (const item of undecided(plan)) decisions.set(item.path, await ask(item));
      plan = await planInstallation(installation, decisions);
    }
    const notes = readNotesBetween(installation, release);
    if (apply && undecided(plan).length === 0) await applyItems(repository, plan.items);
    return { ...plan, installation, notes };
  };
  const result = await (apply ? withLock(repository.stateDir, work) : work());
  if (!apply || undecided(result).length > 0) return result;
  await learnOldHistory(repository);
  if (byVersion(release.version, VERSION) < 0) {
    const planned = result.items.map(({ path }) => path);
    result.items.push(...finishGoingBack(repository, release).filter(({ path }) => !planned.includes(path)));
  }
  return { ...result, toCommit: await findPathsToCommit(result) };
}

/** Uncommitted files that earlier runs wrote. Planning an uninstall shows which files and lines are ours. */
async function listEarlierPaths(repository: Repository): Promise<string[]> {
  const installation = await loadInstallation(repository, { release: undefined });
  const { applied, policy } = installation;
  const { items } = await planInstallation(installation, new Map());
  const written = [...(applied?.ownerFiles ?? []), `${policy.ledger.dir}/${INDEX_NAME}`, triggerIndexPath("")];
  const isOurs = async (path: string): Promise<boolean> => {
    const item = items.find((one) => path === one.path || path.startsWith(`${one.path}/`));
    if (!item && !written.includes(path)) return false;
    const committed = (await repository.objects.find(`HEAD:${path}`))?.content.toString();
    if (committed === undefined || !item) return committed === undefined;
    if (item.before === undefined) return true;
    const others = new Set(`${committed}\n${item.after ?? ""}`.split(/\r?\n/));
    return item.before.split(/\r?\n/).some((line) => !others.has(line));
  };
  const uncommitted = await listUncommittedPaths(repository);
  const answers = await Promise.all(uncommitted.map(isOurs));
  return uncommitted.filter((_, at) => answers[at]);
}

/** Leaves out the user's own uncommitted files. "git add" fails on a path that is ignored, or gone and never tracked. */
async function findPathsToCommit({ installation, items }: Adaptation): Promise<Adaptation["toCommit"]> {
  const { repository, survey } = installation;
  const changed = items.filter(({ action }) => action !== "keep");
  // An item in brackets belongs to this clone, and is no file of the project.
  if (changed.every(({ path }) => path.startsWith("("))) return undefined;
  if (survey.uncommittedFiles === 0) return "all";
  const paths = [...changed.map(({ path }) => path), ...(await listEarlierPaths(repository))];
  const ours = [HOME_PATH, ...paths.filter((path) => !path.startsWith(`${HOME_PATH}/`))];
  const known = await listWorkingPaths(repository, []);
  return unique(ours).filter((path) => known.some((file) => file === path || file.startsWith(`${path}/`)));
}
