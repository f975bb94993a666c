import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../repository.ts";

/** Whether the next commit is a plain one, or concludes a merge or a squash merge. */
export type MergeState =
  { kind: "plain" } | { kind: "merge"; heads: string[] } | { kind: "squash"; squashed: string[] };

export function readGitFile({ gitDir }: Repository, name: string): string | undefined {
  const path = join(gitDir, name);
  return existsSync(path) ? readFileSync(path, "utf8") : undefined;
}

export function mergeState(repository: Repository): MergeState {
  const heads = readGitFile(repository, "MERGE_HEAD");
  if (heads !== undefined) return { kind: "merge", heads: heads.split("\n").filter(Boolean) };
  const squash = readGitFile(repository, "SQUASH_MSG");
  if (squash === undefined) return { kind: "plain" };
  return { kind: "squash", squashed: [...squash.matchAll(/^commit ([\da-f]{40,64})\b/gm)].map(([, id = ""]) => id) };
}

export interface CommentSettings {
  prefix: string;
  /** Whether git will take the comments out of this message. */
  areStripped: boolean;
}

export async function commentSettings(repository: Repository, message: string): Promise<CommentSettings> {
  const settings = await repository.lines([
    "config",
    "--get-regexp",
    "^(core\\.comment(char|string)|commit\\.cleanup)$",
  ]);
  const last = (key: string): string | undefined =>
    settings.findLast((line) => line.startsWith(key))?.replace(/^\S+ /, "");
  const configured = last("core.comment") ?? "#";
  // With "auto", git picks a character that the author's text doesn't use, and its own comments come last.
  const prefix = configured === "auto" ? (/^([#;@!$%^&|:]).*\s*$(?![\s\S])/m.exec(message)?.[1] ?? "#") : configured;
  const cleanup = last("commit.cleanup") ?? "default";
  // Git tells hooks that no editor will open by setting GIT_EDITOR to ":".
  return { prefix, areStripped: cleanup === "strip" || (cleanup === "default" && process.env.GIT_EDITOR !== ":") };
}

/** Whether MERGE_MSG lists conflicts. Git lists them even if rerere has resolved them all. */
export function mergeHadConflicts(repository: Repository): boolean {
  return /^\S+ Conflicts:\r?\n\S+\t\S/m.test(readGitFile(repository, "MERGE_MSG") ?? "");
}

export async function hasUnmergedFiles(repository: Repository): Promise<boolean> {
  return (await repository.git(["ls-files", "--unmerged"])) !== "";
}
