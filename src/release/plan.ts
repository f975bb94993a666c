import { join } from "node:path";
import { CONFIG_PATH, DEFAULT_POLICY, type Policy } from "../config/policy.ts";
import { readConfig } from "../config/read-config.ts";
import { placeInside, readProjectText, statOf } from "../files/read.ts";
import { invalidConfig } from "../gates/builder/setting.ts";
import { workingCatalog } from "../gates/working-ledger.ts";
import type { Repository } from "../git/repository.ts";
import { INDEX_NAME, writeIndex } from "../ledger/rule-index.ts";
import { unique } from "../text/plain.ts";
import { type Applied, appliedText, readApplied } from "./applied.ts";
import { launcherFor, planCopy, planMergeDriver, planNodePlace } from "./clone.ts";
import { blockFitting, planFitting, wholeFitting } from "./fittings.ts";
import { planHooks } from "./hooks.ts";
import { APPLIED_PATH, HOME_PATH, LAUNCHER_PATH, RELEASES_PATH } from "./layout.ts";
import { type Release, readSoundRelease } from "./release.ts";
import { shippedFiles } from "./shipped.ts";
import { type Item, itemOf, putFile } from "./steps.ts";
import { surveyOf } from "./survey.ts";
import { planReleaseFile } from "./three-way.ts";

export async function planInstall(repository: Repository, release: Release): Promise<Item[]> {
  const { root } = repository;
  const applied = readApplied(root);
  const survey = await surveyOf(repository);
  const choices = {
    without: [],
    agents: [],
    values: applied?.values ?? { branch: survey.defaultBranch, style: "merge", bots: "" },
  };
  const config = readConfig(
    readProjectText(root, CONFIG_PATH) ?? shippedFiles(release, choices, DEFAULT_POLICY).get(CONFIG_PATH)?.text ?? "",
  );
  if (!config.ok) throw invalidConfig(config.problem);
  const policy: Policy = config.value;
  const base = applied && shippedFiles(readSoundRelease(join(root, RELEASES_PATH, applied.version)), applied, policy);
  const shipped = shippedFiles(release, choices, policy);
  const items: Item[] = [];
  for (const [path, { text, whose }] of shipped) {
    if (whose === "release")
      items.push(...(await planReleaseFile(root, path, { base: base?.get(path)?.text, next: text }, undefined)));
    else if (!applied?.ownerFiles.includes(path) && !statOf(join(root, path)))
      items.push(...itemOf(path, putFile(placeInside(root, path), text)));
  }
  const index = `${policy.ledger.dir}/${INDEX_NAME}`;
  const { entries } = await workingCatalog(repository, policy.ledger.dir);
  const ownerFiles = unique([...(applied?.ownerFiles ?? []), ...shipped.keys()]);
  const state: Applied = { format: 1, version: release.version, ...choices, releaseFiles: [], ownerFiles };
  const fittings = [
    { path: index, rewrite: (text: string | undefined): string => text ?? writeIndex(entries) },
    blockFitting(
      ".gitattributes",
      "hash",
      `/${index} merge=ledgerline\n/${HOME_PATH}/bin/* text eol=lf\n/${RELEASES_PATH}/** -text`,
    ),
    wholeFitting(LAUNCHER_PATH, launcherFor(release), { executable: true }),
    wholeFitting(APPLIED_PATH, appliedText(state)),
  ];
  const clone = [
    planCopy(repository, release),
    planMergeDriver(repository, true),
    planNodePlace(repository, true),
    planHooks(repository),
  ];
  return [...items, ...fittings.flatMap((fitting) => planFitting(root, fitting)), ...(await Promise.all(clone)).flat()];
}
