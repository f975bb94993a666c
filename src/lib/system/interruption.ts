import { EXIT, Failure } from "../base/errors.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * Defers SIGINT, SIGTERM and SIGHUP until `work` has cleaned up, then throws. `work` learns of the signal through its
 * AbortSignal. `finished` ends the error message if the work completed anyway.
 */
export async function withInterruption<T>(
  work: (interruption: AbortSignal) => Promise<T>,
  finished?: string,
): Promise<T> {
  const controller = new AbortController();
  let stoppedBy: string | undefined;
  const stop = (ending: string): Failure => new Failure(EXIT.cannotVerify, `Stopped by ${stoppedBy}, ${ending}.`);
  const interrupt = (signal: string): void => {
    stoppedBy = signal;
    controller.abort(stop("before there was a result"));
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    const result = await work(controller.signal).catch((error: unknown) => {
      throw controller.signal.reason ?? error;
    });
    if (stoppedBy) throw finished ? stop(finished) : controller.signal.reason;
    return result;
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}
