import { median } from "../../src/features/look-up/loop-stats.ts";
import type { Scratch } from "./scratch.ts";

/** It arranges what is not timed, and gives what is. */
export type Trial = () => () => unknown;

export interface Figure {
  work: string;
  value: number;
  unit: string;
  /** The most that is allowed, or with `isFloor` the least. */
  limit?: number;
  isFloor?: boolean;
}

export const STARTS = "× node -e 0";

export function timeOf(trial: Trial): number {
  const timed = trial();
  const start = performance.now();
  timed();
  return performance.now() - start;
}

/** Runs the trials in turn, round after round, so that a busy moment hits them all. The first round only warms up. */
export function paired<K extends string>(
  rounds: number,
  trials: Record<K, Trial>,
  ratio: (times: Record<K, number>) => number,
): number {
  const round = (): Record<K, number> =>
    Object.fromEntries(Object.entries<Trial>(trials).map(([name, trial]) => [name, timeOf(trial)])) as Record<
      K,
      number
    >;
  round();
  return median(Array.from({ length: rounds }, () => ratio(round())).sort((a, b) => a - b)) ?? Number.NaN;
}

export function nodeStart(scratch: Scratch): Trial {
  return () => () => scratch.run("node", ["-e", "0"]);
}

export function inStarts(scratch: Scratch, trial: Trial, rounds = 15): number {
  return paired(rounds, { node: nodeStart(scratch), work: trial }, ({ node, work }) => work / node);
}

/** The CPU time of a line of sh and all that it starts, against Node's. The shell's `times` counts both. */
export function cpuInStarts(scratch: Scratch, command: string, argument = ""): number {
  const seconds = (line: string): number => {
    const script = `set -e; for round in 1 2 3 4 5 6 7 8 9 10; do ${line}; done; times`;
    const children = scratch.run("sh", ["-c", script, "sh", argument]).trim().split("\n").at(-1) ?? "";
    return [...children.matchAll(/(\d+)m([\d.]+)s/g)].reduce((sum, [, m, s]) => sum + Number(m) * 60 + Number(s), 0);
  };
  const ratios = [1, 2, 3].map(() => seconds(command) / seconds("node -e 0"));
  return ratios.sort((a, b) => a - b)[1] ?? Number.NaN;
}

/** A cache keeps nothing of a file that was only just saved. */
export function letFilesSettle(): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
}
