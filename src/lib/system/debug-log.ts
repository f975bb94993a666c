import { writeSync } from "node:fs";
import { withoutSecrets } from "../base/secrets.ts";

export const IS_DEBUGGING = !["", "0", undefined].includes(process.env.LEDGERLINE_DEBUG);

/** Starts timing one piece of work. Under LEDGERLINE_DEBUG=1, the returned function logs it to standard error. */
export function startDebugLine(kind: "git" | "cache" | "check"): (subject: string) => void {
  if (!IS_DEBUGGING) return () => {};
  const start = performance.now();
  return (subject) =>
    writeSync(
      2,
      `ledgerline debug: ${kind} ${withoutSecrets(subject)} (${(performance.now() - start).toFixed(1)} ms)\n`,
    );
}
