import { EXIT, Failure } from "../base/errors.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * Holds Ctrl-C and its like back until `work`, which is told of it, has cleaned up. Then it throws. `finished` says what
 * stands if the work got to its end all the same.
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
