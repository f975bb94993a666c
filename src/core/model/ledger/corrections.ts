import { addTo, byText } from "../../../lib/base/text.ts";
import type { EntrySummary } from "./entry.ts";

/** The title of a correction that leaves the title as it is. Any other title replaces the corrected entry's. */
export function titleOfCorrection(id: string): string {
  // A pack's entry was written before it had the pack's name in front.
  return `Correction of ${id.slice(id.indexOf("/") + 1)}`;
}

function corrected<T extends EntrySummary>(entry: T, { title, tags, extra, relations }: EntrySummary): T {
  const keepsTitle = relations.corrects?.some((id) => title === titleOfCorrection(id));
  const fields = Object.entries({ ...entry.extra, ...extra }).filter(([key]) => extra[key] !== "");
  return {
    ...entry,
    title: keepsTitle ? entry.title : title,
    tags: tags.length > 0 ? tags : entry.tags,
    extra: Object.fromEntries(fields),
  };
}

/** `promote` copies its incident's title and tags. A copy of any of the incident's versions follows to the last one. */
function withCopiesCorrected<T extends EntrySummary>(promotion: T, versions: readonly T[] = []): T {
  const last = versions.at(-1);
  if (!last) return promotion;
  return {
    ...promotion,
    title: versions.some(({ title }) => title === promotion.title) ? last.title : promotion.title,
    tags: versions.some(({ tags }) => tags.join() === promotion.tags.join()) ? last.tags : promotion.tags,
  };
}

/**
 * The entries as every reader shows them. The index follows from the files alone, so the order of landing can't decide
 * between two corrections: the later one also names the earlier ones, and so names more.
 */
export function withCorrections<T extends EntrySummary>(entries: readonly T[]): readonly T[] {
  const corrections = entries.filter(({ relations }) => relations.corrects);
  if (corrections.length === 0) return entries;
  const withdrawn = new Set(entries.flatMap(({ relations }) => relations.withdraws ?? []));
  const ids = new Set(corrections.map(({ id }) => id));
  const earlierCount = ({ relations }: T): number => relations.corrects?.filter((id) => ids.has(id)).length ?? 0;
  corrections.sort((a, b) => earlierCount(a) - earlierCount(b) || byText(a.date, b.date) || byText(a.id, b.id));
  const byTarget = new Map<string, T[]>();
  for (const one of corrections.filter(({ id }) => !withdrawn.has(id)))
    for (const id of one.relations.corrects ?? []) if (!ids.has(id)) addTo(byTarget, id, one);
  const versions = new Map<string, T[]>();
  for (const entry of entries.filter(({ id }) => byTarget.has(id))) {
    const own = [entry];
    for (const one of byTarget.get(entry.id) ?? []) own.push(corrected(own.at(-1) ?? entry, one));
    versions.set(entry.id, own);
  }
  return entries.map((entry) => {
    const incidents = entry.rule === undefined ? undefined : entry.relations.promotes;
    const followed = incidents?.reduce((one, id) => withCopiesCorrected(one, versions.get(id)), entry) ?? entry;
    return byTarget.get(entry.id)?.reduce(corrected, followed) ?? followed;
  });
}
