/** Whether a script runs this command of ours, and never with a pipe, "||" or ";" that could hide its exit code. */
export function runsLedgerline(script: string, command: "ci" | "verify"): boolean {
  const call = new RegExp(`^[^#]*?ledgerline"? ${command}\\b(.*)`);
  const rests = script.split("\n").flatMap((line) => call.exec(line)?.[1] ?? []);
  return rests.length > 0 && rests.every((rest) => !/[|;]/.test(rest));
}
