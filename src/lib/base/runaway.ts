import { Script } from "node:vm";
import { errorCode } from "./errors.ts";

/**
 * Runs work that may never end, such as a backtracking match. False if it had to be stopped. A busy or suspended machine
 * must not change a verdict, so work that got under half of its time on a processor is started again, with a longer timer.
 */
export function finishesWithin(milliseconds: number, work: () => void): boolean {
  for (let timeout = milliseconds; ; timeout *= 2) {
    const start = process.cpuUsage();
    try {
      new Script("work()").runInNewContext({ work }, { timeout });
      return true;
    } catch (error) {
      if (errorCode(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    }
    const { user, system } = process.cpuUsage(start);
    if ((user + system) / 1000 >= milliseconds / 2) return false;
  }
}

/** Runs a parser that calls itself. Undefined where its input nests deeper than the stack. */
export function unlessTooDeep<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch (error) {
    if ((error as Error).name === "RangeError") return undefined;
    throw error;
  }
}
