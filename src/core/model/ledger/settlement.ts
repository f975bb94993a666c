import { addTo } from "../../../lib/base/text.ts";
import { longerValues, type MessageField } from "../../../lib/formats/commit-message.ts";
import { type LedgerLine, readLineValues } from "./line.ts";

interface CommitMessage {
  id: string;
  fields: readonly MessageField[];
}

export interface SettledLine {
  line: LedgerLine;
  /** The commit that has the `Ledger-For:` line. */
  by: string;
}

export interface Waiver {
  code: string;
  why: string;
  by: string;
}

const MIN_ID_LENGTH = 7;

/** The `Ledger-For:` and `Ledger-Waive:` lines by which later commits settle earlier ones. */
export class Settlements {
  private readonly lines = new Map<string, (SettledLine & { commit: string })[]>();
  private readonly waivers = new Map<string, (Waiver & { commit: string })[]>();

  constructor(newestFirst: Iterable<CommitMessage>) {
    for (const { id: by, fields } of newestFirst) {
      for (const field of fields) {
        const { key } = field;
        if (key !== "ledger-for" && key !== "ledger-waive") continue;
        // A forge that wraps a description can leave a full commit id alone on its line, or with only the code.
        const isWhole = (text: string): boolean => text.split(/\s+/).length >= (key === "ledger-for" ? 2 : 3);
        const value = [field.value, ...longerValues(field)].find(isWhole) ?? "";
        const [, typed, rest = ""] = /^([\da-f]{7,64})\s+(.*)$/is.exec(value) ?? [];
        if (!typed) continue;
        const commit = typed.toLowerCase();
        const [, code, why = ""] = /^(\S+)\s+(.+)$/s.exec(rest) ?? [];
        const line = key === "ledger-for" ? readLineValues([rest]) : undefined;
        if (line) addByCommit(this.lines, { commit, line, by });
        else if (code) addByCommit(this.waivers, { commit, code, why, by });
      }
    }
  }

  lineFor(commit: string): SettledLine | undefined {
    return findByCommit(this.lines, commit)[0];
  }

  waiversFor(commit: string, code: string): Waiver[] {
    return findByCommit(this.waivers, commit).filter((waiver) => waiver.code === code);
  }
}

function addByCommit<T extends { commit: string }>(byPrefix: Map<string, T[]>, item: T): void {
  addTo(byPrefix, item.commit.slice(0, MIN_ID_LENGTH), item);
}

function findByCommit<T extends { commit: string }>(byPrefix: Map<string, T[]>, commit: string): T[] {
  return (byPrefix.get(commit.slice(0, MIN_ID_LENGTH)) ?? []).filter((item) => commit.startsWith(item.commit));
}
