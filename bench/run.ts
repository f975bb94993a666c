import { spawnSync } from "node:child_process";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { adoption } from "./suites/adoption.ts";
import { agents } from "./suites/agents.ts";
import { commands, growth, history } from "./suites/commands.ts";
import { governed } from "./suites/governed.ts";
import { guards } from "./suites/guards.ts";
import { hooks } from "./suites/hooks.ts";
import { interfaces } from "./suites/interfaces.ts";
import { keptTests } from "./suites/kept-tests.ts";
import { packs } from "./suites/packs.ts";
import { parsers } from "./suites/parsers.ts";
import { peers } from "./suites/peers.ts";
import { retrieval } from "./suites/retrieval.ts";
import { suggestions } from "./suites/suggestions.ts";
import type { Figure } from "./support/timing.ts";

const { values, positionals } = parseArgs({
  options: { repo: { type: "string" }, beside: { type: "string" } },
  allowPositionals: true,
});

// The hooks add to the repositories, so they come after the suites that only read them.
const SUITES: Record<string, () => Iterable<Figure>> = {
  history,
  growth,
  commands,
  interfaces,
  agents,
  hooks,
  governed: () => governed(values.beside),
  adoption: () => adoption(values.repo),
  guards,
  packs,
  "kept-tests": keptTests,
  suggestions,
  peers,
  parsers,
  retrieval,
};

// Only the adoption can be measured in any repository.
const asked = values.repo === undefined ? positionals : ["adoption"];
const unknown = asked.find((name) => !Object.hasOwn(SUITES, name));
if (unknown) throw new Error(`There is no suite "${unknown}". These are: ${Object.keys(SUITES).join(", ")}.`);

const git = spawnSync("git", ["--version"]).stdout.toString().trim();
console.log(`${cpus().length} × ${cpus()[0]?.model}, ${process.platform}, Node ${process.version}, ${git}\n`);
console.log("| Work | Measured | Limit |\n|---|---|---|");
for (const [name, suite] of Object.entries(SUITES)) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  for (const { work, value, unit, limit, isFloor } of suite()) {
    const isMissed = limit !== undefined && (isFloor ? value < limit : value > limit);
    const bound = limit === undefined ? "" : `${isFloor ? "at least " : ""}${limit}${isMissed ? ", missed" : ""}`;
    console.log(`| ${work.trim()} | ${value.toFixed(value < 30 ? 1 : 0)} ${unit} | ${bound} |`);
  }
}
