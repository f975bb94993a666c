import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../repository.ts";

export interface Branch {
  ref: string;
  /** Without `refs/heads/` or `refs/remotes/<remote>/`. */
  name: string;
  remote: string | undefined;
  commit: string;
}

export interface Branches {
  /** This project's branches: the local ones, and those on `origin`, `upstream` or a remote that a local one tracks. */
  all: Branch[];
  /** Branches on any other remote, such as a contributor's fork. Their commits never count as landed. */
  foreign: Branch[];
  /** The branch that HEAD names, which may have no commit yet. */
  current: string | undefined;
  /** The branches that may be the default one, likeliest first. */
  defaults: Branch[];
  /**
   * Every branch as hooks/launch.sh lists it too: "REF:SYMREF:UPSTREAM:COMMIT", with a star before the current one.
   * UPSTREAM decides whether a remote belongs to the project.
   */
  listing: string[];
}

export const USUAL_DEFAULTS = ["main", "master", "trunk", "develop"];

export function branchOfRef(ref: string): string | undefined {
  return ref.startsWith("refs/heads/") ? ref.slice("refs/heads/".length) : undefined;
}

export async function currentBranch(repository: Repository): Promise<string | undefined> {
  const head = readFileSync(join(repository.gitDir, "HEAD"), "utf8").trim();
  // With the reftable format, .git/HEAD holds only a placeholder.
  const ref = head.endsWith("/.invalid") ? (await repository.lines(["symbolic-ref", "-q", "HEAD"]))[0] : head.slice(5);
  return branchOfRef(ref ?? "");
}

function branchFrom(ref: string, commit: string): Branch {
  const [, kind, ...rest] = ref.split("/");
  const remote = kind === "remotes" ? rest.shift() : undefined;
  return { ref, name: rest.join("/"), remote, commit };
}

/** All branch refs, before they are split into the project's and foreign ones. */
interface BranchRefs {
  branches: Branch[];
  /** The branch that each remote's HEAD names. */
  remoteHeads: Branch[];
  /** The remote that each local branch tracks, by the branch's name. */
  tracked: Map<string, string | undefined>;
  listing: string[];
}

async function listBranchRefs(repository: Repository): Promise<BranchRefs> {
  const format = "--format=%(if)%(HEAD)%(then)*%(end)%(refname):%(symref):%(upstream):%(objectname)";
  const listing = await repository.lines(["for-each-ref", format, "refs/heads", "refs/remotes"]);
  const refs: BranchRefs = { branches: [], remoteHeads: [], tracked: new Map(), listing };
  for (const line of listing) {
    const [ref = "", pointsAt, upstream, commit = ""] = line.slice(line.indexOf("refs/")).split(":");
    const branch = branchFrom(pointsAt || ref, commit);
    if (!pointsAt) refs.branches.push(branch);
    else if (ref.endsWith("/HEAD")) refs.remoteHeads.push(branch);
    if (upstream && !pointsAt) refs.tracked.set(branch.name, branchFrom(upstream, "").remote);
  }
  return refs;
}

function isLocalOrUsual({ remote }: Branch): boolean {
  return remote === undefined || remote === "origin" || remote === "upstream";
}

/** The remote that the default branch tracks, as after `git clone --origin company`. */
function findHomeRemote({ branches, remoteHeads, tracked }: BranchRefs): string | undefined {
  const known = new Set(branches.filter(isLocalOrUsual).map(({ name }) => name));
  const namesOf = (heads: readonly Branch[]): string[] => heads.map(({ name }) => name);
  const names = [...namesOf(remoteHeads.filter(isLocalOrUsual)), ...USUAL_DEFAULTS, ...namesOf(remoteHeads)];
  const name = names.find((one) => known.has(one));
  if (name !== undefined) return tracked.get(name);
  // No local or `origin`/`upstream` branch looks like the default, so use the remote that the clone was made from.
  return remoteHeads.length === 1 ? remoteHeads[0]?.remote : undefined;
}

/** Lists the branches, and decides which belong to this project. Only those can make a commit count as landed. */
export async function listBranches(repository: Repository): Promise<Branches> {
  const [refs, current] = await Promise.all([listBranchRefs(repository), currentBranch(repository)]);
  const home = findHomeRemote(refs);
  const isOfProject = (branch: Branch): boolean =>
    isLocalOrUsual(branch) || branch.remote === home || branch.remote === refs.tracked.get(branch.name);
  const all = refs.branches.filter(isOfProject);
  const remoteHead = ["origin", home, "upstream"].flatMap((name) =>
    refs.remoteHeads.filter(({ remote }) => remote === name),
  )[0];
  const named = repository.hasWorkingTree ? remoteHead?.name : current;
  const names = new Set([named, ...USUAL_DEFAULTS]);
  const defaults = [...names].flatMap((name) => all.filter((branch) => branch.name === name));
  const foreign = refs.branches.filter((branch) => !isOfProject(branch));
  return { all, foreign, current, defaults, listing: refs.listing };
}

/** All remote-tracking branches, foreign ones included. */
export function remoteBranches({ all, foreign }: Branches): Branch[] {
  return [...all, ...foreign].filter(({ remote }) => remote !== undefined);
}

export function branchesOfRemote(branches: Branches, remote: string): Branch[] {
  return remoteBranches(branches).filter((branch) => branch.remote === remote);
}

/** The given branches that contain `commit`. Git walks the history of each, so pass only those that matter. */
export async function listBranchesContaining(
  repository: Repository,
  branches: readonly Branch[],
  commit: string,
): Promise<Branch[]> {
  const holders = new Set<string>();
  // Batches keep the command line under the system's length limit.
  for (let at = 0; at < branches.length; at += 200) {
    const refs = branches.slice(at, at + 200).map(({ ref }) => ref);
    for (const ref of await repository.lines(["for-each-ref", "--format=%(refname)", "--contains", commit, ...refs]))
      holders.add(ref);
  }
  return branches.filter(({ ref }) => holders.has(ref));
}

/** The `git branch -m` renames in this clone's reflogs, newest first. */
export async function listBranchRenames(repository: Repository): Promise<{ from: string; to: string }[]> {
  const args = ["log", "--walk-reflogs", "--branches", "--grep-reflog=^Branch: renamed", "--format=%gs"];
  const { stdout } = await repository.tryGit([...args, "--no-show-signature"]);
  const renames = stdout.toString().matchAll(/^Branch: renamed refs\/heads\/(\S+) to refs\/heads\/(\S+)$/gm);
  return [...renames].map(([, from = "", to = ""]) => ({ from, to }));
}
