import { addTo, unique } from "../../../lib/base/text.ts";
import { idsIn } from "../../../lib/formats/values.ts";
import type { Guard } from "../../guards/registry.ts";
import { RELATIONS, type Relation } from "../ledger/entry.ts";
import { type EntryOrder, orderOfEvents } from "../ledger/order.ts";
import type { ListedEntry } from "../ledger/status.ts";
import { type AgentDocument, bodyOf } from "../rules/document.ts";
import { type Rulebook, rulesIn } from "../rules/rulebook.ts";

export interface EntryLink {
  relation: Relation;
  entry: ListedEntry;
}

/** The relations between entries, and the documents that cite each entry. */
export class Lineage {
  private readonly byId = new Map<string, ListedEntry>();
  private readonly later = new Map<string, EntryLink[]>();
  private readonly citing = new Map<string, AgentDocument[]>();
  private readonly cited = new Map<AgentDocument, string[]>();
  private readonly rulesInForce: ReadonlySet<AgentDocument>;
  /** Sorts entries as they happened. */
  readonly order: EntryOrder;

  constructor(
    readonly entries: readonly ListedEntry[],
    book: Rulebook,
    /** The `require-text` guards that match nothing today. */
    readonly guardsMatchingNothing: ReadonlySet<Guard> = new Set(),
  ) {
    this.order = orderOfEvents(entries);
    this.rulesInForce = new Set(rulesIn(book));
    for (const entry of entries) {
      this.byId.set(entry.id, entry);
      for (const relation of Object.keys(entry.relations) as Relation[])
        for (const id of entry.relations[relation] ?? []) addTo(this.later, id, { relation, entry });
    }
    for (const document of book.documents) {
      const mentioned = idsIn(bodyOf(document));
      const ids = unique([...document.from, ...mentioned]).filter((id) => this.byId.has(id));
      this.cited.set(document, ids);
      for (const id of ids) addTo(this.citing, id, document);
    }
  }

  get(id: string): ListedEntry | undefined {
    return this.byId.get(id);
  }

  earlierThan({ relations }: ListedEntry): EntryLink[] {
    return RELATIONS.flatMap((relation) =>
      (relations[relation] ?? []).flatMap((id) => this.byId.get(id) ?? []).map((entry) => ({ relation, entry })),
    );
  }

  laterThan({ id }: ListedEntry): EntryLink[] {
    return (this.later.get(id) ?? []).toSorted((a, b) => this.order(a.entry, b.entry));
  }

  /** The entries that a document comes from, or names in its text. */
  behind(document: AgentDocument): ListedEntry[] {
    return (this.cited.get(document) ?? []).flatMap((id) => this.byId.get(id) ?? []);
  }

  documentsFrom({ id }: ListedEntry): AgentDocument[] {
    return this.citing.get(id) ?? [];
  }

  /** Whether a document is a rule in force: not a proposal, and not switched off. */
  isInForce(document: AgentDocument): boolean {
    return this.rulesInForce.has(document);
  }

  rulesFrom(entry: ListedEntry): AgentDocument[] {
    return this.documentsFrom(entry).filter((document) => this.isInForce(document));
  }

  /** The given entries, all that they follow from, and all that follow from any of those; oldest first. */
  chainOf(start: readonly ListedEntry[]): ListedEntry[] {
    const chain = new Set(start);
    for (const entry of chain) for (const link of this.earlierThan(entry)) chain.add(link.entry);
    for (const entry of chain) for (const link of this.laterThan(entry)) chain.add(link.entry);
    return [...chain].sort(this.order);
  }
}

/** Each relation in words, from the earlier entry's point of view. */
export const REVERSE_RELATION_WORDS: Record<Relation, string> = {
  promotes: "given its rule by",
  supersedes: "superseded by",
  withdraws: "withdrawn by",
  recurs: "happened again as",
  redacts: "redacted by",
};
