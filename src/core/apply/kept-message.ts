import { join } from "node:path";
import { oneLine } from "../../lib/base/text.ts";
import { fieldsOf, withLines, withoutComments, withoutFields } from "../../lib/formats/commit-message.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { readGitFile } from "../../lib/git/worktree/merge-state.ts";
import { readText } from "../../lib/system/read.ts";
import { remove, writeFile } from "../../lib/system/write.ts";
import type { StagedScope } from "../gates/staged.ts";
import type { RawMessage } from "./commit-retry.ts";

/** Git throws away the message of a merge that a hook refuses, so we keep it for the next attempt. */
interface KeptMessage {
  /** Identifies the merge, by its parents and git's default message. */
  merge: string;
  message?: string;
  /** The original message file in base64, to preserve bytes that are not UTF-8. */
  source?: string;
}

function keptFile({ stateDir }: Repository): string {
  return join(stateDir, "merge-message");
}

function readKept(repository: Repository): KeptMessage | undefined {
  try {
    return JSON.parse(readText(keptFile(repository)) ?? "");
  } catch {
    return undefined;
  }
}

function readGitsMessage(repository: Repository): string {
  return (readGitFile(repository, "SQUASH_MSG") ?? "") + (readGitFile(repository, "MERGE_MSG") ?? "");
}

export function forgetMessage(repository: Repository): void {
  remove(keptFile(repository));
}

function mergeKey({ result }: StagedScope, own: string): string {
  return `${result.parents.join(" ")} ${oneLine(own)}`;
}

/** Saves a refused merge's message. If prepare-commit-msg saved no key, git's message is unedited and yields it. */
export function keepMessage(repository: Repository, scope: StagedScope, { text, bytes }: RawMessage): void {
  const merge = readKept(repository)?.merge ?? mergeKey(scope, readGitsMessage(repository));
  writeFile(keptFile(repository), JSON.stringify({ merge, message: text, source: bytes.toString("base64") }));
}

/** The lines that `--trailer` has just added to git's own message. */
function addedLines(current: string, own: string): string[] {
  const known = new Set(
    own
      .split(/\r?\n/)
      .slice(1)
      .map((line) => line.trimEnd()),
  );
  return current
    .split(/\r?\n/)
    .slice(1)
    .filter((line) => /^[\w-]+:/.test(line) && !known.has(line.trim()));
}

/**
 * The message to start a merge commit with: the one that was refused last time, if git is offering its default again. A
 * `Ledger:` line that was just added replaces the refused one.
 */
export function resumeMessage(
  repository: Repository,
  scope: StagedScope,
  offered: RawMessage,
  isGitsOwn: boolean,
  prefix: string,
): RawMessage {
  const current = offered.text;
  const own = withoutComments(readGitsMessage(repository), prefix);
  const merge = mergeKey(scope, own);
  const kept = readKept(repository);
  const refused = kept?.merge === merge ? kept.message : undefined;
  writeFile(keptFile(repository), JSON.stringify({ merge, message: refused, source: refused && kept?.source }));
  if (refused === undefined || !isGitsOwn) return offered;
  const added = addedLines(withoutComments(current, prefix), own);
  const replacesLine = fieldsOf(added.join("\n"), { hasSubject: false }).some(({ key }) => key === "ledger");
  const start = replacesLine ? withoutFields(refused, "ledger") : refused;
  const message = withLines(
    start,
    added.filter((line) => !start.split("\n").includes(line, 1)),
    prefix,
  );
  // Git's own comments, and the diff of `commit -v`, stay below for the editor.
  const lines = current.split("\n");
  const comments = lines.findIndex((line, at) => at > 0 && line.startsWith(prefix));
  const cut = lines.findIndex((line) => line.startsWith(prefix) && line.includes(" >8 "));
  const below = lines.filter(
    (line, at) => comments >= 0 && at >= comments && (line.startsWith(prefix) || (cut >= 0 && at > cut)),
  );
  return {
    text: process.env.GIT_EDITOR === ":" ? message : `${message}\n${below.join("\n")}\n`,
    bytes: Buffer.concat([Buffer.from(kept?.source ?? "", "base64"), Buffer.from("\n"), offered.bytes]),
  };
}
