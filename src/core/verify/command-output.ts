import { clip, oneLine } from "../../lib/base/text.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colours start with one
const COLOURS = /\u001b\[[\d;?]*[A-Za-z]/g;
const TELLS_OF_FAILURE = /fail|error|exception|panic|not ok|not found|no such|cannot|can't|[✗✘✕✖×]/i;
const TELLS_OF_SUCCESS = /^(?:ok\b|pass|[✓✔√]|# Subtest)|\b(?:PASSED|ok)\b(?: \[.*\])?$/i;

function linesOf(output: string): string[] {
  return output
    .replace(COLOURS, "")
    .split(/[\r\n]+/)
    .map(oneLine)
    .filter(Boolean);
}

function failureLines(output: string): string[] {
  return linesOf(output).filter((line) => TELLS_OF_FAILURE.test(line) && !TELLS_OF_SUCCESS.test(line));
}

/** The few lines from which a reader can tell why a command failed. */
export function failureExcerpt(output: string, most = 6): string[] {
  const telling = failureLines(output).filter((line) => !/\bwarning:/i.test(line));
  return (telling.length > 0 ? telling.slice(0, most) : linesOf(output).slice(-most)).map((line) => clip(line, 200));
}
