import { mkdirSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Trial } from "../support/cut-short.ts";
import { test as base, expect } from "../support/fixtures.ts";
import { Repo } from "../support/repo.ts";
import { WRITERS } from "../support/writers.ts";
import { asRoot } from "./support/programs.ts";

const test = base.extend({
  disk: async ({ folder }, use) => {
    const [host, disk] = [new Repo(folder, join(folder, "home")), join(folder, "disk")];
    mkdirSync(disk);
    asRoot(host, "mount", "-t", "tmpfs", "-o", `size=64m,uid=${process.getuid()}`, "tmpfs", disk);
    try {
      await use(disk);
    } finally {
      asRoot(host, "umount", disk);
    }
  },
});

/** Runs the writer with only so many blocks left, and then frees the rest. */
function runWithRoom(trial, blocks) {
  trial.reset();
  const filler = join(trial.world, "filler");
  const { bavail, bsize } = statfsSync(trial.world);
  writeFileSync(filler, Buffer.alloc((bavail - blocks) * bsize));
  const run = trial.run();
  rmSync(filler);
  return run;
}

test.for(["add", "merge", "settle", "promote --fix", "rule prove", "import (a file)", "dispatch --worktree"])(
  "%s survives a disk that is really full",
  (name, { repo, folder, disk }) => {
    const trial = new Trial(repo, WRITERS[name], folder, disk);
    const runs = [0, 1, 2, 4, 8, 16, 32].map((blocks) => {
      const run = runWithRoom(trial, blocks);
      trial.expectRecovery(run, `${blocks} blocks free`);
      return run;
    });
    expect(trial.endedAsUsual(runs[0]), "it needed no space at all").toBe(false);
  },
);
