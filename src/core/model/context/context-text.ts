import { counted, oneLine, printable, someOf, unique } from "../../../lib/base/text.ts";
import type { Atom, Tier } from "./atoms.ts";
import { type AtomKind, hasUppercaseMustNot, labelOf } from "./labels.ts";
import { type Context, hasRequirement, type Passage } from "./selection.ts";

const HEADINGS: Record<Tier | "contract" | "personal", string> = {
  requirement: "Requirements",
  contract: "Your role",
  advice: "Advice",
  context: "Context",
  personal: "Personal preferences (where they differ, the rules win)",
};

const LABELS: Partial<Record<AtomKind, string>> = {
  "must-not": "Must not",
  "must-verify": "Must verify",
  preference: "Prefer",
  procedure: "Procedure",
  rationale: "Why",
  fix: "Fix",
};

/** An atom with its source and its section of the page. */
export interface ServedAtom extends Atom {
  passage: Passage;
  section: keyof typeof HEADINGS;
}

function sectionOf({ isPersonal, isContract }: Passage): ServedAtom["section"] | undefined {
  return isPersonal ? "personal" : isContract ? "contract" : undefined;
}

export function servedAtoms(passages: readonly Passage[]): ServedAtom[] {
  const served = passages.flatMap((passage) =>
    passage.atoms.map((atom): ServedAtom => ({ ...atom, passage, section: sectionOf(passage) ?? atom.tier })),
  );
  return Object.keys(HEADINGS).flatMap((section) => served.filter((atom) => atom.section === section));
}

/** Escapes text so that advice or context can't fake one of our headings, such as "Requirements". */
function escaped(text: string): string {
  return printable(text)
    .replace(/#(?=[\s*_]*(?:requirement|your\s+role|advice|context|personal))/gi, "#\\")
    .replace(/<(?=\/?h\d)/gi, "&lt;");
}

function atomText({ kind, text, under }: Atom): string {
  const lines = escaped(text).split(/[\n\u2028\u2029]/);
  const label =
    labelOf(text)?.kind === kind || (kind === "must-not" && hasUppercaseMustNot(text)) ? undefined : LABELS[kind];
  // Steps, code and a table make sense only whole, so all their lines go below the label.
  const isBlock = lines.length > 1 && (kind === "procedure" || /^\s*(?:```|~~~|\|)/.test(lines[0] ?? ""));
  const first = isBlock ? "" : (lines.shift() ?? "").trim();
  const lead = first === "" ? (label ?? LABELS[kind] ?? "As follows") : label;
  const head = [under && `(${escaped(under)})`, lead?.concat(":"), first].filter(Boolean).join(" ");
  // Further lines are an indented code block, in which nothing is markup.
  const rest = lines.length > 0 ? `\n\n${lines.map((line) => `      ${line}`.trimEnd()).join("\n")}\n` : "";
  return `- ${head.replace(/^(?:[#>+=<[-]|\*(?!\*?\w)|```|~~~)/, "\\$&").replace(/^(\d+)([.)] )/, "$1\\$2")}${rest}`;
}

/** Each atom's text, led by the heading and the source where those change. */
function piecesOf(atoms: readonly ServedAtom[], level: number): string[] {
  return atoms.map((atom, at) => {
    const before = atoms[at - 1];
    const { source, note } = atom.passage;
    const heading = before?.section === atom.section ? "" : `\n${"#".repeat(level)} ${HEADINGS[atom.section]}\n`;
    const from =
      heading === "" && before?.passage === atom.passage
        ? ""
        : `\nFrom ${escaped(oneLine(note ? `${source} (${note})` : source))}:\n\n`;
    return `${heading}${from}${atomText(atom)}\n`;
  });
}

export function atomsText(atoms: readonly ServedAtom[], level = 2): string {
  return piecesOf(atoms, level)
    .join("")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

export interface ContextPage {
  atoms: ServedAtom[];
  /** The sources that lost an atom to the budget. */
  leftOut: string[];
  text: string;
}

function withheldText({ withheld }: Context): string {
  const lines = withheld
    .slice(0, 10)
    .map(({ source, reason }) => `Withheld: ${escaped(oneLine(`${source}: ${reason}`))}`);
  return [...lines, ...(withheld.length > 10 ? [`And ${withheld.length - 10} more are withheld.`] : [])].join("\n");
}

/** Trims from the bottom to fit the budget, says what it left out, and never drops a requirement. */
export function contextPage(context: Context, budget = Number.POSITIVE_INFINITY): ContextPage {
  const all = servedAtoms(context.passages);
  const pageOf = (count: number): ContextPage => {
    const leftOut = unique(all.slice(count).map(({ passage }) => passage.source));
    const note =
      count < all.length
        ? `Left out for size: ${counted(all.length - count, "item")}, from ${escaped(oneLine(someOf(leftOut, 2)))}.`
        : "";
    const atoms = all.slice(0, count);
    return { atoms, leftOut, text: [atomsText(atoms), withheldText(context), note].filter(Boolean).join("\n\n") };
  };
  const fits = (count: number): boolean => Buffer.byteLength(pageOf(count).text) < budget;
  if (budget === Number.POSITIVE_INFINITY || fits(all.length)) return pageOf(all.length);
  let [low, high] = [all.filter(({ section }) => section === "requirement").length, all.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  return pageOf(low);
}

/** As many whole passages as fit: those with a requirement first, then a role's contract. Only lists are cut short. */
export function wholePassagesWithin(passages: readonly Passage[], bytes: number): Passage[] {
  let room = bytes;
  const takes = (text: string): boolean => {
    const size = Buffer.byteLength(text) + 2;
    if (size > room) return false;
    room -= size;
    return true;
  };
  const rank = (passage: Passage): number => (hasRequirement(passage) ? 0 : passage.isContract ? 1 : 2);
  return [...passages]
    .sort((a, b) => rank(a) - rank(b))
    .flatMap((passage) => {
      if (room < 100) return [];
      const shown = passage.isList ? { ...passage, atoms: passage.atoms.slice(0, 1) } : passage;
      if (!takes(atomsText(servedAtoms([shown])))) return [];
      return passage.isList
        ? [{ ...passage, atoms: passage.atoms.filter((atom, at) => at === 0 || takes(atomText(atom))) }]
        : [passage];
    });
}

/** A page for a tool that has a hard limit, with a count of what is left out and the command that prints it. */
export function fittedPage(context: Context, bytes: number, command: string): string {
  const withheld = withheldText(context);
  const shown = wholePassagesWithin(context.passages, bytes - Buffer.byteLength(withheld + command) - 80);
  const count = (passages: readonly Passage[]): number =>
    passages.reduce((sum, { isList, atoms }) => sum + (isList ? atoms.length : 1), 0);
  const left = count(context.passages) - count(shown);
  const note = left > 0 ? `Left out for size: ${left} more. This prints them all: ${command}` : "";
  return [atomsText(servedAtoms(shown)), withheld, note].filter(Boolean).join("\n\n");
}
