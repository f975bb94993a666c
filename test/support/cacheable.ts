import { lstatSync } from "node:fs";
import { expect } from "vitest";
import { savedVersion } from "../../src/lib/system/file-version.ts";

/** A file that was saved a moment ago is never cached. This waits until none in the working tree is that new. */
export async function untilCacheable(repo) {
  const paths = repo.git("ls-files", "-z", "--cached", "--others").split("\0").filter(Boolean);
  const stats = paths
    .map((path) => lstatSync(repo.path(path), { throwIfNoEntry: false }))
    .filter((one) => one?.isFile());
  await expect.poll(() => stats.some((stat) => Number.isNaN(savedVersion(stat, Date.now())))).toBe(false);
}
