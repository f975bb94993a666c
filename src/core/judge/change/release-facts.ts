import { coerce, gt } from "semver";
import { unique, unixText } from "../../../lib/base/text.ts";
import { VERSION } from "../../../lib/base/version.ts";
import type { TreeId } from "../../../lib/git/trees.ts";
import {
  LAUNCHER_PATHS,
  type LauncherChange,
  type LauncherState,
  type ReleaseChange,
  type ReleaseFacts,
} from "../../checks/release-modified.ts";
import { APPLIED_PATH, LAUNCHER_PATH, RELEASES_PATH } from "../../model/config/paths.ts";
import { type CommittedRelease, loadCommittedRelease, templateIn } from "../../store/release/committed-release.ts";
import type { RepoReader } from "../../store/repo-reader.ts";
import { type ChangeContext, historyTip } from "../change-context.ts";

interface LandedRelease {
  commit: string;
  release: CommittedRelease;
}

function landedCommits({ scope }: ChangeContext): string[] {
  return unique([scope.target ?? [], scope.range.bases].flat());
}

/** The release as it is in each of the commits that have it. */
async function loadLanded(reader: RepoReader, commits: readonly string[], version: string): Promise<LandedRelease[]> {
  const states = commits.map(async (commit) => {
    const release = await loadCommittedRelease(reader, await reader.treeOf(commit), version);
    return release ? [{ commit, release }] : [];
  });
  return (await Promise.all(states)).flat();
}

/** The undamaged versions of a release that count as genuine: the newest and the oldest that landed. */
async function loadIntactVersions(
  context: ChangeContext,
  version: string,
  now: LandedRelease,
): Promise<LandedRelease[]> {
  const { reader, scope } = context;
  const timeline = await reader.timeline(historyTip(context) ?? now.commit);
  const touches = await timeline.touches([`${RELEASES_PATH}/${version}`], scope.target ?? now.commit);
  const states = await loadLanded(reader, [now.commit, ...touches.map(({ commit }) => commit)], version);
  const whole = states.filter(({ release }) => release.damage.length === 0);
  return [...whole.slice(0, 1), ...whole.slice(-1)];
}

async function readReleaseChange(context: ChangeContext, version: string, touched: string[]): Promise<ReleaseChange[]> {
  const { reader, trees } = context;
  const result = await loadCommittedRelease(reader, trees.result, version);
  if (!result) return [];
  const landed = await loadLanded(reader, landedCommits(context), version);
  const [now] = landed;
  const isOld = (path: string): boolean =>
    !touched.includes(`${RELEASES_PATH}/${version}/${path}`) &&
    landed.some(({ release }) => release.damage.includes(path));
  const hasOtherManifest = now && landed.every(({ release }) => release.manifest !== result.manifest);
  const trueStates = hasOtherManifest ? await loadIntactVersions(context, version, now) : [];
  const isNewer = (): boolean => gt(coerce(version) ?? "0.0.0", coerce(VERSION) ?? "0.0.0");
  return [
    {
      version,
      damage: result.damage.filter((path) => !isOld(path)),
      isReplaced: trueStates.length > 0 && trueStates.every(({ release }) => release.manifest !== result.manifest),
      isUnknownFormat: !now && result.manifest === undefined && isNewer(),
      source: (trueStates[0] ?? now)?.commit,
    },
  ];
}

/** Compares a tree's launcher with the one that its release would write. Undefined if Ledgerline is not installed. */
async function readLauncher(
  reader: RepoReader,
  tree: TreeId,
  path: string,
): Promise<{ version: string; state: LauncherState } | undefined> {
  const { trees } = reader.repository;
  const [file, record] = await Promise.all([trees.file(tree, path), trees.text(tree, APPLIED_PATH)]);
  // A symlink has no text, and counts as an altered launcher.
  const text = file && ((await trees.textOf(file)) ?? "");
  const named = /\/releases\/(\d[\w.+-]*)/.exec(text ?? "")?.[1];
  const applied = /"version"\s*:\s*"(\d[\w.+-]*)"/.exec(record ?? "")?.[1];
  const isStaged = named !== undefined && (await trees.folder(tree, `${RELEASES_PATH}/${named}`)) !== undefined;
  const version = isStaged ? named : (applied ?? named);
  if (version === undefined) return file && { version: VERSION, state: "altered" };
  const release = await loadCommittedRelease(reader, tree, version);
  if (!release) return { version, state: text === undefined && path !== LAUNCHER_PATH ? "true" : "no-release" };
  const isForSh = path === LAUNCHER_PATH;
  const expected = templateIn(release, `launcher.${isForSh ? "sh" : "ps1"}`)?.replaceAll("@version@", version);
  if (text === undefined) return { version, state: isForSh || expected !== undefined ? "deleted" : "true" };
  // An undamaged release without a template that we can fill in has a newer format. "report" shows its launcher as new.
  if (expected === undefined || /@\w+@/.test(expected))
    return { version, state: release.damage.length > 0 ? "unproven" : "true" };
  if (unixText(text) !== expected) return { version, state: "altered" };
  return { version, state: isForSh && text.includes("\r") ? "crlf" : "true" };
}

async function readLauncherChange(
  context: ChangeContext,
  path: string,
  touched: readonly string[],
): Promise<LauncherChange[]> {
  const { reader, trees } = context;
  const launcher = await readLauncher(reader, trees.result, path);
  if (!launcher) return [];
  const { version, state } = launcher;
  const lostRelease = state === "no-release" && touched.some((one) => one.startsWith(`${RELEASES_PATH}/${version}/`));
  if (!touched.includes(path) && !lostRelease) return [];
  const commits = state === "true" ? [] : landedCommits(context);
  if (state === "no-release")
    return [{ path, ...launcher, source: (await loadLanded(reader, commits, version))[0]?.commit }];
  for (const commit of commits) {
    const landed = await readLauncher(reader, await reader.treeOf(commit), path);
    if (landed?.version === version && landed.state === "true") return [{ path, ...launcher, source: commit }];
  }
  return [{ path, ...launcher, source: undefined }];
}

/** Reads the state of the changed releases and launchers. `touched` are their changed paths. */
export async function readReleaseFacts(context: ChangeContext, touched: string[]): Promise<ReleaseFacts> {
  const versions = unique(touched.flatMap((path) => /^[^/]+\/releases\/(\d[\w.+-]*)\//.exec(path)?.[1] ?? []));
  const [releases, launchers] = await Promise.all([
    Promise.all(versions.map((version) => readReleaseChange(context, version, touched))),
    Promise.all(LAUNCHER_PATHS.map((path) => readLauncherChange(context, path, touched))),
  ]);
  return { releases: releases.flat(), launchers: launchers.flat() };
}

/** Whether a past fault at `path`, a launcher or a file of that release, is fixed in this tree. */
export async function isReleaseIntact(
  reader: RepoReader,
  tree: TreeId,
  path: string,
  version: string,
): Promise<boolean> {
  const isLauncher = LAUNCHER_PATHS.includes(path);
  const release = isLauncher ? undefined : await loadCommittedRelease(reader, tree, version);
  if (release) return release.damage.length === 0;
  const launcher = await readLauncher(reader, tree, isLauncher ? path : LAUNCHER_PATH);
  return launcher === undefined || launcher.state === "true";
}
