import { CONFIG_PATH } from "../../../core/model/config/policy.ts";
import { INDEX_NAME } from "../../../core/model/ledger/ledger-index.ts";
import { loadConfig } from "../../../core/store/load-config.ts";
import { protectedAmong, withDefaultBranch } from "../../../core/store/protected-branches.ts";
import { readApplied } from "../../../core/store/release/applied.ts";
import { RepoReader } from "../../../core/store/repo-reader.ts";
import { pathForUser, toolFor } from "../../../core/store/user-paths.ts";
import { Failure } from "../../../lib/base/errors.ts";
import { someOf } from "../../../lib/base/text.ts";
import { readMergeAttribute, readSetting, requireRecentGit, tracksExecutableBit } from "../../../lib/git/git-config.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { readStat } from "../../../lib/system/read.ts";
import { wiredAgents } from "../../../tools/clients/files/plan-agent-files.ts";
import { HOOK_MANAGERS } from "../hook-managers/registry.ts";
import { NODE_PLACE_KEY, planMergeDriver } from "../plan/clone.ts";
import { findMissingRunBits } from "../plan/run-bits.ts";
import { checkAgents } from "./agent-checks.ts";
import { checkCiJob } from "./ci-job-check.ts";
import {
  type Diagnosis,
  type DoctorCheck,
  type DoctorContext,
  type DoctorFix,
  type DoctorResult,
  failing,
  fine,
  loadValidPolicy,
} from "./doctor-check.ts";
import { checkHooks } from "./hook-checks.ts";
import { findObstacles } from "./obstacles.ts";
import { checkPacks } from "./packs-check.ts";
import { checkRelease } from "./release-check.ts";
import { checkTeam } from "./team-check.ts";
import { checkTestsJob } from "./tests-job-check.ts";

async function checkConfig({ repository }: DoctorContext): Promise<DoctorResult> {
  const reader = new RepoReader(repository);
  const config = await loadConfig(reader.workingTree);
  const restore = `git checkout HEAD -- ${pathForUser(repository, CONFIG_PATH)}`;
  if (!config) return failing(`There is no ${CONFIG_PATH}.`, { command: restore });
  if (!config.ok)
    return failing(`${CONFIG_PATH}:${config.problem.line}: ${config.problem.cause}`, { advice: "Fix that line." });
  const { branches, mode } = config.value;
  const { all, defaults } = await reader.branches();
  const standIn = (await withDefaultBranch(reader, branches, all, defaults)).missingBranch?.guarded;
  if (standIn !== undefined)
    return failing(`${branches[0]} is renamed or gone, and only a fallback guards ${standIn}.`, {
      advice: `Add ${standIn} to "branches" in ${CONFIG_PATH}.`,
    });
  if (all.length > 0 && protectedAmong(all, branches).length === 0)
    return failing(`No branch of this clone matches "branches: [${branches.join(", ")}]".`, {
      advice: `Fetch that branch, or name the right one in ${CONFIG_PATH}.`,
    });
  return fine(`protects ${branches.join(", ")}`, mode === "warn" ? "in mode: warn, nothing is refused" : undefined);
}

async function checkRunBits({ repository }: DoctorContext): Promise<DoctorResult | undefined> {
  const missing = await findMissingRunBits(repository);
  if (missing.length === 0) return undefined;
  const words = missing.map((path) => pathForUser(repository, path)).join(" ");
  const add = (await tracksExecutableBit(repository)) ? `chmod +x ${words} && git add` : "git add --chmod=+x";
  const message = `These have no run bit in git, so they won't run on Linux or macOS: ${someOf(missing)}.`;
  return failing(message, { command: `${add} -- ${words}` });
}

async function checkNode({ repository, rerun }: DoctorContext): Promise<DoctorResult> {
  const place = await readSetting(repository, NODE_PLACE_KEY, "local");
  return place !== undefined && readStat(place)
    ? fine(`${process.version}; a client with no Node on its PATH uses ${place}`)
    : failing("A client that has no Node on its PATH would not find it.", rerun("hooks install"));
}

async function checkMergeDriver({ repository, rerun }: DoctorContext): Promise<DoctorResult | undefined> {
  if ((await planMergeDriver(repository, true)).length > 0)
    return failing("It is not set in this clone, so indexes can conflict.", rerun("hooks install"));
  const policy = await loadValidPolicy(repository);
  if (!policy) return undefined;
  const index = `${policy.ledger.dir}/${INDEX_NAME}`;
  if ((await readMergeAttribute(repository, index)) === "ledgerline") return fine("set");
  return failing(`.gitattributes doesn't give it ${index}.`, rerun("adapt --apply"));
}

async function checkFiles({ repository, applied }: DoctorContext): Promise<DoctorResult | undefined> {
  const policy = await loadValidPolicy(repository);
  if (!policy) return undefined;
  const [obstacle] = await findObstacles(repository, policy, wiredAgents(applied));
  return obstacle ? failing(obstacle.cause, { advice: obstacle.fix }) : fine("none is ignored or in the way");
}

/** The rows of doctor's table, in order. */
const DOCTOR_CHECKS: Record<string, DoctorCheck | undefined> = {
  git: async ({ repository }) => fine(await requireRecentGit(repository.root)),
  node: checkNode,
  release: checkRelease,
  config: checkConfig,
  "run bits": checkRunBits,
  hooks: checkHooks,
  ...Object.fromEntries(HOOK_MANAGERS.map(({ name, doctorCheck }) => [name, doctorCheck])),
  "merge driver": checkMergeDriver,
  files: checkFiles,
  agents: checkAgents,
  packs: checkPacks,
  team: checkTeam,
  "ci job": checkCiJob,
  "tests job": checkTestsJob,
};

export async function diagnose(repository: Repository): Promise<Diagnosis[]> {
  const rerun = (args: string): DoctorFix => ({ command: `${toolFor(repository)} ${args}` });
  const diagnoses: Diagnosis[] = [];
  for (const [name, check] of Object.entries(DOCTOR_CHECKS)) {
    try {
      const result = await check?.({ repository, applied: readApplied(repository.root), rerun }, diagnoses);
      if (result) diagnoses.push({ name, ...result });
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      diagnoses.push({ name, ...failing(error.message, error.fix ? { command: error.fix } : undefined) });
    }
  }
  return diagnoses;
}
