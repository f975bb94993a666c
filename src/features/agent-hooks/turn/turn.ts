import { join } from "node:path";
import type { Finding } from "../../../core/checks/finding.ts";
import { judgeUncommitted } from "../../../core/gates/agent-work.ts";
import { squeezed } from "../../../core/guards/fix-hunks.ts";
import { hooksKeptBy } from "../../../core/model/hook-files.ts";
import { fingerprint } from "../../../lib/base/text.ts";
import { findCommit } from "../../../lib/git/history/commits.ts";
import { listStashes } from "../../../lib/git/history/reflog.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { readWorkingText } from "../../../lib/system/file-version.ts";
import { readBytes, readStat, readText } from "../../../lib/system/read.ts";
import { remove, writeFile } from "../../../lib/system/write.ts";
import { AGENTS } from "../../../tools/clients/registry.ts";
import type { Checkout } from "../agent-checkout.ts";
import { type Moment, readMoment } from "./moment.ts";

/** What is kept from a user's prompt to the agent's finish, to tell the agent's work from what was there before. */
export interface Turn {
  began: number;
  /** Earlier work may be the agent's too: the last turn was cut short, or no hook ran at the prompt. */
  isLate: boolean;
  start: Moment;
  /** The moment after the latest call. */
  last: Moment;
  head: string | undefined;
  stashes: string[];
  /** A hash of each file that was uncommitted at the start, or that another session wrote. */
  contents: [path: string, hash: string][];
  /** The `standingKeyOf` each finding that the uncommitted work had at the start. */
  standing: string[];
  localHooks: [path: string, hooks: string[]][];
  /** The latest refusal of the finish: how many there have been, how it opened, and the work that it was about. */
  refused?: { count: number; opening: string; work: string };
}

export const MOST_HASHED_FILES = 2000;
const MOST_HASHED_BYTES = 1024 * 1024;

/** Undefined for a large file, which is then compared by its stamp alone. */
export function readContentHash({ root }: Repository, path: string): string | undefined {
  const stat = readStat(join(root, path));
  if (!stat?.isFile()) return stat ? undefined : "deleted";
  return stat.size > MOST_HASHED_BYTES ? undefined : fingerprint(readBytes(join(root, path)) ?? "");
}

export function keyOf(finding: Finding): string {
  const violation = finding.code === "rule-violated" && [finding.rule.path, finding.quoted, finding.exceptionFault];
  return fingerprint(JSON.stringify([finding.code, finding.path, finding.id, violation]));
}

export function isAboutLine(finding: Finding): boolean {
  return finding.code === "rule-violated" && finding.line !== undefined;
}

/** A forbidden line stays its author's when its file is moved, or a formatter rewrites it. */
export function standingKeyOf(finding: Finding): string {
  if (finding.code !== "rule-violated" || !isAboutLine(finding)) return keyOf(finding);
  return keyOf({ ...finding, path: "", quoted: squeezed(finding.quoted ?? "") });
}

/** The hooks in force in files that `git status` doesn't show: git's own hooks, and a client's local settings. */
export function readLocalHooks({ root, commonDir }: Repository): Turn["localHooks"] {
  const switches = AGENTS.flatMap(({ hookSwitchPaths = [] }) => hookSwitchPaths.filter((one) => /\.local\./.test(one)));
  // pre-commit and lefthook rename a hook that they find, and ours is still run.
  const scriptOf = (name: string): string =>
    ["", ".legacy", ".old"].map((ending) => readWorkingText(join(commonDir, "hooks", name + ending))).join("\n");
  const texts = [
    ...switches.map((path) => [path, readWorkingText(join(root, path))] as const),
    ...["commit-msg", "pre-push"].map((name) => [`.git/hooks/${name}`, scriptOf(name)] as const),
  ];
  return texts.map(([path, text]) => [path, hooksKeptBy(path, text)]);
}

/** One folder for each session, not each context, since the parent agent answers for a subagent's work. */
function folderOf({ sharedDir }: Repository, contextId: string): string {
  return join(sharedDir, "agents", `turns-${fingerprint(contextId.split(" ")[0] ?? "")}`);
}

/** One file for each worktree that the session works in. */
export function turnFileOf(repository: Repository, contextId: string): string {
  return join(folderOf(repository, contextId), fingerprint(repository.root));
}

export function readTurn(repository: Repository, contextId: string): Turn | undefined {
  try {
    const turn: Turn = JSON.parse(readText(turnFileOf(repository, contextId)) ?? "");
    return turn.last.files && turn;
  } catch {
    return undefined;
  }
}

/** False if git's folder can't be written. */
export function saveTurn(repository: Repository, contextId: string, turn: Turn): boolean {
  try {
    writeFile(turnFileOf(repository, contextId), JSON.stringify(turn));
    return true;
  } catch {
    return false;
  }
}

export function endTurn(repository: Repository, contextId: string): void {
  remove(folderOf(repository, contextId));
}

export async function beginTurn(checkout: Checkout, contextId: string, isLate: boolean): Promise<void> {
  const { repository, reader, policy } = checkout;
  const [start, head, stashes] = await Promise.all([
    readMoment(reader),
    findCommit(repository, "HEAD"),
    listStashes(repository),
  ]);
  const uncommitted = start.files.map(([path]) => path);
  const contents = uncommitted.slice(0, MOST_HASHED_FILES).flatMap((path): Turn["contents"] => {
    const hash = readContentHash(repository, path);
    return hash === undefined ? [] : [[path, hash]];
  });
  // If the judge can't answer, that is said when the agent changes something.
  const found = await judgeUncommitted(reader, policy, { uncommitted, changed: uncommitted }).catch(() => []);
  const standing = found.map(standingKeyOf);
  const before = { head: head?.id, stashes, contents, standing, localHooks: readLocalHooks(repository) };
  saveTurn(repository, contextId, { began: Date.now(), isLate, start, last: start, ...before });
}

/** Begins a turn at a user's prompt. Some clients send our own refusal of the finish back as a prompt. */
export async function beginTurnAtPrompt(checkout: Checkout, contextId: string, prompt: string): Promise<void> {
  const unfinished = readTurn(checkout.repository, contextId);
  if (unfinished?.refused && prompt.includes(unfinished.refused.opening)) return;
  endTurn(checkout.repository, contextId);
  await beginTurn(checkout, contextId, unfinished !== undefined);
}

/** Begins a turn before a shell command, if no hook ran at the prompt or the agent has entered another worktree. */
export async function ensureTurn(checkout: Checkout, contextId: string): Promise<void> {
  if (!readStat(turnFileOf(checkout.repository, contextId))) await beginTurn(checkout, contextId, true);
}
