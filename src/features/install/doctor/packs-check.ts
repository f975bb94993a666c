import { packRepairAdvice } from "../../../core/checks/pack-modified.ts";
import { packFolder } from "../../../core/model/packs/names.ts";
import { loadPacks } from "../../../core/store/packs/load-packs.ts";
import { toolFor } from "../../../core/store/user-paths.ts";
import { workingSnapshot } from "../../../core/store/working-snapshot.ts";
import { someOf } from "../../../lib/base/text.ts";
import { type DoctorContext, type DoctorResult, failing, fine } from "./doctor-check.ts";

/** Checks the checksums only. Whether a pack is behind takes the network, which `pack update --check` uses. */
export async function checkPacks({ repository }: DoctorContext): Promise<DoctorResult | undefined> {
  const packs = await loadPacks(workingSnapshot(repository));
  if (packs.length === 0) return undefined;
  const faults = packs.flatMap(({ name, damage }) =>
    damage.map(({ file, cause }) => ({ pack: name, path: `${packFolder(name)}/${file}`, cause })),
  );
  if (!faults[0]) return fine(`the checksums match: ${packs.map(({ name }) => name).join(", ")}`);
  const causes = faults.map(({ path, cause }) => `${path} ${cause}`);
  return failing(`pack-modified: ${someOf(causes, 3)}.`, { advice: packRepairAdvice(faults[0], toolFor(repository)) });
}
