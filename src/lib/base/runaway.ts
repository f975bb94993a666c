import { type Context, createContext, runInContext } from "node:vm";
import { errorCode } from "./errors.ts";

/** Only a script can be given a timeout. A context for it costs about a millisecond, so all share one. */
let context: Context | undefined;

/**
 * Runs work that may never end, such as a backtracking match, and returns false if it timed out. A busy or suspended
 * machine must not change a verdict, so work that got under half of that time on the CPU is retried with a longer
 * timeout.
 */
export function finishesWithin(milliseconds: number, work: () => void): boolean {
  for (let timeout = milliseconds; ; timeout *= 2) {
    const start = process.cpuUsage();
    try {
      context ??= createContext();
      runInContext("work()", Object.assign(context, { work }), { timeout });
      return true;
    } catch (error) {
      if (errorCode(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    }
    const { user, system } = process.cpuUsage(start);
    if ((user + system) / 1000 >= milliseconds / 2) return false;
  }
}

/** Runs a recursive parser. Undefined if the input nests deeply enough to overflow the stack. */
export function unlessTooDeep<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch (error) {
    if ((error as Error).name === "RangeError") return undefined;
    throw error;
  }
}
