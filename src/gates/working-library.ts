import type { Policy } from "../config/policy.ts";
import { readCache, writeCache } from "../files/cache.ts";
import { readProjectText } from "../files/read.ts";
import type { Repository } from "../git/repository.ts";
import type { Rfc } from "../kernel/rfc.ts";
import { rfcLabel } from "../kernel/rfc.ts";
import type { Entry, EntrySummary } from "../ledger/entry.ts";
import { readEntry } from "../ledger/entry.ts";
import type { ListedEntry, Standing } from "../ledger/status.ts";
import type { AgentDocument } from "../rules/document.ts";
import { readRulebook } from "../rules/rulebook.ts";
import { splitFrontMatter } from "../text/front-matter.ts";
import { unique } from "../text/plain.ts";
import { valueOr } from "../text/reading.ts";
import type { Searchable, Stems } from "../text/search.ts";
import { stemsOf } from "../text/search.ts";
import type { CatalogSource } from "./catalog.ts";
import { workingRfcs } from "./working-rfcs.ts";
import { workingRuleTexts } from "./working-rules.ts";

/** Something that can be looked up: an entry, a rule or another document, or an RFC. */
export interface Findable extends Searchable {
  kind: string;
  /** An ID, or a document's name. */
  id: string;
  title: string;
  path: string;
  status: string | undefined;
  text: () => Promise<string>;
}

export interface Library {
  items: Findable[];
  vocabulary: string[];
}

type Indexed = [key: string, head: Stems, body: Stems];

interface Cached {
  entries: Indexed[];
  vocabulary: string;
}

const WORTH_CACHING = 50;

export function headOfEntry({ id, title, rule = "", tags }: EntrySummary): string {
  return [id, title, rule === title ? "" : rule, ...tags].join(" ");
}

export function bodyOfEntry({ body, paths, extra }: Entry): string {
  return [body, ...paths, ...Object.values(extra).filter((value) => typeof value === "string")].join("\n\n");
}

export function weightOf({ status }: Standing): number {
  return status === "withdrawn" || status === "superseded" ? 0.6 : 1;
}

export function documentItems(
  documents: readonly AgentDocument[],
  rfcs: readonly (Rfc & { text: string })[],
  vocabulary: Set<string>,
): Findable[] {
  const item = (head: string, text: string, about: Omit<Findable, keyof Searchable | "text">): Findable => ({
    ...about,
    head: stemsOf(`${about.id} ${about.title} ${head}`, vocabulary),
    body: stemsOf(text, vocabulary),
    weight: 1,
    text: async () => text,
  });
  return [
    ...documents.map((one) => {
      const { kind, name: id, title, path, trigger, topic = "", claim = "", content } = one;
      const text = typeof content === "string" ? content : content.map((atom) => atom.text).join("\n\n");
      return item(`${trigger} ${topic} ${claim}`, text, { kind, id, title, path, status: undefined });
    }),
    ...rfcs.map(({ number, title, path, status, text }) =>
      item("", valueOr(splitFrontMatter(text))?.body ?? text, {
        kind: "rfc",
        id: `RFC-${rfcLabel(number)}`,
        title,
        path,
        status,
      }),
    ),
  ];
}

/** Each entry's stems are kept by its file's version, so a new entry costs the reading of that one alone. */
export async function workingLibrary(
  project: { repository: Repository; policy: Policy },
  entries: readonly ListedEntry[],
  sources: readonly CatalogSource[],
): Promise<Library> {
  const { repository, policy } = project;
  const cached = readCache<Cached>(repository.stateDir, "search");
  const known = new Map<string | undefined, Indexed>(cached?.entries.map((indexed) => [indexed[0], indexed]));
  const sourceAt = new Map(sources.map((source) => [source.path, source]));
  const added = new Set<string>();
  const kept: Indexed[] = [];
  const items: Findable[] = [];
  let misses = 0;
  for (const entry of entries) {
    const source = sourceAt.get(entry.path);
    const whole = async (): Promise<Entry | undefined> => valueOr(readEntry(entry.path, (await source?.text()) ?? ""));
    let indexed = known.get(source?.key);
    if (!indexed) {
      const read = await whole();
      indexed = [source?.key ?? "", stemsOf(headOfEntry(entry), added), stemsOf(read ? bodyOfEntry(read) : "", added)];
      if (source?.key !== undefined) misses++;
    }
    if (source?.key !== undefined) kept.push(indexed);
    const { id, title, rule, status } = entry;
    const text = async (): Promise<string> => `${rule === title ? "" : (rule ?? "")}\n\n${(await whole())?.body ?? ""}`;
    items.push({
      kind: "entry",
      id,
      title,
      path: `${policy.ledger.dir}/${entry.path}`,
      status,
      head: indexed[1],
      body: indexed[2],
      weight: weightOf(entry),
      text,
    });
  }
  const stored = cached?.vocabulary.split(" ") ?? [];
  if (misses > WORTH_CACHING)
    writeCache(repository.stateDir, "search", { entries: kept, vocabulary: unique([...stored, ...added]).join(" ") });

  const { documents } = readRulebook(await workingRuleTexts(repository));
  const rfcs = workingRfcs(project).map((rfc) => ({ ...rfc, text: readProjectText(repository.root, rfc.path) ?? "" }));
  items.push(...documentItems(documents, rfcs, added));
  return { items, vocabulary: [...stored, ...added] };
}
