/** Whether a job's script has a line that runs "ci", and none whose exit code a pipe, "||" or ";" could swallow. */
export function runsCi(script: string): boolean {
  const lines = script.split("\n").filter((line) => /^[^#]*ledgerline"? ci\b/.test(line));
  return lines.length > 0 && lines.every((line) => !/[|;]/.test(line.slice(line.search(/ledgerline"? ci\b/))));
}
