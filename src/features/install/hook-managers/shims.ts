import { join } from "node:path";
import { FIND_LAUNCHER } from "../../../core/store/release/own-release.ts";
import { usageError } from "../../../lib/base/errors.ts";
import { readStat, readText } from "../../../lib/system/read.ts";
import { type FileContent, type InstallStep, planContent, planFile, readContent } from "../plan/steps.ts";
import { lfsUploadLines, lfsUploadsIn } from "./lfs.ts";

const MARK = "# Ledgerline's hook.";

const END = "# Lines above this one are rewritten by each upgrade. Lines below it are yours, and are kept.\n";

/** Hooks that get input on stdin. Each script in the chain needs its own full copy. */
export const HOOKS_WITH_STDIN: readonly string[] = ["pre-push", "pre-receive", "post-rewrite"];

/**
 * Where existing hooks are moved to: a sibling of the hooks folder. There a hook keeps its name and its depth, so
 * relative links, `basename "$0"` and `dirname "$0"/..` still work.
 */
export function keptFolder(folder: string): string {
  return `${folder}.before-ledgerline`;
}

export function isShellScript(text: string): boolean {
  return !text.includes("\0") && (!text.startsWith("#!") || /^#!.*\b(?:ba|da|z|k|a)?sh\b/.test(text));
}

export function readHook(place: string): string | undefined {
  return readStat(place)?.isDirectory() ? undefined : readText(place);
}

/** Windows has no such bit, and git runs any hook that exists there. */
export function hasRunBit(place: string): boolean {
  const stat = readStat(place);
  return stat !== undefined && (process.platform === "win32" || (stat.mode & 0o100) !== 0);
}

export function isShim(place: string): boolean {
  return readHook(place)?.includes(MARK) ?? false;
}

/** `other` is an sh word for the hook that runs first. */
export function shimText(name: string, other: string): string {
  const feed = HOOKS_WITH_STDIN.includes(name) ? "feed | " : "";
  // A server runs its own copy, never pushed code, even where it has a working tree.
  const find =
    name === "pre-receive" ? "launcher=$(git rev-parse --git-common-dir)/ledgerline/bin/ledgerline" : FIND_LAUNCHER;
  return [
    // On Windows, pre-commit looks for the program of a kept hook itself, and finds no /bin/sh.
    "#!/usr/bin/env sh",
    `${MARK} It runs the hook that was here before it, if any. "ledgerline uninstall" undoes this.`,
    ...(feed ? ["input=$(cat)", `feed() { [ -z "$input" ] || printf '%s\\n' "$input"; }`] : []),
    `other=${other}`,
    `if [ -x "$other" ] && [ -z "\${LEDGERLINE_PROBE-}" ]; then ${feed}"$other" "$@" || exit; fi`,
    find,
    `${feed}sh "$launcher" hook ${name} "$@" || exit`,
    ...(name === "pre-push" ? lfsUploadLines("feed", `{ [ -x "$other" ] && ${lfsUploadsIn('"$other"')}; }`) : []),
    ...(feed ? ['[ -z "$input" ] || exec <<LEDGERLINE', "$input", "LEDGERLINE"] : []),
    END,
  ].join("\n");
}

/** What a person or a tool has added to the end of our hook. */
export function readAppendedLines(place: string): string {
  return readHook(place)?.split(END)[1] ?? "";
}

/** The shim that runs the kept hook first. On Windows, pre-commit puts a backslash before the hook's name. */
function keepingShim(name: string): string {
  return shimText(name, `\${0%[/\\\\]*}.before-ledgerline/${name}`);
}

export function shimContent(name: string, appended = ""): FileContent {
  return { base64: Buffer.from(keepingShim(name) + appended).toString("base64"), mode: 0o755 };
}

/** Installs our shim as `slot`, which is the hook's name unless a manager's script has that. */
export function planShim(folder: string, name: string, slot = name): InstallStep[] {
  const [place, kept] = [join(folder, slot), join(keptFolder(folder), name)];
  const found = isShim(place) ? undefined : readContent(place);
  if (!found) return planFile(place, keepingShim(name) + readAppendedLines(place), { executable: true });
  // If another tool overwrote our shim, the hook that we kept earlier gets a numbered name, so it isn't lost.
  const older = readContent(kept);
  const spare = [1, 2, 3, 4, 5].map((number) => `${kept}.${number}`).find((path) => !readStat(path));
  if (older && !spare)
    throw usageError(`${keptFolder(folder)} holds too many old copies of ${name}. Remove those that you don't need.`);
  const keeping = planContent(kept, found);
  return [
    ...(older && spare && keeping.length > 0 ? planContent(spare, older) : []),
    ...keeping,
    ...planContent(place, shimContent(name)),
  ];
}

export function keepsHook(folder: string, steps: readonly InstallStep[]): boolean {
  return steps.some((step) => step.kind === "file" && step.after && step.place.startsWith(keptFolder(folder)));
}

/** Removes our shim, under whichever of `names` it has now, and restores the original hook. */
export function planShimRemoval(folder: string, name: string, names: readonly string[]): InstallStep[] {
  const kept = join(keptFolder(folder), name);
  const [slot, ...others] = names.map((one) => join(folder, one)).filter(isShim);
  if (slot === undefined) return [];
  const appended = readAppendedLines(slot);
  const original = readHook(kept) ?? "#!/bin/sh\n";
  const canJoin = isShellScript(original) && !readStat(kept)?.isSymbolicLink();
  if (appended.trim() !== "" && !canJoin)
    throw usageError(
      `${slot} ends in lines of yours, which can't be added to the hook that comes back. Move them out first.`,
    );
  return [
    ...(appended.trim() === ""
      ? planContent(slot, readContent(kept))
      : planFile(slot, `${original.trimEnd()}\n${appended}`)),
    ...planContent(kept, undefined),
    ...others.flatMap((place) => planContent(place, undefined)),
  ];
}
