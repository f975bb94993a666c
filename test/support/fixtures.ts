import { execFileSync, spawnSync } from "node:child_process";
import { linkSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test as base, expect, inject } from "vitest";
import { CACHE, Repo } from "./repo.ts";

expect.extend({
  /** It exited 1, with exactly these errors. */
  toFailWith(run, ...codes) {
    const pass = run.status === 1 && [...run.errors].sort().join() === codes.sort().join();
    return {
      pass,
      message: () => `expected a refusal with ${codes.join(", ")}, and got exit ${run.status}:\n${run.output}`,
    };
  },
  /** It exited 0, with exactly these warnings. */
  toPass(run, ...warnings) {
    const pass = run.status === 0 && run.errors.length === 0 && run.warnings.join() === warnings.join();
    return {
      pass,
      message: () => `expected a pass with the warnings [${warnings}], and got exit ${run.status}:\n${run.output}`,
    };
  },
  /** It stopped with this code and these words, and no stack trace. */
  toExit(run, status, words = "") {
    const said = typeof words === "string" ? run.output.includes(words) : words.test(run.output);
    const pass = run.status === status && said && !/^\s+at .*:\d+/m.test(run.output);
    return {
      pass,
      message: () => `expected exit ${status} with "${words}", and got exit ${run.status}:\n${run.output}`,
    };
  },
});

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
  folder: async ({}, use) => {
    const folder = mkdtempSync(join(inject("scratch"), "t-"));
    await use(folder);
    rmSync(folder, { recursive: true, force: true });
  },
  /** A governed repository, on main. */
  repo: async ({ folder }, use) => {
    execFileSync("cp", ["-a", join(inject("scratch"), "template"), join(folder, "project")]);
    // The compiled code is over 30 MB, so all tests share its files. Ledgerline replaces a cache, and never writes into one.
    const code = join(inject("scratch"), "code");
    for (const name of readdirSync(code)) linkSync(join(code, name), join(folder, "project", CACHE, name));
    await use(new Repo(join(folder, "project")));
  },
  /** A repository with one commit, and no Ledgerline. */
  fresh: async ({ folder }, use) => {
    const repo = Repo.create(join(folder, "my project"));
    repo.commit("Start", { "README.md": "# A project\n" });
    await use(repo);
  },
  /** A bare repository that `repo` has pushed main to. */
  origin: async ({ repo, folder }, use) => {
    const origin = Repo.create(join(folder, "origin.git"), "--bare");
    repo.git("remote", "add", "origin", origin.dir);
    repo.unhooked.git("push", "-qu", "origin", "main");
    await use(origin);
  },
  /** A second clone of `origin`, with no hooks. */
  colleague: async ({ origin, folder }, use) => {
    origin.git("clone", "-q", origin.dir, join(folder, "colleague"));
    await use(new Repo(join(folder, "colleague")));
  },
});

/** A test that needs a program from outside npm is skipped where it is missing, but never in CI, which installs them. */
export function lacks(program) {
  return !process.env.CI && spawnSync("sh", ["-c", `command -v ${program}`]).status !== 0;
}

/** CI goes through all of what a quick run only samples. */
export const THOROUGH = Boolean(process.env.CI);

/** Both of CI's passes: the thorough one, and the one on the newest git. `npm test` leaves these out only for their time. */
export const IN_CI = THOROUGH || Boolean(process.env.PARTIAL_SPARSE);

/** A table's cases for this run: all in CI, and otherwise the first `count`. */
export function firstUnlessInCi(count, cases) {
  return IN_CI ? cases : cases.slice(0, count);
}

export { expect };
