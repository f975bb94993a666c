import { rmSync } from "node:fs";
import { join } from "node:path";
import { HistoryWithCommands } from "./commands.ts";
import { Disagreement, History } from "./history.ts";
import { PullRequestHistory } from "./pull-requests.ts";

/** The environment of the product's git: no one's own settings, and no sign of an agent. */
export function cleanEnvironment(home) {
  const { PATH, GIT_DEFAULT_HASH, LEDGERLINE_DEBUG } = process.env;
  const given = Object.entries({ PATH, GIT_DEFAULT_HASH, LEDGERLINE_DEBUG }).filter(([, value]) => value);
  return { ...Object.fromEntries(given), HOME: home, GIT_CONFIG_NOSYSTEM: "1" };
}

/** Plays one history in a folder of its own, and removes that unless told to keep it. */
export async function playSeed(seed, scratch, { steps, lastSteps, keep, commands, pullRequests } = {}) {
  const dir = join(scratch, `seed-${seed}`);
  rmSync(dir, { recursive: true, force: true });
  const history = new (pullRequests ? PullRequestHistory : commands ? HistoryWithCommands : History)(
    seed,
    join(dir, "project"),
  );
  let failure: string | undefined;
  try {
    await history.play(steps, lastSteps);
  } catch (error) {
    const cause = error instanceof Disagreement ? error.message : error.stack;
    const flags = `${steps ? ` --steps ${steps}` : ""}${lastSteps ? ` --last-steps ${lastSteps}` : ""}${commands ? " --commands" : ""}${pullRequests ? " --pull-requests" : ""}`;
    const replay = `npm run soak -- --seed ${seed} --count 1 --keep dist/soak${flags}`;
    failure = [`Seed ${seed} failed:`, ...history.log, cause, `To play it again: ${replay}`].join("\n");
  }
  if (!keep) rmSync(dir, { recursive: true, force: true });
  return { steps: history.steps, events: history.events, failure };
}
