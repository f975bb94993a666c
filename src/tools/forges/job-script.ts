/** Whether a script runs "ledgerline ci", and never with a pipe, "||" or ";" that could hide its exit code. */
export function runsCi(script: string): boolean {
  const lines = script.split("\n").filter((line) => /^[^#]*ledgerline"? ci\b/.test(line));
  return lines.length > 0 && lines.every((line) => !/[|;]/.test(line.slice(line.search(/ledgerline"? ci\b/))));
}
