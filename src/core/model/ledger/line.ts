import { withoutSecrets } from "../../../lib/base/secrets.ts";
import { clip, oneLine, printable, unique } from "../../../lib/base/text.ts";
import { listItems, longerValues, type MessageField } from "../../../lib/formats/commit-message.ts";
import { isId } from "../../../lib/formats/values.ts";
import { isPlaceholder } from "./id.ts";

/** What all the `Ledger:` lines of one message say together. */
export type LedgerLine =
  | { kind: "none"; isSync: boolean }
  | {
      kind: "ids";
      ids: string[];
      /** IDs that may be wrapped prose; unknown ones are ignored. */
      doubtful?: string[];
    }
  | {
      kind: "new";
      titles: string[];
      ids: string[];
      /** The titles with their next lines, which a forge's wrapping may have split off. */
      longerTitles?: string[];
    }
  | { kind: "malformed"; cause: string /** The pull request template's line, untouched. */; isTodo?: true };

export const SYNC_LINE = "Ledger: none - sync";

function malformed(cause: string): LedgerLine {
  return { kind: "malformed", cause };
}

export function readLineValues(values: readonly string[]): LedgerLine | undefined {
  if (values.length === 0) return undefined;
  const ids: string[] = [];
  const titles: string[] = [];
  let saysNone = false;
  for (const value of values) {
    if (/^new(?:[\s:]|$)/i.test(value)) {
      const title = value.slice(3).replace(/^[\s:\u2013\u2014-]+/, "");
      if (/^(?:<[^<>]*>|\.*|…)$/.test(title)) return malformed("`new` needs a title after it");
      titles.push(title);
      continue;
    }
    const items = listItems(value);
    if (items.length === 0) return malformed("it is empty");
    for (const item of items) {
      if (item.toLowerCase() === "none") saysNone = true;
      else if (isId(item) && !isPlaceholder(item)) ids.push(item.toUpperCase());
      else if (saysNone) return malformed("a note after `none` needs a dash or parentheses");
      else {
        const cause = `"${clip(item, 40)}" is neither \`none\` nor an entry's ID`;
        return item === "TODO" ? { kind: "malformed", cause, isTodo: true } : malformed(cause);
      }
    }
  }
  if (saysNone && ids.length + titles.length > 0) return malformed("it says `none` beside an entry");
  if (saysNone) return { kind: "none", isSync: values.every((value) => /^none\W+sync\W*$/i.test(value)) };
  return titles.length > 0 ? { kind: "new", titles, ids: unique(ids) } : { kind: "ids", ids: unique(ids) };
}

function isAnswer(line: LedgerLine | undefined): boolean {
  return line?.kind === "none" || line?.kind === "ids";
}

/** Rejoins a wrapped field: its value, plus as many following lines as still parse as a list. */
function unwrapped(field: MessageField): string {
  return longerValues(field).findLast((value) => isAnswer(readLineValues([value]))) ?? field.value;
}

/** If the `Ledger:` lines don't parse together, drops those that may be wrapped prose. */
function withoutProse(fields: readonly MessageField[]): readonly MessageField[] {
  const read = (some: readonly MessageField[]): LedgerLine | undefined => readLineValues(some.map(unwrapped));
  const certain = fields.filter(({ mayBeProse }) => !mayBeProse);
  const readingAs = (...kinds: (string | undefined)[]): MessageField[] =>
    fields.filter((field) => !field.mayBeProse || kinds.includes(read([field])?.kind));
  if (certain.length === fields.length) return fields;
  return (
    [fields, readingAs("ids"), readingAs("none"), certain].find((some) => isAnswer(read(some))) ??
    [fields, certain].find((some) => read(some)?.kind === "new") ??
    fields
  );
}

/** Parses a message's `Ledger:` lines, with the same result whether or not a forge has wrapped them. */
export function ledgerLineOf(fields: readonly MessageField[]): LedgerLine | undefined {
  const all = fields.filter(({ key }) => key === "ledger");
  const lines = withoutProse(all);
  const line = readLineValues(lines.map(unwrapped));
  if (line?.kind === "new") {
    const longer = lines.flatMap(longerValues).map((value) => readLineValues([value]));
    const longerTitles = longer.flatMap((one) => (one?.kind === "new" ? one.titles : []));
    return longerTitles.length > 0 ? { ...line, longerTitles } : line;
  }
  if (line?.kind !== "ids") return line?.kind === "none" ? line : readLineValues(lines.map(({ value }) => value));
  const certain = lines.filter(({ mayBeProse }) => !mayBeProse || all.length === 1);
  const certainIds = certain.flatMap(({ value }) => citedIds(readLineValues([value])));
  const doubtful = line.ids.filter((id) => !certainIds.includes(id));
  return doubtful.length > 0 ? { ...line, doubtful } : line;
}

/** A title without what two people would type differently: case, spacing, quotes around it and a final period. */
function titleKey(title: string): string {
  return oneLine(printable(withoutSecrets(title)))
    .normalize("NFC")
    .toLowerCase()
    .replace(/^["'“‘]+|["'”’.]{1,3}$/g, "");
}

/** Reads each `new <title>` as the ID of the added entry that has that title. Other titles stay. */
export function withRecordedTitles(
  line: LedgerLine & { kind: "new" },
  added: readonly { id: string; title: string }[],
): LedgerLine {
  const recording = (title: string): string[] => {
    const keys = [title, ...(line.longerTitles ?? []).filter((one) => one.startsWith(`${title} `))].map(titleKey);
    return added.filter((entry) => keys.includes(titleKey(entry.title))).map(({ id }) => id);
  };
  const ids = unique([...line.ids, ...line.titles.flatMap(recording)]);
  const titles = line.titles.filter((title) => recording(title).length === 0);
  return titles.length > 0 ? { ...line, titles, ids } : { kind: "ids", ids };
}

export function citedIds(line: LedgerLine | undefined): string[] {
  return line?.kind === "ids" || line?.kind === "new" ? line.ids : [];
}

export function lineValue(ids: readonly string[]): string {
  return ids.length === 0 ? "none" : ids.join(", ");
}
