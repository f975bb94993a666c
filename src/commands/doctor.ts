import { Sources } from "../gates/sources.ts";
import { Repository } from "../git/repository.ts";
import { diagnose } from "../release/diagnosis.ts";
import { columns } from "../render/terminal.ts";
import { EXIT, type ExitCode } from "../text/failure.ts";
import { unique } from "../text/plain.ts";
import { type FormatOption, printEither } from "./shared/output.ts";
import { pathForUser, toolFor } from "./shared/project.ts";

export async function run(options: FormatOption): Promise<ExitCode> {
  const repository = await Repository.openWorkingTree();
  const checks = await diagnose({
    sources: new Sources(repository),
    tool: toolFor(repository),
    path: (path) => pathForUser(repository, path),
  });
  const ok = checks.every((check) => check.ok);
  printEither(options, { ok, checks }, () => {
    // Words end in a period, and commands don't.
    const fixes = unique(checks.flatMap(({ fix }) => fix ?? [])).map((fix) =>
      fix.endsWith(".") ? `  ${fix}` : `    ${fix}`,
    );
    const table = columns(checks.map((check) => [check.ok ? "ok" : "FAIL", check.name, check.message]));
    const caveats = checks.flatMap(({ caveat }) => caveat ?? []);
    const verdict = caveats.length > 0 ? `All is as you chose, but ${caveats.join(", and ")}.` : "The gate is live.";
    return `${table}\n\n${ok ? verdict : `To fix it:\n${fixes.join("\n")}`}`;
  });
  return ok ? EXIT.clean : EXIT.findings;
}
