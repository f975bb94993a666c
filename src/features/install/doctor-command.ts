import { EXIT, type ExitCode } from "../../lib/base/errors.ts";
import { unique } from "../../lib/base/text.ts";
import { Repository } from "../../lib/git/repository.ts";
import { columns } from "../../terminal/paint.ts";
import { type FormatOption, printEither } from "../../terminal/print.ts";
import { diagnose } from "./doctor/doctor.ts";
import type { DoctorFix } from "./doctor/doctor-check.ts";

function fixText(fix: DoctorFix): string {
  return "command" in fix ? fix.command : fix.advice;
}

export async function run(options: FormatOption): Promise<ExitCode> {
  const checks = await diagnose(await Repository.openWorkingTree(process.cwd()));
  const ok = checks.every((check) => check.ok);
  const hasFailure = checks.some((check) => !check.ok && !check.unverified);
  const json = { ok, checks: checks.map((check) => ({ ...check, fix: check.fix && fixText(check.fix) })) };
  printEither(options, json, () => {
    const fixes = unique(checks.flatMap(({ fix }) => (fix ? ("command" in fix ? "    " : "  ") + fixText(fix) : [])));
    const table = columns(
      checks.map((check) => [check.ok ? "ok" : check.unverified ? "?" : "FAIL", check.name, check.message]),
    );
    const caveats = checks.flatMap(({ caveat }) => caveat ?? []);
    const verdict = caveats.length > 0 ? `All is as you chose, but ${caveats.join(", and ")}.` : "The gate is live.";
    const heading = hasFailure ? "To fix it:" : "Can't verify that the gate is live. To settle it:";
    return `${table}\n\n${ok ? verdict : `${heading}\n${fixes.join("\n")}`}`;
  });
  return ok ? EXIT.clean : hasFailure ? EXIT.findings : EXIT.cannotVerify;
}
