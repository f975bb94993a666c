import { EXIT, type ExitCode, errorCode, Failure } from "../../lib/base/errors.ts";
import { dataWithoutSecrets } from "../../lib/base/secrets.ts";
import { printable } from "../../lib/base/text.ts";
import { Repository } from "../../lib/git/repository.ts";
import type { Invocation } from "./program.ts";

async function dispatch(args: string[], call: Invocation): Promise<ExitCode | undefined> {
  const [command, name, ...rest] = args;
  // Hooks run at every commit and every edit, so they skip the argument parser.
  if (command === "hook" && name !== undefined && !name.startsWith("-"))
    return (await import("../../features/git-hooks/hook-command.ts")).run(name, rest);
  if (command === "agent" && name !== undefined && !name.startsWith("-"))
    return void (await (await import("../../features/agent-hooks/agent-command.ts")).run(name));
  return (await import("./program.ts")).runProgram(args, call);
}

function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (error instanceof Error && "syscall" in error) {
    const isFull = ["ENOSPC", "EDQUOT"].includes(errorCode(error) ?? "");
    const advice = isFull ? "\nThe disk is full. Free some space, and run the command again." : "";
    return new Failure(EXIT.cannotVerify, error.message + advice);
  }
  const trace = error instanceof Error ? error.stack : String(error);
  return new Failure(EXIT.cannotVerify, `This is a bug in Ledgerline. Please report it, with this trace:\n${trace}`);
}

function report({ exitCode, message, fix, finding }: Failure, { format }: Invocation): ExitCode {
  process.stderr.write(printable(`ledgerline: ${message}\n${fix === undefined ? "" : `\n    ${fix}\n\n`}`));
  if (format === "json") {
    const findings = finding
      ? [Object.assign({ code: finding.code, severity: "error" }, dataWithoutSecrets(finding))]
      : [];
    process.stdout.write(`${JSON.stringify({ format: 1, ok: false, findings, error: { message, fix } })}\n`);
  }
  return exitCode;
}

async function main(args: string[]): Promise<void> {
  const call: Invocation = {};
  // If the event loop empties before there is a verdict, the exit code must not be 0.
  process.exitCode = EXIT.cannotVerify;
  // The launcher hides NODE_EXTRA_CA_CERTS, which slows Node's start. The commands that we run must still have it.
  if (process.env.LEDGERLINE_CA_CERTS) process.env.NODE_EXTRA_CA_CERTS = process.env.LEDGERLINE_CA_CERTS;
  // The launcher also stops Git Bash from rewriting arguments, which those commands rely on.
  const { LEDGERLINE_ARG_CONV_EXCL: notRewritten } = process.env;
  if (notRewritten) process.env.MSYS2_ARG_CONV_EXCL = notRewritten;
  else if (notRewritten === "") delete process.env.MSYS2_ARG_CONV_EXCL;
  // A reader such as `head` may close the pipe early.
  process.on("uncaughtException", (error) =>
    process.exit(errorCode(error) === "EPIPE" ? process.exitCode : report(asFailure(error), call)),
  );
  try {
    process.exitCode = (await dispatch(args, call)) ?? EXIT.clean;
  } catch (error) {
    process.exitCode = report(asFailure(error), call);
  }
  Repository.closeAll();
  // Exiting explicitly, once output is flushed, skips the milliseconds that Node spends freeing memory.
  process.once("beforeExit", () => process.exit());
}

void main(process.argv.slice(2));
