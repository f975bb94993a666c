import { writeSync } from "node:fs";
import { errorCode } from "../lib/base/errors.ts";
import { dataWithoutSecrets, withoutSecrets } from "../lib/base/secrets.ts";
import { printable } from "../lib/base/text.ts";
import { jsonText } from "./json.ts";

/** "text", "json", or a forge's name. */
export type Format = string;

export interface FormatOption {
  format?: Format;
}

function writeAnswer(text: string): void {
  if (text !== "") process.stdout.write(`${text.replace(/\n$/, "")}\n`);
}

/** Prints a command's answer to standard output, with secrets hidden. */
export function print(text: string): void {
  writeAnswer(withoutSecrets(text));
}

export function printStderr(text: string): void {
  process.stderr.write(`${printable(withoutSecrets(text))}\n`);
}

export function printEither({ format }: FormatOption, json: object, text: () => string): void {
  writeAnswer(format === "json" ? jsonText(dataWithoutSecrets(json)) : printable(withoutSecrets(text())));
}

/** Only for stored entries and rules: their loaders have already hidden secrets, except those that a person excused. */
export function printStored({ format }: FormatOption, json: object, text: () => string): void {
  writeAnswer(format === "json" ? jsonText(json) : printable(text()));
}

export function isInteractive(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Prints a line without the cost of creating `process.stdout`, which is used only if the pipe is full. */
export function printAtOnce(line: string): void {
  const bytes = Buffer.from(`${line}\n`);
  let written = 0;
  try {
    written = writeSync(1, bytes);
  } catch (error) {
    if (errorCode(error) !== "EAGAIN") throw error;
  }
  if (written < bytes.length) process.stdout.write(bytes.subarray(written));
}

/** Tells the user what a slow command is about to do. */
export function printStep(step: string): void {
  printStderr(`ledgerline: ${step}`);
}

/** Shows a line that the next call overwrites. Does nothing outside a terminal. */
export function showProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\u001b[K${text}`);
}
