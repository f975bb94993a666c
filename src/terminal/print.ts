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

/** The answer that was asked for. */
export function print(text: string): void {
  writeAnswer(withoutSecrets(text));
}

/** A remark beside the answer. */
export function printStderr(text: string): void {
  process.stderr.write(`${printable(withoutSecrets(text))}\n`);
}

export function printEither({ format }: FormatOption, json: object, text: () => string): void {
  writeAnswer(format === "json" ? jsonText(dataWithoutSecrets(json)) : printable(withoutSecrets(text())));
}

/** For the text of entries and rules alone. Their readers have hidden the secrets, and kept what a person excused. */
export function printStored({ format }: FormatOption, json: object, text: () => string): void {
  writeAnswer(format === "json" ? jsonText(json) : printable(text()));
}

export function isInteractive(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Prints one short line without the cost of setting up a stream, unless the reader is slow. */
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

/** What a slow command is about to do. */
export function printStep(step: string): void {
  printStderr(`ledgerline: ${step}`);
}

/** One line at a terminal, which the next call replaces. */
export function showProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\u001b[K${text}`);
}
