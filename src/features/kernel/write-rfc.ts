import { type Planned, requirePerson, writtenAndStaged } from "../../core/apply/run-operation.ts";
import { VERSION_IN_FRONT_MATTER } from "../../core/model/config/policy.ts";
import { invariantsOf, isInvariant, withMajor } from "../../core/model/kernel/kernel.ts";
import { isAccepted, isUnwritten, readRfcNumber, rfcLabel, withAcceptedStatus } from "../../core/model/kernel/rfc.ts";
import { loadKernels } from "../../core/store/load-kernel.ts";
import { type LoadedRfc, loadRfcs } from "../../core/store/load-rfcs.ts";
import type { Project } from "../../core/store/project.ts";
import { protectedAmong } from "../../core/store/protected-branches.ts";
import { projectPath, toolFor } from "../../core/store/user-paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { withoutSecrets } from "../../lib/base/secrets.ts";
import { isoDay, oneLine, slugOf, unique } from "../../lib/base/text.ts";
import { writeDocument } from "../../lib/formats/markdown/front-matter.ts";
import { splitList } from "../../lib/formats/values.ts";
import { readProjectText } from "../../lib/system/read.ts";

/** Counts the RFCs on protected branches too, so that a branch that is behind doesn't reuse a number. */
async function findNextNumber({ reader, policy }: Project): Promise<number> {
  const tips = protectedAmong((await reader.branches()).all, policy.branches);
  const landed = await Promise.all(
    tips.map(async ({ commit }) => loadRfcs(reader.snapshotOf(await reader.treeOf(commit)), policy)),
  );
  return (
    Math.max(0, ...[...(await loadRfcs(reader.workingTree, policy)), ...landed.flat()].map(({ number }) => number)) + 1
  );
}

/** Writes and stages a draft RFC. `unknown` lists the named invariants that the kernel lacks. */
export async function planNewRfc(
  project: Project,
  input: { title: string; changes?: string[]; template: string },
): Promise<Planned<{ path: string; number: number; unknown: string[] }>> {
  const { policy } = project;
  const title = oneLine(input.title);
  const changes = unique((input.changes ?? []).flatMap(splitList).map((name) => name.toUpperCase()));
  const odd = changes.find((name) => !isInvariant(name));
  if (title === "") throw usageError("An RFC needs a title.");
  if (odd) throw usageError(`"${odd}" is no invariant's name. Write it like: --changes I3`);
  const known = (await loadKernels(project.reader.workingTree, policy)).flatMap(({ kernel }) => invariantsOf(kernel));
  const draftAt = (number: number): { number: number; path: string; text: string } => {
    const path = `${policy.kernel.rfcs}/${rfcLabel(number)}-${slugOf(withoutSecrets(title)) || "rfc"}.md`;
    const body = `# RFC ${rfcLabel(number)}: ${title}\n\n${input.template}`;
    return { number, path, text: writeDocument({ title, status: "draft", date: isoDay(new Date()), changes }, body) };
  };
  const next = await findNextNumber(project);
  // If a killed run already staged this same draft, reuse its number.
  const last = draftAt(next - 1);
  const { number, path, text } =
    readProjectText(project.repository.root, last.path) === last.text ? last : draftAt(next);
  const unknown = changes.filter((name) => !known.includes(name));
  return { ...writtenAndStaged(new Map([[path, text]])), result: { path, number, unknown } };
}

/** Marks an RFC as accepted. The result is the RFC as it was before. */
export async function planAcceptRfc(
  project: Project,
  { typed, template }: { typed: string; template: string },
): Promise<Planned<LoadedRfc>> {
  requirePerson(project, "Accepting an RFC");
  const { repository, reader, policy } = project;
  const matching = (await loadRfcs(reader.workingTree, policy)).filter(({ number }) => number === readRfcNumber(typed));
  const [rfc] = matching;
  if (!rfc) throw usageError(`There is no RFC "${typed}".`, `${toolFor(repository)} rfc list`);
  if (matching.length > 1)
    throw usageError(
      `Several files have that number: ${matching.map(({ path }) => path).join(", ")}. Renumber the newer one.`,
    );
  if (rfc.problem) throw usageError(`${rfc.path}:${rfc.problem.line}: ${rfc.problem.cause}`);
  const { text } = rfc;
  if (!isAccepted(rfc) && isUnwritten(text, template))
    throw usageError(
      `${rfc.path} is still the template, so there is nothing to accept. Write why, what changes and what it costs, and then run this again.`,
    );
  const accepted = isAccepted(rfc) ? text : withAcceptedStatus(rfc, text);
  return { ...writtenAndStaged(new Map([[rfc.path, accepted]])), result: rfc };
}

export async function planVersionBump(
  { repository, policy }: Project,
  { major, file }: { major: string; file: string },
): Promise<Planned<void>> {
  if (!/^[1-9]\d*$/.test(major)) throw usageError(`"${major}" is no MAJOR version. Give a whole number, such as 2.`);
  const path = projectPath(repository, file);
  const holders = policy.kernel.version === VERSION_IN_FRONT_MATTER ? policy.kernel.files : [policy.kernel.version];
  if (!holders.includes(path)) throw usageError(`The kernel's version is in ${holders.join(" or ")}, not in ${path}.`);
  const text = withMajor(
    readProjectText(repository.root, path) ?? "",
    Number(major),
    policy.kernel.files.includes(path),
  );
  if (text === undefined) throw usageError(`${path} holds no version that can be raised. Set it by hand.`);
  return { ...writtenAndStaged(new Map([[path, text]])), result: undefined };
}
