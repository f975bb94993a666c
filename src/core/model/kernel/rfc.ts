import type { Problem } from "../../../lib/base/result.ts";
import { unique, unixText } from "../../../lib/base/text.ts";
import { listItems, longerValues, type MessageField } from "../../../lib/formats/commit-message.ts";
import { bodyText, readDocument, withFields } from "../../../lib/formats/markdown/front-matter.ts";
import { hiddenLines } from "../../../lib/formats/markdown/hidden-lines.ts";

export interface Rfc {
  number: number;
  path: string;
  title: string;
  /** In lower case; undefined when the file gives none. */
  status: string | undefined;
  statusLine: number;
  /** The invariants that the RFC mentions. */
  scope: string[];
  /** Set if the front matter can't be read. */
  problem?: Problem;
}

const STATUS_BULLET = /^[-*+]\s+[*_]{0,2}status[*_]{0,2}:[*_]{0,2}/i;

export function rfcLabel(number: number): string {
  return String(number).padStart(4, "0");
}

export function readRfcNumber(text: string): number | undefined {
  const digits = /^(?:rfc-?)?(\d{1,9})$/i.exec(text)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export function rfcNumberOfName(name: string): number | undefined {
  const digits = /^(\d{4,9})-[^/]*\.md$/.exec(name)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

function numbersIn(value: string): number[] {
  const numbers = listItems(value).map(readRfcNumber);
  return numbers.every((number) => number !== undefined) ? numbers : [];
}

/** The RFCs that a message cites. A line of prose that happens to start with "RFC:" cites none. */
export function markersOf(fields: readonly MessageField[]): number[] {
  return fields
    .filter(({ key }) => key === "rfc")
    .flatMap(
      (field) => [field.value, ...longerValues(field)].map(numbersIn).findLast(({ length }) => length > 0) ?? [],
    );
}

/** The RFCs cited by lines that can't be wrapped prose. */
export function certainMarkersOf(fields: readonly MessageField[]): number[] {
  return fields.flatMap(({ key, value, mayBeProse }) => (key === "rfc" && !mayBeProse ? numbersIn(value) : []));
}

export function isAccepted({ status }: Rfc): boolean {
  return status === "accepted" || status === "implemented";
}

export function readRfc(number: number, path: string, source: string): Rfc {
  const document = readDocument(source);
  const fields = document.ok ? document.value.fields : {};
  const lines = unixText(source).split("\n");
  const hidden = hiddenLines(lines);
  const inFrontMatter = typeof fields.status === "string" ? fields.status : undefined;
  const statusAt = lines.findIndex((line, at) =>
    inFrontMatter === undefined ? !hidden[at] && STATUS_BULLET.test(line) : /^["']?status["']?\s*:/i.test(line),
  );
  const status = inFrontMatter ?? lines[statusAt]?.replace(STATUS_BULLET, "");
  const heading = lines
    .find((line, at) => !hidden[at] && line.startsWith("# "))
    ?.slice(2)
    .trim();
  return {
    number,
    path,
    title: typeof fields.title === "string" ? fields.title : (heading ?? path).replace(/^RFC[ -]?\d+\W+/i, ""),
    // A template's "draft | accepted" only lists the choices, so it is no status.
    status: status?.includes("|") ? undefined : /[a-z]+/.exec(status?.toLowerCase() ?? "")?.[0],
    statusLine: Math.max(statusAt, 0) + 1,
    scope: unique(source.match(/(?<![\p{L}\p{N}])I\d+(?![\p{L}\p{N}])/gu) ?? []),
    problem: document.ok ? undefined : document.problem,
  };
}

/** Sets the status where the RFC gives it: in a bullet, or else in the front matter. */
export function withAcceptedStatus(rfc: Rfc, source: string): string {
  const lines = source.split("\n");
  const line = lines[rfc.statusLine - 1] ?? "";
  const label = STATUS_BULLET.exec(line)?.[0];
  if (!label) return withFields(source, { status: "accepted" });
  return lines.with(rfc.statusLine - 1, line.replace(/.*/, `${label} accepted`)).join("\n");
}

/** Whether an RFC has no words but its headings, its status and those of the template. */
export function isUnwritten(source: string, template: string): boolean {
  const wordsOf = (text: string): string[] =>
    unixText(text)
      .split("\n")
      .filter((line) => !line.startsWith("#") && !STATUS_BULLET.test(line))
      .flatMap((line) => line.match(/[\p{L}\p{N}]+/gu) ?? []);
  const prompts = wordsOf(template);
  let at = 0;
  // Deleting prompts doesn't count as writing, so accept any subsequence of the template's words.
  return wordsOf(bodyText(source)).every((word) => {
    at = prompts.indexOf(word, at) + 1;
    return at > 0;
  });
}
