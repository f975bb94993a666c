import { join } from "node:path";
import { RELEASES_PATH } from "../../../core/model/config/paths.ts";
import { releaseDamageIn } from "../../../core/store/release/release-manifest.ts";
import { pathForUser } from "../../../core/store/user-paths.ts";
import { someOf } from "../../../lib/base/text.ts";
import { readText } from "../../../lib/system/read.ts";
import { readRelease, repairCommand } from "../package/release.ts";
import { findOriginalFiles, noTrueCopyAdvice } from "../package/repair.ts";
import { wasInterrupted } from "../plan/apply-items.ts";
import { launcherFiles } from "../plan/clone.ts";
import { type DoctorContext, type DoctorResult, failing, fine } from "./doctor-check.ts";

export async function checkRelease({ repository, applied, rerun }: DoctorContext): Promise<DoctorResult> {
  if (wasInterrupted(repository)) return failing("An install was interrupted.", rerun("adapt --apply"));
  if (!applied) return failing("No release is applied.", rerun("init"));
  const { version } = applied;
  const folder = `${RELEASES_PATH}/${version}`;
  const staged = readRelease(join(repository.root, folder));
  const damage = releaseDamageIn(staged);
  if (damage.length > 0) {
    const canRepair = await findOriginalFiles(repository, version);
    const fix = canRepair ? { command: repairCommand(repository.userFolder) } : { advice: noTrueCopyAdvice(version) };
    return failing(`${folder} doesn't match its checksums: ${someOf(damage)}.`, fix);
  }
  const altered = [...launcherFiles(staged)].find(([file, text]) => readText(join(repository.root, file)) !== text);
  if (!altered) return fine(`${version} matches its checksums`);
  const command = `node ${pathForUser(repository, `${folder}/bin/ledgerline`)} adapt --apply --to ${version}`;
  return failing(`${altered[0]} is missing or altered.`, { command });
}
