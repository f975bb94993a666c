import { basename, dirname, join } from "node:path";
import type { Repository } from "../../../lib/git/repository.ts";
import { listFiles, readStat, readText } from "../../../lib/system/read.ts";
import { appendToFile } from "../../../lib/system/write.ts";
import { askForAfterCall } from "./last-call.ts";
import { MOST_HASHED_FILES, readContentHash, turnFileOf } from "./turn.ts";

/*
 * Two sessions in one checkout see each other's changes. Beside each open turn lies a log, in order, of the session's
 * calls, the paths that it took for its own, and what the other sessions took for theirs.
 */

type LogLine = [kind: "call"] | [kind: "own", path: string] | [kind: "other", path: string, hash: string];

/** A turn that is cut short is never closed, so one that has been still for this long is passed over. */
const IDLE_MS = 30 * 60 * 1000;

const logOf = (turnFile: string): string => `${turnFile}.log`;

function append(turnFile: string, lines: readonly LogLine[]): void {
  if (lines.length === 0 || !readStat(turnFile)) return;
  try {
    appendToFile(logOf(turnFile), lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  } catch {
    // With no log, each change counts as the session's own.
  }
}

function readLog(turnFile: string): LogLine[] {
  try {
    return (readText(logOf(turnFile))?.split("\n").slice(0, -1) ?? []).map((line) => JSON.parse(line));
  } catch {
    return [];
  }
}

function listOtherTurns(own: string): string[] {
  const folder = dirname(dirname(own));
  const isRecent = (file: string): boolean => Date.now() - (readStat(file)?.mtimeMs ?? 0) < IDLE_MS;
  return listFiles(folder)
    .map((name) => join(folder, name))
    .filter((file) => file !== own && basename(file) === basename(own) && [file, logOf(file)].some(isRecent));
}

export function noteCallStart(repository: Repository, contextId: string): void {
  append(turnFileOf(repository, contextId), [["call"]]);
}

export function noteOwnPaths(repository: Repository, contextId: string, paths: readonly string[]): void {
  append(
    turnFileOf(repository, contextId),
    paths.map((path) => ["own", path]),
  );
}

/** Tells the other sessions in this checkout which files a call has changed. */
export function noteCallEnd(repository: Repository, contextId: string, paths: readonly string[]): void {
  const told = paths.slice(0, MOST_HASHED_FILES);
  noteOwnPaths(repository, contextId, told);
  const others = listOtherTurns(turnFileOf(repository, contextId));
  if (others.length === 0) return;
  // The launcher's note is one for all sessions, and a change that this one has seen may be another's.
  askForAfterCall(repository.root);
  const lines = told.flatMap((path): LogLine[] => {
    const hash = readContentHash(repository, path);
    return hash === undefined ? [] : [["other", path, hash]];
  });
  for (const other of others) append(other, lines);
}

/**
 * The files that another session wrote, each with its hash then. What appeared while a call of this session was running
 * may be either's, and so counts for both.
 */
export function readOthersWork(repository: Repository, contextId: string, isAfterCall: boolean): [string, string][] {
  const log = readLog(turnFileOf(repository, contextId));
  const own = new Set(log.flatMap((line) => (line[0] === "own" ? [line[1]] : [])));
  const end = isAfterCall ? log.findLastIndex(([kind]) => kind === "call") + 1 : log.length;
  return log
    .slice(0, end)
    .flatMap((line): [string, string][] => (line[0] === "other" && !own.has(line[1]) ? [[line[1], line[2]]] : []));
}
