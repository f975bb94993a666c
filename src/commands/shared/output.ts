import { jsonText } from "../../render/json.ts";
import { printable } from "../../text/plain.ts";

export type Format = "text" | "json" | "github" | "gitlab";

export interface FormatOption {
  format?: Format;
}

/** The answer that was asked for. */
export function print(text: string): void {
  if (text !== "") process.stdout.write(`${text.replace(/\n$/, "")}\n`);
}

/** A remark beside the answer. */
export function tell(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function printEither({ format }: FormatOption, json: object, text: () => string): void {
  print(format === "json" ? jsonText(json) : printable(text()));
}

export function isInteractive(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}
