import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "./repo.ts";

/** Unpacks a frozen release, and gives the path of its command. Commit 1b73ef8 builds 0.1.0, and f3cbdf1 builds 0.2.0. */
export function unpackOldRelease(folder, version = "0.1.0") {
  const release = join(folder, `release-${version}`);
  mkdirSync(release, { recursive: true });
  execFileSync("tar", ["-xzf", join(CHECKOUT, `test/samples/release-${version}.tar.gz`), "-C", release]);
  return join(release, "bin/ledgerline");
}
