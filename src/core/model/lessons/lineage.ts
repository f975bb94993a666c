import { addTo, unique } from "../../../lib/base/text.ts";
import { idsIn } from "../../../lib/formats/values.ts";
import type { Guard } from "../../guards/registry.ts";
import { RELATIONS, type Relation } from "../ledger/entry.ts";
import { type Arrivals, type EntryOrder, orderOfEvents } from "../ledger/order.ts";
import type { ListedEntry } from "../ledger/status.ts";
import { idInPack } from "../packs/names.ts";
import { type AgentDocument, bodyOf } from "../rules/document.ts";
import { type Rulebook, rulesIn } from "../rules/rulebook.ts";

export interface EntryLink {
  relation: Relation;
  entry: ListedEntry;
}

/** Why a guard has nothing left to refuse. */
export const DEAD_CAUSES = {
  "no-file": "it reaches no file",
  "text-gone": "the text that it requires is in no file",
  "test-dropped": "its test was dropped",
} as const;
export type DeadCause = keyof typeof DEAD_CAUSES;

/** The relations between entries, and the documents that cite each entry. */
export class Lineage {
  private readonly byId = new Map<string, ListedEntry>();
  private readonly later = new Map<string, EntryLink[]>();
  private readonly rulesById = new Map<string, AgentDocument[]>();
  private citing: Map<string, AgentDocument[]> | undefined;
  private readonly rulesInForce: ReadonlySet<AgentDocument>;
  /** Sorts entries as they happened. */
  readonly order: EntryOrder;
  readonly deadGuards: ReadonlyMap<Guard, DeadCause>;
  readonly arrivals: Arrivals;

  constructor(
    readonly entries: readonly ListedEntry[],
    private readonly book: Rulebook,
    { deadGuards = new Map(), arrivals = new Map() }: Partial<Pick<Lineage, "deadGuards" | "arrivals">> = {},
  ) {
    this.deadGuards = deadGuards;
    this.arrivals = arrivals;
    this.order = orderOfEvents(entries, arrivals);
    this.rulesInForce = new Set(rulesIn(book));
    for (const entry of entries) {
      this.byId.set(entry.id, entry);
      for (const relation of Object.keys(entry.relations) as Relation[])
        for (const id of entry.relations[relation] ?? []) addTo(this.later, id, { relation, entry });
    }
    for (const rule of this.rulesInForce) for (const id of unique(rule.from)) addTo(this.rulesById, id, rule);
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
    return unique([...document.from, ...idsIn(bodyOf(document)).map((id) => idInPack(document.pack, id))]).flatMap(
      (id) => this.byId.get(id) ?? [],
    );
  }

  documentsFrom({ id }: ListedEntry): AgentDocument[] {
    if (!this.citing) {
      this.citing = new Map();
      for (const document of this.book.documents)
        for (const entry of this.behind(document)) addTo(this.citing, entry.id, document);
    }
    return this.citing.get(id) ?? [];
  }

  /** Whether a document is a rule in force: not a proposal, and not switched off. */
  isInForce(document: AgentDocument): boolean {
    return this.rulesInForce.has(document);
  }

  /** The rules in force that name an entry in `from`. A mention in a rule's text is not enough. */
  rulesFrom({ id }: ListedEntry): AgentDocument[] {
    return this.rulesById.get(id) ?? [];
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
  corrects: "corrected by",
};
