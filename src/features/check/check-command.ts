import { readFileSync } from "node:fs";
import { checkChange } from "../../core/gates/check-and-audit.ts";
import type { ExitCode } from "../../lib/base/errors.ts";
import { decodeText } from "../../lib/base/text.ts";
import { Repository } from "../../lib/git/repository.ts";
import { readMessageFile } from "../../terminal/message-file.ts";
import type { FormatOption } from "../../terminal/print.ts";
import { printFindings } from "../../terminal/print-findings.ts";
import { agentSign } from "../../tools/clients/detect.ts";

export type CheckOptions = FormatOption & { message?: string };

export function readMessageOption({ message: file }: CheckOptions): string | undefined {
  if (file === undefined) return undefined;
  return file === "-" ? decodeText(readFileSync(0)) : readMessageFile(file).text;
}

export async function run(range: string | undefined, options: CheckOptions): Promise<ExitCode> {
  const repository = await Repository.open(process.cwd());
  const input = { range, message: readMessageOption(options) };
  const { findings, fixes } = await checkChange(repository, input, Boolean(agentSign()));
  return printFindings(findings, fixes, options);
}
