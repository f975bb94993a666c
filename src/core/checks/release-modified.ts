import { someOf } from "../../lib/base/text.ts";
import { LAUNCHER_PATH, RELEASES_PATH } from "../model/config/paths.ts";
import type { Check, Found } from "./check.ts";
import { type FileRepair, type FixContext, short, type Words } from "./wording/wording.ts";

export const LAUNCHER_PATHS: readonly string[] = [LAUNCHER_PATH, `${LAUNCHER_PATH}.ps1`];

export function isReleasePath(path: string): boolean {
  return LAUNCHER_PATHS.includes(path) || path.startsWith(`${RELEASES_PATH}/`);
}

/** A release's folder that the change adds or edits. */
export interface ReleaseChange {
  version: string;
  /** The files that this change makes differ from the manifest, relative to the folder. Older damage is ignored. */
  damage: string[];
  /** A different manifest has already landed under this version. */
  isReplaced: boolean;
  /** The release is newer than this one, and we can't read its manifest. */
  isUnknownFormat: boolean;
  /** A landed commit to restore the folder from. */
  source: string | undefined;
}

/** "true" means unmodified. "unproven" means that the release is too damaged to check the launcher against. */
export type LauncherState = "true" | "altered" | "crlf" | "deleted" | "no-release" | "unproven";

/** A launcher that the change touches, or whose release it deletes. */
export interface LauncherChange {
  path: string;
  /** The release that the launcher should run. */
  version: string;
  state: LauncherState;
  /** A landed commit to restore the launcher from; for "no-release", to restore the release from. */
  source: string | undefined;
}

export interface ReleaseFacts {
  releases: ReleaseChange[];
  launchers: LauncherChange[];
}

type ReleaseFault = {
  code: "release-modified";
  problem: "damaged" | "replaced" | "unknown-format" | Exclude<LauncherState, "true">;
  version: string;
  source: string | undefined;
  files?: string[];
};

function releaseFindings({ version, source, damage, ...release }: ReleaseChange): Found<ReleaseFault>[] {
  const fault = { code: "release-modified", version, source } as const;
  const manifest = `${RELEASES_PATH}/${version}/SHA256SUMS`;
  if (release.isUnknownFormat) return [{ ...fault, severity: "warning", problem: "unknown-format", path: manifest }];
  const path = `${RELEASES_PATH}/${version}/${damage[0]}`;
  if (damage.length > 0) return [{ ...fault, severity: "error", problem: "damaged", path, files: damage }];
  return release.isReplaced ? [{ ...fault, severity: "error", problem: "replaced", path: manifest }] : [];
}

function run({ releases, launchers }: ReleaseFacts): Found<ReleaseFault>[] {
  const ofReleases = releases.flatMap(releaseFindings);
  const ofLaunchers: Found<ReleaseFault>[] = [];
  for (const { path, version, state, source } of launchers) {
    // A fault in a release affects both launchers, so report it only once.
    const isTold = [...ofReleases, ...ofLaunchers].some((finding) => finding.version === version);
    if (state === "true" || (isTold && (state === "no-release" || state === "unproven"))) continue;
    const place = state === "no-release" && source ? `${RELEASES_PATH}/${version}/SHA256SUMS` : path;
    ofLaunchers.push({ code: "release-modified", severity: "error", problem: state, path: place, version, source });
  }
  return [...ofReleases, ...ofLaunchers];
}

/** Restores `path` from `source`, which also removes stray files. If it never landed, runs `commands` instead. */
function repairOf(path: string, source: string | undefined, commands: string[], context: FixContext): FileRepair {
  return {
    commands: source
      ? [`git restore --source=${short(source)} --staged --worktree -- ${context.path(path)}`]
      : [...commands, `git add --force --all -- ${context.path(path)}`],
    paths: [path],
    subject: "restore the release",
  };
}

function words({ problem, version, source, files = [], path = "" }: Found<ReleaseFault>, context: FixContext): Words {
  const folder = `${RELEASES_PATH}/${version}`;
  const restage = `${context.tool} init --stage-only`;
  const adapt = `node ${context.path(`${folder}/bin/ledgerline`)} adapt --apply --to ${version}`;
  const ofRelease = repairOf(folder, source, [restage], context);
  const ofLauncher = repairOf(path, source, [adapt], context);
  switch (problem) {
    case "damaged":
      return {
        message: `The release ${version} doesn't match its checksums: ${someOf(files)}.`,
        advice: `If a formatter or a search and replace did this, first have it leave ${RELEASES_PATH} alone, as with a line in .prettierignore.`,
        repair: ofRelease,
      };
    case "replaced":
      return {
        message: `The release ${version} has landed with other bytes, and a release never changes.`,
        advice: "Give a new build a new version.",
        repair: ofRelease,
      };
    case "unknown-format":
      return {
        message: `The release ${version} is newer than the one that is judging, which can't read its checksums.`,
        advice: "Make sure that it came from a source that you trust.",
      };
    case "no-release":
      return { message: `The launcher runs the release ${version}, which this change lacks.`, repair: ofRelease };
    case "unproven":
      return {
        message: `This launcher can't be checked, since the release ${version} is damaged.`,
        repair: repairOf(folder, undefined, [restage], context),
      };
    case "deleted":
      return {
        message: `This launcher is deleted, though the release ${version} is still applied.`,
        advice: 'To remove Ledgerline, restore it and run "uninstall".',
        repair: ofLauncher,
      };
    case "crlf":
      return { message: "This launcher has CRLF line ends, and sh can't run it.", repair: ofLauncher };
    case "altered":
      return { message: `This is not the launcher that the release ${version} writes.`, repair: ofLauncher };
  }
}

export const releaseModified: Check<ReleaseFault> = {
  watches: { paths: () => [...LAUNCHER_PATHS, RELEASES_PATH] },
  run: ({ release }) => (release ? run(release) : []),
  codes: {
    "release-modified": {
      about: "file",
      words,
      undoneWhen: ({ problem, version, source }) =>
        problem === "replaced" ? { kind: "file-is-as-in", commit: source } : { kind: "release-is-true", version },
    },
  },
};
