import { join } from "node:path";
import { branchChoices } from "../../../core/model/config/loosenings.ts";
import { listIgnoredAmong } from "../../../lib/git/git-config.ts";
import { readStat } from "../../../lib/system/read.ts";
import { forgeNamed } from "../../../tools/forges/registry.ts";
import { jobPathOf } from "../package/shipped.ts";
import { readProjectFiles } from "../plan/forge-inputs.ts";
import { flowList } from "../plan/installation.ts";
import { type DoctorContext, type DoctorResult, failing, fine, loadValidPolicy, unverified } from "./doctor-check.ts";

export async function checkCiJob({ repository, applied, rerun }: DoctorContext): Promise<DoctorResult | undefined> {
  const forge = forgeNamed(applied?.values.forge);
  const policy = await loadValidPolicy(repository);
  if (!applied || !policy || !forge || applied.without.includes("ci")) return undefined;
  const { root } = repository;
  const branches = branchChoices(policy);
  // The forge may now read another workflow folder than the one that install wrote to.
  const path = forge.layout?.jobPath((one) => readStat(join(root, one)) !== undefined) ?? forge.job.path;
  const {
    text,
    gone = [],
    problems,
    note,
    foundIn = path,
  } = forge.job.inspect(readProjectFiles(root), { path, branches });
  if (gone.length > 0)
    return failing(
      `${gone.join(" and ")} is included, but is missing, so no pipeline runs at all.`,
      rerun("adapt --apply"),
    );
  if (text !== undefined) return failing(`${foundIn} doesn't include Ledgerline's job.`, rerun("adapt --apply"));
  if (problems.length === 0) {
    const [ignored] = await listIgnoredAmong(repository, [foundIn, path]);
    if (ignored === undefined)
      return fine(`${forge.job.includedFrom ? "included in" : "in"} ${foundIn}${note ? `. ${note}` : ""}`);
    return failing(`Git ignores ${ignored}, so the forge never gets it.`, {
      advice: `Take out the pattern that "git check-ignore -v ${ignored}" names.`,
    });
  }
  const causes = problems.map(({ cause }) => cause).join(" ");
  const advice = problems.map(({ fix }) => fix).join("\n");
  if (problems.every(({ isDoubt }) => isDoubt)) return unverified(causes, { advice });
  const isOutOfDate = applied.values.branches !== flowList(branches) || jobPathOf(forge, applied.values) !== path;
  return failing(causes, isOutOfDate && !forge.job.includedFrom ? rerun("adapt --apply") : { advice });
}
