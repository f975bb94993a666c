import { amendmentsOf } from "../checks/amendments.ts";
import { landedVersions, readEntryFile } from "../checks/entry-files.ts";
import { rightValueOf } from "../checks/line.ts";
import { settingsOf } from "../config/read-config.ts";
import type { Rfc } from "../kernel/rfc.ts";
import type { Entry } from "../ledger/entry.ts";
import { lineValue } from "../ledger/line.ts";
import { type ListedEntry, standingText, withStatus } from "../ledger/status.ts";
import { matchesPath } from "../text/glob.ts";
import { valueOr } from "../text/reading.ts";
import { catalogOfFiles } from "./catalog.ts";
import type { Verdict } from "./judge.ts";

export interface TextChange {
  path: string;
  before: string;
  after: string;
}

export interface StandingRule {
  source: string;
  text: string;
}

/** What a reviewer should see of a change, beside its findings. */
export interface Review {
  entries: (Entry & { path: string })[];
  statusChanges: { id: string; title: string; from: string; to: string }[];
  kernel: TextChange[];
  rfcs: (Rfc & { text: string })[];
  policyChanges: { key: string; from: string; to: string }[];
  standingRules: StandingRule[];
  /** The line that lands this change. */
  line: string;
}

function policyChanges({ change: { config, policy } }: Verdict): Review["policyChanges"] {
  if (!config) return [];
  if (config.isAdoption) return [{ key: "config", from: "none", to: "adopted" }];
  const after = valueOr(config.sides.result);
  if (!after) return [{ key: "config", from: "valid", to: config.sides.result ? "invalid" : "deleted" }];
  const shown = (value: string | string[] | undefined): string =>
    Array.isArray(value) ? `[${value.join(", ")}]` : (value ?? "");
  // On a branch that is behind, what the target has changed since is not this change's doing.
  const others = [policy, ...config.sides.bases.flatMap((base) => valueOr(base) ?? [])].map(settingsOf);
  return [...settingsOf(after)]
    .filter(([key, value]) => others.every((settings) => shown(settings.get(key)) !== shown(value)))
    .map(([key, value]) => ({ key, from: shown(others[0]?.get(key)), to: shown(value) }));
}

/** The paths that differ from the target and from each base. */
export async function touchedPaths({ sources, trees }: Verdict["setting"]): Promise<string[]> {
  const lists = await Promise.all(
    [...new Set([...trees.bases, trees.target])].map((tree) =>
      sources.repository.trees.differences(tree, trees.result),
    ),
  );
  const [first = [], ...others] = lists.map((differences) => differences.map(({ path }) => path));
  const sets = others.map((paths) => new Set(paths));
  return first.filter((path) => sets.every((paths) => paths.has(path))).sort();
}

function statusChanges(before: readonly ListedEntry[], after: readonly ListedEntry[]): Review["statusChanges"] {
  const was = new Map(before.map((entry) => [entry.id, standingText(entry)]));
  return after
    .map((entry) => ({ id: entry.id, title: entry.title, from: was.get(entry.id) ?? "", to: standingText(entry) }))
    .filter(({ from, to }) => from !== "" && from !== to);
}

export async function reviewOf(verdict: Verdict): Promise<Review> {
  const { setting, change } = verdict;
  const { repository } = setting.sources;
  const drafts = change.entries
    .filter((entry) => landedVersions(entry).length === 0)
    .flatMap(({ files }) => files.result);
  const added = drafts.flatMap((file) => {
    const entry = valueOr(readEntryFile(file));
    return entry ? [{ entry, file }] : [];
  });
  const { entries: landed } = await catalogOfFiles(
    repository,
    await repository.trees.files(setting.ledgers.target.tree),
  );
  const after = withStatus([...landed, ...added.map(({ entry, file }) => ({ ...entry, path: file.name }))]);
  const landedIds = new Set(landed.map(({ id }) => id));
  const touched = await touchedPaths(setting);
  const standing = after.filter(
    ({ id, status, paths }) =>
      status === "active" && landedIds.has(id) && paths.length > 0 && touched.some((path) => matchesPath(paths, path)),
  );
  const amended = amendmentsOf(change).map(({ path }) => path);
  const described = change.messages.find(({ source }) => source === "description");
  const rfcs = change.citations.flatMap(({ inResult }) => inResult);
  return {
    entries: added.map(({ entry, file }) => ({ ...entry, path: file.path })),
    statusChanges: statusChanges(withStatus(landed), after),
    kernel: change.kernel
      .filter(({ path, resultPath }) => amended.includes(path) || amended.includes(resultPath))
      .map(({ resultPath: path, text }) => ({
        path,
        before: (text.bases.length === 1 ? text.bases[0] : text.target) ?? "",
        after: text.result ?? "",
      })),
    rfcs: await Promise.all(
      rfcs.map(async (rfc) => ({ ...rfc, text: (await repository.trees.text(setting.trees.result, rfc.path)) ?? "" })),
    ),
    policyChanges: policyChanges(verdict),
    standingRules: standing.map(({ id, rule = "" }) => ({ source: id, text: rule })),
    line: `Ledger: ${described ? rightValueOf(described, change) : lineValue(added.map(({ entry }) => entry.id))}`,
  };
}
