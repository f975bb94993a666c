import { join } from "node:path";
import { HOME_PATH } from "../../../core/model/config/paths.ts";
import type { Policy } from "../../../core/model/config/schema.ts";
import type { Applied } from "../../../core/store/release/applied.ts";
import { releaseDamageIn } from "../../../core/store/release/release-manifest.ts";
import { Failure, usageError } from "../../../lib/base/errors.ts";
import { didYouMean } from "../../../lib/base/spelling.ts";
import { unique } from "../../../lib/base/text.ts";
import { listWorkingPaths } from "../../../lib/git/listing.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { readStat, resolveInProject } from "../../../lib/system/read.ts";
import { offersTaken, readCatalog, WRITER_JOBS } from "../package/catalog.ts";
import type { Release } from "../package/release.ts";
import { loadBaseRelease } from "../package/repair.ts";
import { type Shipped, shippedFiles } from "../package/shipped.ts";
import type { Installation } from "./installation.ts";
import { itemOf, type PlanItem, planFile } from "./steps.ts";
import { type Decision, planReleaseFile } from "./three-way.ts";

interface ShippedPlan {
  items: PlanItem[];
  releaseFiles: string[];
  ownerFiles: string[];
}

/** The files that suit the project, were asked for, or are installed already: an upgrade removes no optional part. */
async function chooseFiles(
  { repository, applied, choices, policy }: Installation,
  release: Release,
): Promise<Map<string, Shipped>> {
  const files = [...shippedFiles(release, choices, policy)];
  const installed = [...(applied?.releaseFiles ?? []), ...(applied?.ownerFiles ?? [])];
  const held = files.flatMap(([path, { offer }]) => (offer !== undefined && installed.includes(path) ? [offer] : []));
  // Skip .ledgerline/, where a staged release's VERSION would be mistaken for the project's.
  const paths = (await listWorkingPaths(repository, [])).filter((path) => !path.startsWith(`${HOME_PATH}/`));
  const taken = offersTaken(readCatalog(release), [...(choices.with ?? []), ...held, ...WRITER_JOBS], paths);
  return new Map(files.filter(([, { offer }]) => offer === undefined || taken.has(offer)));
}

/** The files as the applied release shipped them. Those that a damaged one has lost are left out. */
async function readBaseFiles(
  repository: Repository,
  applied: Applied,
  policy: Policy,
): Promise<{ files: Map<string, Shipped>; isDamaged: boolean }> {
  const base = await loadBaseRelease(repository, applied.version);
  const isDamaged = releaseDamageIn(base).length > 0;
  try {
    return { files: shippedFiles(base, applied, policy), isDamaged };
  } catch (error) {
    // A damaged catalog can't be read, or lists a rule that is gone.
    if (isDamaged && error instanceof Failure) return { files: new Map(), isDamaged };
    throw error;
  }
}

/** Plans the files that come from the release's templates, and lists which are the release's and which the owner's. */
export async function planShippedFiles(
  installation: Installation,
  decisions: ReadonlyMap<string, Decision>,
): Promise<ShippedPlan> {
  const { repository, applied, release, asked, policy } = installation;
  const { root } = repository;
  const shipped = release && (await chooseFiles(installation, release));
  const previous = applied?.releaseFiles.length ? await readBaseFiles(repository, applied, policy) : undefined;
  const paths = unique([...(shipped?.keys() ?? []), ...(applied?.releaseFiles ?? [])]);
  const decidable = paths.filter((path) => shipped?.get(path)?.whose !== "owner");
  const stray = [...decisions.keys()].find((path) => !decidable.includes(path));
  if (stray !== undefined)
    throw usageError(
      `${stray} is not one of the release's files, so there is nothing to keep or take.${didYouMean(stray, decidable)}`,
    );

  const plan: ShippedPlan = { items: [], releaseFiles: [], ownerFiles: [...(applied?.ownerFiles ?? [])] };
  for (const path of paths) {
    const next = shipped?.get(path);
    const exists = readStat(join(root, path)) !== undefined;
    if (next?.whose === "owner") {
      if (plan.ownerFiles.includes(path)) continue;
      plan.ownerFiles.push(path);
      plan.items.push(
        ...(exists
          ? [{ action: "keep" as const, path, why: "yours", steps: [] }]
          : itemOf(path, planFile(resolveInProject(root, path), next.text), { after: next.text })),
      );
      continue;
    }
    // A file that the owner deleted stays deleted, until they name it in --with.
    const isWantedBack = !exists && asked.includes(next?.offer ?? "");
    const wasShipped = Boolean(applied?.releaseFiles.includes(path)) && !isWantedBack;
    const base = wasShipped ? previous?.files.get(path)?.text : undefined;
    const isBaseLost = wasShipped && base === undefined && previous?.isDamaged;
    const items = await planReleaseFile(repository, path, { base, isBaseLost, next: next?.text }, decisions.get(path));
    plan.items.push(...items);
    if (next && (base !== undefined || isBaseLost || items[0]?.action !== "keep")) plan.releaseFiles.push(path);
  }
  return plan;
}
