import { once } from "node:events";
import { join } from "node:path";
import { cannotVerify, usageError } from "../base/errors.ts";
import { listFiles, readStat } from "../system/read.ts";
import { withScratchFolder } from "../system/scratch-folder.ts";
import { type GitAddress, PROTOCOLS } from "./address.ts";
import { ObjectReader } from "./objects.ts";
import { gitFailure, runGit, startFailure, startGit, withDiskAdvice } from "./process.ts";
import { isRegularFile } from "./tree-format.ts";
import { type TreeFile, Trees } from "./trees.ts";

interface FetchedFile extends TreeFile {
  /** 0 for a link or a submodule. */
  size: number;
}

/** One commit of another repository. It is never checked out, so no filter, hook or link of it comes to life. */
export interface FetchedCommit {
  id: string;
  /** The files at or under these paths. */
  listFiles: (paths: readonly string[]) => Promise<FetchedFile[]>;
  /** Undefined for a link or a submodule. */
  readText: (file: TreeFile) => Promise<string | undefined>;
}

/** An alias or a hook that runs us sets these, and they would point git at the user's own repository. */
const OTHER_REPOSITORY = Object.fromEntries(
  ["DIR", "WORK_TREE", "COMMON_DIR", "INDEX_FILE", "OBJECT_DIRECTORY", "SHALLOW_FILE", "NAMESPACE"].map((name) => [
    `GIT_${name}`,
    undefined,
  ]),
);

/** The address goes in as a setting, so that git never sees it among its options and no log has the password. */
function fetchEnvironment({ address, withLogin }: GitAddress): NodeJS.ProcessEnv {
  const settings = [
    ["remote.ledgerline-source.url", withLogin ?? address],
    ["core.hooksPath", "/dev/null"],
    ["fetch.unpackLimit", "1"],
    // A credential helper would store the password.
    ...(withLogin ? [["credential.helper", ""]] : []),
  ];
  const { GIT_CONFIG_COUNT, GIT_ALLOW_PROTOCOL } = process.env;
  const first = Number(GIT_CONFIG_COUNT ?? 0);
  return {
    ...OTHER_REPOSITORY,
    ...Object.fromEntries(
      settings.flatMap(([key, value], at) => [
        [`GIT_CONFIG_KEY_${first + at}`, key],
        [`GIT_CONFIG_VALUE_${first + at}`, value],
      ]),
    ),
    GIT_CONFIG_COUNT: String(first + settings.length),
    GIT_ALLOW_PROTOCOL: PROTOCOLS.filter((one) => GIT_ALLOW_PROTOCOL?.split(":").includes(one) ?? true).join(":"),
    // A local source that is a partial clone would otherwise fetch through its own config.
    GIT_NO_LAZY_FETCH: "1",
  };
}

async function runIn(folder: string, args: readonly string[]): Promise<string> {
  const { status, stdout, stderr } = await runGit(folder, args, { env: OTHER_REPOSITORY });
  if (status !== 0) throw gitFailure(args, stderr);
  return stdout.toString();
}

/** Returns what git said if the fetch failed. Stops the download once it passes `mostBytes`. */
async function fetchInto(folder: string, source: GitAddress, mostBytes: number): Promise<string | undefined> {
  const flags = ["--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"];
  const args = ["fetch", ...flags, "--end-of-options", "ledgerline-source", source.ref ?? "HEAD"];
  const child = startGit(folder, args, fetchEnvironment(source));
  let [said, isTooLarge] = ["", false];
  child.stderr.on("data", (chunk: Buffer) => {
    said = (said + chunk.toString()).slice(-8000);
  });
  child.stdin.end();
  const packs = join(folder, ".git/objects/pack");
  const measure = (): void => {
    isTooLarge ||=
      listFiles(packs).reduce((sum, name) => sum + (readStat(join(packs, name))?.size ?? 0), 0) > mostBytes;
    if (isTooLarge && child.kill()) child.stderr.destroy();
  };
  const timer = setInterval(measure, 100);
  const [status] = await once(child, "close")
    .catch((error) => Promise.reject(startFailure(error)))
    .finally(() => clearInterval(timer));
  measure();
  if (isTooLarge)
    throw usageError(
      `${source.address} is too large: one commit of it is over ${mostBytes / 1024 / 1024} MiB to download. Keep the shared rules in a smaller repository.`,
    );
  return status === 0 ? undefined : said;
}

function fetchFailure({ address, ref, withLogin }: GitAddress, said: string): Error {
  if (/couldn't find remote ref|not our ref|unadvertised object/.test(said))
    return usageError(
      ref === undefined
        ? `${address} has no commit on its default branch. Commit there, or name a branch after "#".`
        : `${address} has no branch, tag or commit "${ref}".${/^[\da-f]{7,39}$/.test(ref) ? " A commit needs its full id." : ""}`,
    );
  const login = withLogin && /:\/\/([^@]*)@/.exec(withLogin)?.[1];
  const hidden = (login?.split(":").slice(-1) ?? []).reduce((text, word) => text.replaceAll(word || "\0", "…"), said);
  const shown = withDiskAdvice(hidden, hidden.trim().split("\n").filter(Boolean).slice(0, 4).join("\n"));
  return cannotVerify(
    `git could not fetch ${address}. Check the address, and that you may read it. Git said:\n${shown}`,
  );
}

/** Fetches one commit into a temporary folder, and lets `read` look at it. A folder's address must be absolute. */
export function withFetchedCommit<T>(
  source: GitAddress,
  mostBytes: number,
  read: (commit: FetchedCommit) => Promise<T>,
): Promise<T> {
  return withScratchFolder("ledgerline-fetch", async (scratch) => {
    const attempt = async (hash: string): Promise<[folder: string, said: string | undefined]> => {
      await runIn(scratch, ["init", "--quiet", "--template=", `--object-format=${hash}`, hash]);
      return [join(scratch, hash), await fetchInto(join(scratch, hash), source, mostBytes)];
    };
    let [folder, said] = await attempt(source.ref?.length === 64 ? "sha256" : "sha1");
    if (said?.includes("mismatched algorithms") && folder.endsWith("sha1")) [folder, said] = await attempt("sha256");
    if (said !== undefined) throw fetchFailure(source, said);
    const id = (await runIn(folder, ["rev-parse", "--verify", "FETCH_HEAD^{commit}"])).trim();
    const objects = new ObjectReader(folder, OTHER_REPOSITORY);
    const trees = new Trees(objects);
    const list = async (paths: readonly string[]): Promise<FetchedFile[]> =>
      (await runIn(folder, ["ls-tree", "-r", "-l", "-z", id, "--", ...paths])).split("\0").flatMap((record) => {
        const [, mode = "", objectId = "", size, path] = /^(\d+) \w+ (\w+) +(\S+)\t(.*)$/s.exec(record) ?? [];
        return path ? { path, mode, objectId, size: isRegularFile({ mode }) ? Number(size) : 0 } : [];
      });
    try {
      return await read({ id, listFiles: list, readText: (file) => trees.textOf(file) });
    } finally {
      objects.close();
    }
  });
}
