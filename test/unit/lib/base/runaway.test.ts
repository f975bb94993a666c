import { afterEach, expect, test, vi } from "vitest";
import { finishesWithin } from "../../../../src/lib/base/runaway.ts";

afterEach(() => vi.restoreAllMocks());

const forEver = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);

test("work that had its time on a processor is stopped", () => {
  vi.spyOn(process, "cpuUsage").mockReturnValue({ user: 20_000, system: 0 });
  expect(finishesWithin(20, forEver)).toBe(false);
});

test("work that a busy machine kept waiting is started again", () => {
  vi.spyOn(process, "cpuUsage").mockReturnValue({ user: 1000, system: 0 });
  let runs = 0;
  expect(finishesWithin(20, () => runs++ > 0 || forEver())).toBe(true);
  expect(runs).toBeGreaterThan(1);
});
