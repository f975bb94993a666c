import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Script } from "node:vm";
import { readCacheFile, writeCacheFile } from "../../lib/system/cache-file.ts";
import { commonFolder, findGitFolder } from "../../lib/system/git-folder.ts";
import { unpackTar } from "../../lib/system/tar.ts";

/** The build fills these in: the version, the SHA-256 of each archive by its path, and one checksum of them all. */
declare const LEDGERLINE_VERSION: string;
declare const LEDGERLINE_ARCHIVES: Record<string, string>;
declare const LEDGERLINE_BUILD: string;

/** The commands that must start quickly, and so write the cache. Other commands write nothing to the git directory. */
const CACHED_COMMANDS =
  /^(?:hook-[a-z-]+|agent|add|check|context|index|list|report|search|show|stats|suggest|verify|why)$/;

// The PowerShell launcher passes arguments in this variable. Child processes must not inherit it.
process.argv.push(...JSON.parse(process.env.LEDGERLINE_ARGUMENTS || "[]"));
delete process.env.LEDGERLINE_ARGUMENTS;

const release = dirname(__dirname);
const [command = "", hookName, only] = process.argv.slice(2);
const job = command === "hook" ? `hook-${hookName}${only === "ledger" ? "-ledger" : ""}` : command;
const gitDir = findGitFolder(process.cwd())?.gitDir;

/** Finds .git/ledgerline, if an install has made it. On a server, this program itself runs from inside that folder. */
function findSharedFolder(): string | undefined {
  const above = dirname(dirname(release));
  if (basename(above) === "ledgerline" && existsSync(join(dirname(above), "HEAD"))) return above;
  const folder = gitDir && join(commonFolder(gitDir), "ledgerline");
  return folder && existsSync(folder) ? folder : undefined;
}

const shared = findSharedFolder();
const cache = shared && join(shared, "cache");
const writesCache = CACHED_COMMANDS.test(job);

/** Unpacks an archive. If it is damaged, the copy in the git directory is used, so that `doctor` can still run. */
function readArchive(path: string, checksum: string): Map<string, Buffer> {
  // Required here, because loading these modules takes milliseconds and a cached run needs neither.
  const { createHash }: typeof import("node:crypto") = require("node:crypto");
  const { gunzipSync }: typeof import("node:zlib") = require("node:zlib");
  for (const folder of shared ? [release, join(shared, "releases", LEDGERLINE_VERSION)] : [release]) {
    const bytes = existsSync(join(folder, path)) ? readFileSync(join(folder, path)) : undefined;
    if (bytes && createHash("sha256").update(bytes).digest("hex") === checksum) return unpackTar(gunzipSync(bytes));
  }
  console.error(
    `ledgerline: ${join(release, path)} is missing or damaged, so nothing can be checked. Restore it from git, or run "./install.sh DIR" from a checkout of Ledgerline ${LEDGERLINE_VERSION}.`,
  );
  process.exit(3);
}

const opened = new Map<string, Map<string, Buffer>>();

function readFromArchives(path: string): Buffer | undefined {
  for (const [name, checksum] of Object.entries(LEDGERLINE_ARCHIVES)) {
    const files = opened.get(name) ?? readArchive(name, checksum);
    opened.set(name, files);
    if (files.has(path)) return files.get(path);
  }
  return undefined;
}

/** Reads a file from the archives, through a cache in the git directory if that is writable. */
function readPackedFile(path: string): Buffer | undefined {
  const file = cache && join(cache, `unpacked-${path.replaceAll("/", "-")}`);
  const stamp = `${LEDGERLINE_BUILD} ${path}`;
  const cached = file && readCacheFile(file, stamp);
  if (cached) return cached;
  const bytes = readFromArchives(path);
  if (bytes && file && writesCache) writeCacheFile(file, stamp, bytes);
  return bytes;
}

/**
 * Compiles the source of a function. That costs as much as the rest of a hook, so V8's compiled form is kept in
 * `codeFile` for the next run.
 */
function compile(path: string, source: string, codeFile: string | undefined): (...args: unknown[]) => void {
  const stamp = `${LEDGERLINE_BUILD} ${process.version} ${process.arch} ${path}`;
  const cachedData = codeFile ? readCacheFile(codeFile, stamp) : undefined;
  const script = new Script(source, { filename: join(release, path), cachedData });
  if (codeFile && writesCache && (!cachedData || script.cachedDataRejected))
    process.on("exit", () => writeCacheFile(codeFile, stamp, script.createCachedData()));
  return script.runInThisContext();
}

const libraries = new Map<string, { exports: unknown }>();

/** The bundle's `require`: "lib/NAME" is a library from the archives, and any other name is a Node built-in. */
function requireLibrary(name: string): unknown {
  if (!name.startsWith("lib/")) return require(name);
  const loaded = libraries.get(name);
  if (loaded) return loaded.exports;
  const library = { exports: {} };
  libraries.set(name, library);
  const source = `(function (require, module) {${readPackedFile(name)}\n})`;
  compile(name, source, cache && join(cache, `code-${name.replace("/", "-")}`))(requireLibrary, library);
  return library.exports;
}

// V8 keeps only the functions that ran, and a merge runs other ones than a commit.
const isMerging = gitDir && existsSync(join(gitDir, "MERGE_HEAD"));
// A command that writes no cache borrows one. That of `add` covers the argument parser and most of the loaders.
const codeFile =
  cache &&
  (writesCache
    ? join(cache, `code-${job}${isMerging ? "-merge" : ""}`)
    : ["add", "hook-pre-commit"].map((name) => join(cache, `code-${name}`)).find(existsSync));
const main = compile("lib/main", readPackedFile("lib/main")?.toString("latin1") ?? "", codeFile);
main(requireLibrary, join(release, "lib"), readPackedFile);
