import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { EXIT, Failure } from "../../lib/base/errors.ts";
import { fingerprint, unique } from "../../lib/base/text.ts";
import { checkOutFiles } from "../../lib/git/worktree/checkout.ts";
import { isAnyStaged, stageFiles } from "../../lib/git/worktree/staging.ts";
import { applyEdits, type UndoNote, undoKilledEdits, wasKilled } from "../../lib/system/edits.ts";
import { withInterruption } from "../../lib/system/interruption.ts";
import { withLock } from "../../lib/system/lock.ts";
import { pathWithin } from "../../lib/system/read.ts";
import { isReadOnly, readOnlyFailure } from "../../lib/system/read-only.ts";
import type { Edits } from "../../lib/system/write.ts";
import type { Project } from "../store/project.ts";
import { RepoReader } from "../store/repo-reader.ts";
import type { Snapshot } from "../store/snapshot.ts";
import { noteMergeDrafts } from "./merge-drafts.ts";
import { refuseSecrets } from "./refuse-secrets.ts";

/** What to write in the working tree, and what to stage. They differ, since unstaged work stays unstaged. */
export interface StagingPlan {
  write: Edits;
  stage: Edits;
  /** Blobs to check out byte for byte, by path, and the files to remove in their place. */
  checkOut?: { blobs: ReadonlyMap<string, string>; gone: readonly string[] };
}

/** An operation's planned changes and its result. Planning changes no project file. */
export type Planned<Result> = StagingPlan & { result: Result };

export function writtenAndStaged(edits: Edits = new Map()): StagingPlan {
  return { write: edits, stage: edits };
}

/** Treats the working tree as the index, so that derived files can be built when nothing can be staged. */
class UnstagedReader extends RepoReader {
  override async loadStaged(): Promise<Snapshot> {
    return this.workingTree;
  }
}

/** For a read-only git folder, as in Codex's sandbox: writes without staging, or throws and names what is read-only. */
async function runUnstaged<Result>(
  project: Project,
  plan: (project: Project) => Promise<Planned<Result>>,
  mayLeaveUnstaged: boolean,
): Promise<Result> {
  const { root, gitDir } = project.repository;
  return withLock(join(tmpdir(), `ledgerline-lock-${fingerprint(root)}`), async () => {
    const { write, stage, checkOut, result } = await plan({
      ...project,
      reader: new UnstagedReader(project.repository),
    });
    const closed = unique([...write.keys()].map(dirname)).filter((folder) => isReadOnly(join(root, folder)));
    if (!mayLeaveUnstaged && (stage.size > 0 || checkOut)) closed.push(pathWithin(root, gitDir) ?? gitDir);
    if (closed.length > 0) throw readOnlyFailure(closed);
    await applyEdits(root, write);
    return result;
  });
}

/** Undoes a killed run, and returns the project with a fresh reader. The caller holds the lock. */
async function undoKilled(project: Project, note: UndoNote): Promise<Project> {
  const { repository } = project;
  await undoKilledEdits(repository.root, note, (paths) => isAnyStaged(repository, paths));
  return { ...project, reader: new RepoReader(repository) };
}

/** Undoes a killed run early, for an operation that reads the project before calling `runOperation` with `request`. */
export async function undoKilledRun(project: Project, request: unknown): Promise<Project> {
  const note = { stateDir: project.repository.stateDir, request };
  return wasKilled(note) && !isReadOnly(note.stateDir)
    ? withLock(note.stateDir, () => undoKilled(project, note))
    : project;
}

/**
 * Runs an operation that changes files: takes the lock, plans, refuses new secrets, writes and stages. If staging
 * fails, the files are restored. If the process is killed, they are restored when the same request is next made.
 */
export async function runOperation<Input, Result>(
  project: Project,
  operation: (project: Project, input: Input) => Promise<Planned<Result>>,
  input: Input,
  { dryRun = false, mayLeaveUnstaged = false, request = [operation.name, input] as unknown } = {},
): Promise<Result> {
  const plan = async (own: Project): Promise<Planned<Result>> => {
    const planned = await operation(own, input);
    refuseSecrets(own, planned.write);
    return planned;
  };
  // A dry run takes no lock, so it works in a read-only checkout.
  if (dryRun) return (await plan(project)).result;
  const { repository } = project;
  if (isReadOnly(repository.gitDir)) return runUnstaged(project, plan, mayLeaveUnstaged);
  const note = { stateDir: repository.stateDir, request };
  return withLock(note.stateDir, async () => {
    const whole = wasKilled(note) ? await undoKilled(project, note) : project;
    const { write, stage, checkOut, result } = await plan(whole);
    if (write.size + stage.size === 0 && !checkOut) return result;
    const next = async (): Promise<void> => {
      if (checkOut) await checkOutFiles(repository, checkOut.blobs, checkOut.gone);
      await stageFiles(repository, stage, (path) => write.get(path) === stage.get(path));
    };
    const replacedByNext = checkOut && [...checkOut.blobs.keys(), ...checkOut.gone];
    await withInterruption(
      () => applyEdits(repository.root, write, { note, next, replacedByNext }),
      'after its changes were made. "git status" shows them',
    );
    await noteMergeDrafts(whole, [...stage.keys()]);
    return result;
  });
}

/** Throws if a coding agent is running this. That only prevents accidents; the real boundary is code owners' review. */
export function requirePerson({ agents }: Pick<Project, "agents">, action: string, otherWay = ""): void {
  const sign = agents.findSign();
  if (sign)
    throw new Failure(
      EXIT.findings,
      `human-only: ${action} is a person's decision, and ${sign} says that a coding agent is running this. Ask a person to run it${otherWay}.`,
    );
}

/** Whether the caller may change rules, roles, packs or the config: a person, or an agent under `agents.mayDecide`. */
export function mayDecide({ agents, policy }: Project): boolean {
  return policy.agents.mayDecide || !agents.findSign();
}

export function requireDecider(project: Project, action: string, otherWay?: string): void {
  if (!mayDecide(project)) requirePerson(project, action, otherWay);
}
