import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readStat, realPath } from "./read.ts";
import { remove, writeFailure } from "./write.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

export function makeScratchFolder(name: string): string {
  try {
    return realPath(mkdtempSync(join(tmpdir(), `${name}-`)));
  } catch (error) {
    throw writeFailure(join(tmpdir(), name), error);
  }
}

/** Removes day-old scratch folders left by a crash. Age decides, since a sandbox can't see other processes. */
function sweepScratchFolders(name: string): void {
  try {
    for (const found of readdirSync(tmpdir()).filter((one) => one.slice(0, -6) === `${name}-`)) {
      const stat = readStat(join(tmpdir(), found));
      const isOwn = stat && stat.uid === (process.getuid?.() ?? stat.uid);
      if (isOwn && Date.now() - stat.mtimeMs > DAY_MS) remove(join(tmpdir(), found));
    }
  } catch {
    // A leftover folder does no harm.
  }
}

/** A script that deletes a folder when its stdin closes, which happens however our process ends. */
const REMOVER = `process.stdin.resume().on("close", () =>
  require("fs").rmSync(process.argv[1], { recursive: true, force: true, maxRetries: 20 }));`;

/** Runs `work` with a temporary folder that may hold secrets. A detached process removes it if we are killed. */
export async function withScratchFolder<T>(name: string, work: (folder: string) => Promise<T>): Promise<T> {
  sweepScratchFolders(name);
  const folder = makeScratchFolder(name);
  const remover = spawn(process.execPath, ["-e", REMOVER, folder], {
    cwd: tmpdir(),
    env: { ...process.env, NODE_OPTIONS: undefined },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    windowsHide: true,
  });
  try {
    await once(remover, "spawn");
    return await work(folder);
  } finally {
    remover.kill("SIGKILL");
    remove(folder);
  }
}
