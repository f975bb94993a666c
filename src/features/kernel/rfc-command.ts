import { runOperation } from "../../core/apply/run-operation.ts";
import { rfcLabel } from "../../core/model/kernel/rfc.ts";
import { loadRfcs } from "../../core/store/load-rfcs.ts";
import { readOwnTemplate } from "../../core/store/release/own-release.ts";
import { pathForUser, toolFor } from "../../core/store/user-paths.ts";
import { openProject } from "../../terminal/open-project.ts";
import { columns } from "../../terminal/paint.ts";
import { type FormatOption, print, printEither, printStderr } from "../../terminal/print.ts";
import { planAcceptRfc, planNewRfc, planVersionBump } from "./write-rfc.ts";
export async function create(title: string, { changes }: { changes?: string[] }): Promise<void> {
  const project = await openProject();
  const input = { title, changes, template: readOwnTemplate("rfc.md") };
  const { path, number, unknown } = await runOperation(project, planNewRfc, input);
  print(pathForUser(project.repository, path));
  for (const name of unknown) printStderr(`The kernel has no ${name} now, so this RFC adds or removes it.`);
  const command = `${toolFor(project.repository)} rfc accept ${number}`;
  printStderr(`Staged. Write its reasons; once they are agreed, a person runs: ${command}`);
}

export async function accept(typed: string): Promise<void> {
  const rfc = await runOperation(await openProject(), planAcceptRfc, { typed, template: readOwnTemplate("rfc.md") });
  const label = rfcLabel(rfc.number);
  print(`RFC ${label} is ${rfc.status === "implemented" ? "already implemented" : "accepted"}, and staged.`);
  if (rfc.status !== "implemented")
    printStderr(`Make its change, raise the kernel's MAJOR version, and commit with: --trailer 'RFC: ${label}'`);
}

export async function list(options: FormatOption): Promise<void> {
  const { reader, policy } = await openProject();
  const rfcs = await loadRfcs(reader.workingTree, policy);
  const json = rfcs.map(({ number, title, status = null, scope, path }) => ({
    number: rfcLabel(number),
    title,
    status,
    changes: scope,
    path,
  }));
  printEither(options, { rfcs: json }, () =>
    columns(json.map((rfc) => [rfc.number, rfc.status ?? "no status", rfc.changes.join(","), rfc.title])),
  );
  if (rfcs.length === 0 && options.format !== "json") printStderr("There are no RFCs yet.");
}

export async function bump(major: string, file: string): Promise<void> {
  await runOperation(await openProject(), planVersionBump, { major, file });
}
