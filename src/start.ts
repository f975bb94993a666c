import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Script } from "node:vm";
import { readCompiled, writeCompiled } from "./files/compiled.ts";
import { commonFolder, findGitFolder } from "./files/git-folder.ts";

/** A checksum of lib/main, which the build fills in. */
declare const LEDGERLINE_BUILD: string;

/** What people wait for. The other commands leave git's folder as it is. */
const QUICK = /^(?:hook-[a-z-]+|agent|add|check|context|index|list|search|show|why)$/;

function cacheFile([command, name]: string[]): string | undefined {
  const job = command === "hook" ? `hook-${name}` : (command ?? "");
  const gitDir = QUICK.test(job) ? findGitFolder(process.cwd())?.gitDir : undefined;
  const own = gitDir && join(commonFolder(gitDir), "ledgerline");
  // V8 keeps only the functions that ran, and a merge runs other ones than a commit.
  return own && existsSync(own)
    ? join(own, "cache", `code-${job}${existsSync(join(gitDir, "MERGE_HEAD")) ? "-merge" : ""}`)
    : undefined;
}

// Compiling the program costs as much as the rest of a hook, so V8's compiled form is kept for the next run.
const main = join(dirname(__dirname), "lib", "main");
const file = cacheFile(process.argv.slice(2));
const stamp = `${LEDGERLINE_BUILD} ${process.version} ${process.arch}`;
const cachedData = file === undefined ? undefined : readCompiled(file, stamp);
const script = new Script(readFileSync(main, "latin1"), { filename: main, cachedData });
if (file !== undefined && (!cachedData || script.cachedDataRejected))
  process.on("exit", () => writeCompiled(file, stamp, script.createCachedData()));
script.runInThisContext()(require, dirname(main));
