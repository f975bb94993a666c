import { homedir } from "node:os";
import { basename, dirname, join, relative, sep } from "node:path";
import { HOOK_NAMES } from "../../../core/store/release/own-release.ts";
import { unique } from "../../../lib/base/text.ts";
import { shellWord } from "../../../lib/formats/shell-word.ts";
import { findSharedHooksFolder, readSetting } from "../../../lib/git/git-config.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { listFiles, pathWithin, readStat, readText, realPath } from "../../../lib/system/read.ts";
import { type InstallStep, planFile, planSetting } from "../plan/steps.ts";
import { isInInstalledPackage } from "./installed-package.ts";
import {
  isLinkedWorktree,
  planMainInclude,
  planWorktreeInclude,
  planWorktreeIncludesRemoval,
  SET_UP_NEW_WORKTREE,
} from "./linked-worktrees.ts";
import { readAppendedLines, shimText } from "./shims.ts";

/*
 * A hooks folder outside the repository serves other repositories too, so we never write to it. Instead, this
 * repository's core.hooksPath points at a folder of ours, whose hooks call the shared ones. The path is relative: where
 * a container mounts the checkout elsewhere, an absolute one would make git silently run no hooks.
 */

const PREVIOUS_KEY = "ledgerline.previousHooksPath";
/** The setting that records the shared folder. Its value starts with "~/" if that is under the home folder. */
const SHARED_KEY = "ledgerline.sharedHooksPath";

/**
 * Git's other client hooks, forwarded so that one added to the shared folder later also runs. Left out are
 * reference-transaction and post-index-change, which would start sh several times in each git command.
 */
const ALWAYS_FORWARDED = [
  "applypatch-msg",
  "pre-applypatch",
  "post-applypatch",
  "pre-rebase",
  "post-checkout",
  "pre-auto-gc",
  "sendemail-validate",
  "p4-changelist",
  "p4-prepare-changelist",
  "p4-post-changelist",
  "p4-pre-submit",
];

function forwardersFolder({ sharedDir }: Repository): string {
  return join(sharedDir, "hooks");
}

/** Matches by suffix, so that a path recorded before the repository was moved still counts. */
export function isForwardersFolder(folder: string): boolean {
  return /[\\/]ledgerline[\\/]hooks$/.test(folder);
}

function expandHome(path: string): string {
  return path.startsWith("~/") ? join(homedir(), path.slice(2)) : path;
}

/** Undefined where there is no shared folder any more, so that git would use the repository's own. */
async function chooseSharedFolder(repository: Repository, current: string): Promise<string | undefined> {
  const found = isForwardersFolder(current) ? await findSharedHooksFolder(repository, PREVIOUS_KEY) : current;
  const recorded = await readSetting(repository, SHARED_KEY, "local");
  // A container lacks the host's folder, so keep the recorded one for the host's sake.
  if (recorded && !readStat(expandHome(recorded)) && !(found && readStat(found))) return recorded;
  if (found === undefined) return undefined;
  const inHome = pathWithin(realPath(homedir()), realPath(found));
  return inHome ? `~/${inHome}` : realPath(found);
}

function shellWordFor(shared: string | undefined, name: string): string {
  if (shared === undefined) return `"\${0%/*}/../../hooks/${name}"`;
  return shared.startsWith("~/")
    ? `"\${HOME-}"/${shellWord(`${shared.slice(2)}/${name}`)}`
    : shellWord(join(shared, name));
}

/** Our folder, relative to the main worktree. Undefined in a linked worktree that can't locate the main one. */
function pathFromMainWorktree(repository: Repository): string | undefined {
  const { root, commonDir } = repository;
  if (isLinkedWorktree(repository) && basename(commonDir) !== ".git") return undefined;
  const top = isLinkedWorktree(repository) ? dirname(commonDir) : root;
  return relative(top, forwardersFolder(repository)).replaceAll(sep, "/");
}

/** `isEmptied` says that a manager empties the folder that the local core.hooksPath names. */
export async function planForwarders(
  repository: Repository,
  current: string,
  isEmptied: boolean,
): Promise<InstallStep[]> {
  const folder = forwardersFolder(repository);
  const local = await readSetting(repository, "core.hooksPath", "local");
  const isOurs = isForwardersFolder(local ?? "");
  const saved = await readSetting(repository, PREVIOUS_KEY, "local");
  // Another tool has changed core.hooksPath, and only our leftover include still points here.
  if (isForwardersFolder(current) && !isOurs && local !== saved) return planWorktreeIncludesRemoval(repository);
  const previous = isOurs ? saved : local;
  // Through an include, our setting is hidden from such a manager, and outlasts a package that sets its own at each install.
  const hidesSetting = isEmptied || isInInstalledPackage(previous);
  const shared = await chooseSharedFolder(repository, current);
  const outer = shared === undefined ? join(repository.commonDir, "hooks") : expandHome(shared);
  const ours: readonly string[] = HOOK_NAMES;
  const theirs = listFiles(outer, () => false).filter((name) => /^[a-z\d-]+$/.test(name));
  const files = unique([...ours, ...ALWAYS_FORWARDED, ...theirs]).flatMap((name) => {
    const [place, word] = [join(folder, name), shellWordFor(shared, name)];
    const setUp = name === "post-checkout" ? SET_UP_NEW_WORKTREE : "";
    const passOn = `#!/bin/sh\n${setUp}[ ! -x ${word} ] || exec ${word} "$@"\n`;
    const text = ours.includes(name) ? shimText(name, word) + readAppendedLines(place) : passOn;
    return planFile(place, text, { executable: true });
  });
  const setting = pathFromMainWorktree(repository) ?? (isOurs ? local : folder);
  return [
    ...files,
    ...(await planSetting(repository, PREVIOUS_KEY, previous)),
    ...(await planSetting(repository, SHARED_KEY, shared)),
    ...(await planSetting(repository, "core.hooksPath", hidesSetting ? previous : setting)),
    ...(await planMainInclude(repository, hidesSetting ? setting : undefined)),
    ...(await planWorktreeInclude(repository, folder)),
  ];
}

export async function planForwardersRemoval(repository: Repository): Promise<InstallStep[]> {
  const folder = forwardersFolder(repository);
  const previous = await readSetting(repository, PREVIOUS_KEY, "local");
  const current = await readSetting(repository, "core.hooksPath", "local");
  const restored = isForwardersFolder(current ?? "") ? await planSetting(repository, "core.hooksPath", previous) : [];
  const files = listFiles(folder).filter((name) =>
    /^#!\/(?:bin\/|usr\/bin\/env )sh\n/.test(readText(join(folder, name)) ?? ""),
  );
  return [
    ...restored,
    ...(await planWorktreeIncludesRemoval(repository)),
    ...(await planSetting(repository, SHARED_KEY, undefined)),
    ...(await planSetting(repository, PREVIOUS_KEY, undefined)),
    ...files.flatMap((name) => planFile(join(folder, name), undefined)),
  ];
}
