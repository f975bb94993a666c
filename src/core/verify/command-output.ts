import { clip, oneLine } from "../../lib/base/text.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colours start with one
const COLOURS = /\u001b\[[\d;?]*[A-Za-z]/g;
const TELLS_OF_FAILURE = /fail|error|exception|panic|not ok|not found|no such|cannot|can't|[✗✘✕✖×]/i;
const TELLS_OF_SUCCESS = /^(?:ok\b|pass|[✓✔√]|# Subtest)|\b(?:PASSED|ok)\b(?: \[.*\])?$/i;
const MOST_LINES = 6;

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

function excerptOf(lines: readonly string[]): string[] {
  return lines.slice(0, MOST_LINES).map((line) => clip(line, 200));
}

/** The few lines from which a reader can tell why a command failed. */
export function failureExcerpt(output: string): string[] {
  const telling = failureLines(output).filter((line) => !/\bwarning:/i.test(line));
  return excerptOf(telling.length > 0 ? telling : linesOf(output).slice(-MOST_LINES));
}

/** The same for one test. A runner's message is about that failure alone, and opens with what was expected and found. */
export function testFailureExcerpt(message = ""): string[] {
  return excerptOf(linesOf(message));
}
