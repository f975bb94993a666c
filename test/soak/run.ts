import { fork } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { scratchFolder } from "../support/scratch-folder.ts";
import { cleanEnvironment, playSeed } from "./play.ts";

/** Starting git copies the page tables of the process, so a small heap makes each verdict cheaper. */
const WORKER_FLAGS = ["--max-semi-space-size=2", "--single-threaded"];
const MOST_FAILURES_SHOWN = 10;

function wholeNumber(text) {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

function printCounts(counts) {
  let lastGroup = "";
  for (const [event, count] of [...counts].sort(([one], [other]) => (one < other ? -1 : 1))) {
    const [group, name] = event.split(": ");
    if (group !== lastGroup) console.log(`\n${group}`);
    console.log(`${String(count).padStart(8)}  ${name}`);
    lastGroup = group;
  }
}

async function soak({ count, seed: first, workers, ...options }) {
  const [scratch, started] = [options.keep ? resolve(options.keep) : scratchFolder(), Date.now()];
  const [counts, failed] = [new Map(), []];
  let [next, played, steps] = [first, 0, 0];
  const work = async () => {
    const worker = fork(process.argv[1], [], { env: cleanEnvironment(scratch), execArgv: WORKER_FLAGS });
    const died = () => worker.emit("error", new Error("A worker ended before its history did."));
    worker.on("exit", died);
    while (next < first + count) {
      const seed = next++;
      worker.send([seed, scratch, options]);
      const [result] = await once(worker, "message");
      for (const event of result.events) counts.set(event, (counts.get(event) ?? 0) + 1);
      steps += result.steps;
      if (result.failure && failed.push(seed) <= MOST_FAILURES_SHOWN) console.error(`${result.failure}\n`);
      if (++played % 250 === 0) console.error(`${played} of ${count} played, ${failed.length} failed`);
    }
    worker.off("exit", died).disconnect();
    await once(worker, "exit");
  };
  try {
    await Promise.all(Array.from({ length: Math.min(workers, count) }, work));
  } finally {
    if (!options.keep) rmSync(scratch, { recursive: true, force: true });
  }
  printCounts(counts);
  const seconds = Math.round((Date.now() - started) / 1000);
  console.log(`\n${played} histories from seed ${first}, with ${steps} steps, in ${seconds} s.`);
  console.log(failed.length > 0 ? `${failed.length} failed: ${failed.join(" ")}` : "The product and the oracle agree.");
  process.exitCode = failed.length > 0 ? 1 : 0;
}

if (process.send) process.on("message", async (job) => process.send(await playSeed(...job)));
else
  await new Command("npm run soak --")
    .description("Plays seeded random histories, and holds each verdict against the oracle's.")
    .option("--count <number>", "how many histories", wholeNumber, 200)
    .option("--seed <number>", "the first history's seed", wholeNumber, 1)
    .option("--steps <number>", "the steps of each history, before the six that move rules (default: 20)", wholeNumber)
    .option(
      "--last-steps <number>",
      "the steps with waivers, redactions, the config and packs (default: 4)",
      wholeNumber,
    )
    .option("--workers <number>", "how many are played at once", wholeNumber, availableParallelism())
    .option(
      "--commands",
      'also ask the hooks, the server, "ci", "merge" and "settle", as built in dist/release; much slower',
    )
    .option("--pull-requests", "play pull requests instead, and hold that one whose job passes leaves main green")
    .option("--keep <folder>", "keep the repositories there, each as its last step left it")
    .action(soak)
    .parseAsync();
