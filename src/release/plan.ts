import { join } from "node:path";
import { HOME_PATH, LAUNCHER_PATH, RELEASES_PATH } from "../config/paths.ts";
import { placeInside, statOf } from "../files/read.ts";
import { workingCatalog } from "../gates/working-ledger.ts";
import { workingRuleTexts } from "../gates/working-rules.ts";
import { INDEX_NAME, writeIndex } from "../ledger/rule-index.ts";
import { readRulebook, rulesIn, textsAfter } from "../rules/rulebook.ts";
import { staleTriggerIndexes } from "../rules/trigger-index.ts";
import { isDerived } from "../text/derived-table.ts";
import { wrongCall } from "../text/failure.ts";
import { unique } from "../text/plain.ts";
import { didYouMean } from "../text/spelling.ts";
import { adviceOn } from "./advice.ts";
import { agentFittings, agentsFilePath, wiredAgents } from "./agent-files.ts";
import { appliedText } from "./applied.ts";
import { launcherFor, planClone } from "./clone.ts";
import { blockFitting, type Fitting, planFitting, wholeFitting } from "./fittings.ts";
import { forgeWiring } from "./forge-files.ts";
import { hookSite, planHooks } from "./hooks.ts";
import { findRelease, type Installation } from "./installation.ts";
import { APPLIED_PATH } from "./layout.ts";
import { textIn } from "./release.ts";
import { shippedFiles } from "./shipped.ts";
import { type Item, itemOf, putFile } from "./steps.ts";
import { type Decision, planReleaseFile } from "./three-way.ts";

export interface Plan {
  items: Item[];
  /** What only the owner can do. */
  advice: string[];
}

interface ShippedPlan {
  items: Item[];
  releaseFiles: string[];
  ownerFiles: string[];
}

async function planShipped(
  { repository, applied, release, choices, policy }: Installation,
  decisions: ReadonlyMap<string, Decision>,
): Promise<ShippedPlan> {
  const { root } = repository;
  const shipped = release ? shippedFiles(release, choices, policy) : undefined;
  const previous = applied?.releaseFiles.length
    ? shippedFiles(findRelease(repository, applied.version), applied, policy)
    : undefined;
  const paths = unique([...(shipped?.keys() ?? []), ...(applied?.releaseFiles ?? [])]);
  const decidable = paths.filter((path) => shipped?.get(path)?.whose !== "owner");
  const stray = [...decisions.keys()].find((path) => !decidable.includes(path));
  if (stray !== undefined)
    throw wrongCall(
      `${stray} is not one of the release's files, so there is nothing to keep or take.${didYouMean(stray, decidable)}`,
    );

  const plan: ShippedPlan = { items: [], releaseFiles: [], ownerFiles: [...(applied?.ownerFiles ?? [])] };
  for (const path of paths) {
    const next = shipped?.get(path);
    const exists = statOf(join(root, path)) !== undefined;
    if (next?.whose === "owner") {
      if (plan.ownerFiles.includes(path)) continue;
      plan.ownerFiles.push(path);
      plan.items.push(
        ...(exists
          ? [{ action: "keep" as const, path, why: "yours", steps: [] }]
          : itemOf(path, putFile(placeInside(root, path), next.text), { after: next.text })),
      );
      continue;
    }
    const base = applied?.releaseFiles.includes(path) ? previous?.get(path)?.text : undefined;
    const items = await planReleaseFile(repository, path, { base, next: next?.text }, decisions.get(path));
    plan.items.push(...items);
    if (next && (base !== undefined || items[0]?.action !== "keep")) plan.releaseFiles.push(path);
  }
  return plan;
}

async function ownFittings({ repository, release, policy, wants }: Installation): Promise<Fitting[]> {
  const index = `${policy.ledger.dir}/${INDEX_NAME}`;
  const { scripts } = await hookSite(repository);
  const pattern = (path: string): string => (path.includes(" ") ? JSON.stringify(`/${path}`) : `/${path}`);
  const attributes = [
    `${pattern(index)} merge=ledgerline`,
    "**/.agents/rules.md merge=ledgerline",
    ...(wants("agents") ? [`${pattern(agentsFilePath(repository.root))} merge=ledgerline`] : []),
    ...[`${HOME_PATH}/bin`, ...scripts].map((folder) => `${pattern(`${folder}/*`)} text=auto eol=lf`),
    "ledgerline.sh text eol=lf",
    `/${RELEASES_PATH}/** -text linguist-generated`,
  ];
  const unignored =
    '# Projects often ignore "bin" and "lib", and all of this must be committed.\n!/bin/\n!/releases/\n!/releases/**\n.DS_Store\n';
  const fittings = [
    blockFitting(".gitattributes", "hash", release && attributes.join("\n"), "a marked block"),
    wholeFitting(`${HOME_PATH}/.gitignore`, release && unignored),
    wholeFitting(`${HOME_PATH}/config.schema.json`, release && textIn(release, "config.schema.json")),
    wholeFitting(LAUNCHER_PATH, release && launcherFor(release), { executable: true }),
  ];
  if (!release || statOf(join(repository.root, index))) return fittings;
  return [wholeFitting(index, writeIndex((await workingCatalog(repository, policy.ledger.dir)).entries)), ...fittings];
}

/** What follows from the rules as they will be once the plan is carried out. */
async function derivedFittings(
  { repository, release, choices, wants }: Installation,
  planned: readonly Item[],
): Promise<Fitting[]> {
  const edits = planned.filter(({ steps }) => steps.length > 0).map(({ path, after }) => [path, after] as const);
  const texts = textsAfter(await workingRuleTexts(repository), edits);
  const book = readRulebook(texts);
  const stale = staleTriggerIndexes(book, texts).filter(({ actual }) => actual === undefined || isDerived(actual));
  return [
    ...stale.map(({ path, expected }) =>
      wholeFitting(path, release || rulesIn(book).length > 0 ? expected : undefined),
    ),
    ...agentFittings(repository.root, release ? wiredAgents(choices) : [], wants("agents") ? book : undefined),
  ];
}

/** Compares the applied release, the requested one and the project. It writes nothing. */
export async function planInstallation(
  installation: Installation,
  decisions: ReadonlyMap<string, Decision>,
): Promise<Plan> {
  const { repository, release, choices, applied, wants } = installation;
  const { items, ...files } = await planShipped(installation, decisions);
  const forge = forgeWiring(installation);
  // Hooks that someone installed by hand, in a project that leaves them out, are theirs.
  const leavesHooks = release && !wants("hooks") && (applied?.without.includes("hooks") ?? true);
  const hooks = leavesHooks ? { items: [], advice: [] } : await planHooks(repository, wants("hooks"));
  const record = wholeFitting(
    APPLIED_PATH,
    release && appliedText({ ...applied, format: 1, version: release.version, ...choices, ...files }),
  );
  const fitted = [
    ...(await derivedFittings(installation, items)),
    ...forge.fittings,
    ...(await ownFittings(installation)),
    record,
  ].flatMap((fitting) => planFitting(repository.root, fitting));
  const clone = await planClone(repository, release);
  return {
    // Hooks come after what they run, and go before it.
    items: release ? [...items, ...fitted, ...clone, ...hooks.items] : [...hooks.items, ...items, ...fitted, ...clone],
    advice: release ? [...(await adviceOn(installation)), ...hooks.advice, ...forge.advice] : [],
  };
}
