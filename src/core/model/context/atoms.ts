import { withoutSecrets } from "../../../lib/base/secrets.ts";
import { kindOfGuard } from "../../guards/registry.ts";
import type { AgentDocument } from "../rules/document.ts";
import { type Block, blocksOf } from "./blocks.ts";
import { type AtomKind, hasUppercaseMustNot, labelOf, sentencesOf } from "./labels.ts";

export type Tier = "requirement" | "advice" | "context";

/** One statement of a document, such as a prohibition, a procedure or a fact. */
export interface Atom {
  kind: AtomKind;
  tier: Tier;
  text: string;
  /** For "prefer X over Y", the Y. That alternative is not forbidden. */
  over?: string;
  /** The heading above the atom, unless the heading is only a label such as "Why". */
  under?: string;
}

type DraftAtom = Omit<Atom, "tier">;

function paragraphAtoms(text: string, inherited: AtomKind): DraftAtom[] {
  const drafts: DraftAtom[] = [];
  let running = inherited;
  let open: DraftAtom | undefined;
  for (const sentence of sentencesOf(text)) {
    const label = labelOf(sentence);
    const own = hasUppercaseMustNot(sentence) ? "must-not" : label?.kind;
    if (open && own === undefined) {
      open.text += ` ${sentence}`;
      continue;
    }
    if (label?.runsOn) running = label.kind;
    const draft = { kind: own ?? running, text: sentence };
    drafts.push(draft);
    open = draft.kind === running ? draft : undefined;
  }
  return drafts;
}

function paragraphsIn(blocks: readonly Block[]): string[] {
  return blocks.flatMap((block) =>
    block.type === "paragraph" ? [block.text] : block.type === "list" ? paragraphsIn(block.items.flat()) : [],
  );
}

/** A procedure stays one atom, to keep its order. Each MUST NOT sentence in it also becomes an atom of its own. */
function procedureAtoms(lead: string[], blocks: readonly Block[]): DraftAtom[] {
  const text = [...lead, ...blocks.map(({ source }) => source)].join("\n");
  const forbidden = paragraphsIn(blocks).flatMap(sentencesOf).filter(hasUppercaseMustNot);
  return text === ""
    ? []
    : [{ kind: "procedure", text }, ...forbidden.map((sentence): DraftAtom => ({ kind: "must-not", text: sentence }))];
}

function listAtoms(list: Block & { type: "list" }, drafts: DraftAtom[], inherited: AtomKind, isNested: boolean): void {
  const lead = drafts.at(-1);
  const isLed = lead !== undefined && (isNested || /:[*_]*$/.test(lead.text) || labelOf(lead.text)?.isAlone);
  const kind = isLed ? lead.kind : inherited;
  if (isLed && labelOf(lead.text)?.isAlone) drafts.pop();
  const keepsLead = isLed && drafts.at(-1) === lead;
  if (kind === "procedure")
    return void drafts.push(...procedureAtoms(keepsLead ? [drafts.pop()?.text ?? ""] : [], [list]));
  const items = list.items.flatMap((item) => atomsIn(item, kind, true));
  // Keep a lead-in such as "Never commit these:" together with its items, since neither makes sense alone.
  if (keepsLead && items.every((item) => item.kind === kind)) lead.text += `\n${list.source}`;
  else for (const item of items) drafts.push(item);
}

function atomsIn(blocks: readonly Block[], kind: AtomKind, isItem = false): DraftAtom[] {
  if (kind === "procedure") return procedureAtoms([], blocks);
  const drafts: DraftAtom[] = [];
  for (const block of blocks) {
    const last = drafts.at(-1);
    if (block.type === "list") listAtoms(block, drafts, kind, isItem);
    else if (block.type !== "verbatim") for (const draft of paragraphAtoms(block.text, kind)) drafts.push(draft);
    else if (last) last.text += `\n${block.source}`;
    else drafts.push({ kind, text: block.source });
  }
  return drafts;
}

interface HeadedBlocks {
  level: number;
  kind: AtomKind;
  under?: string;
  /** The heading as an atom, if it is a statement and not just a label, as in "Never force-push". */
  saying?: DraftAtom;
  blocks: Block[];
}

function sectionsOf(markdown: string, unlabelled: AtomKind): HeadedBlocks[] {
  const sections: HeadedBlocks[] = [{ level: 0, kind: unlabelled, blocks: [] }];
  const open = [...sections];
  for (const block of blocksOf(markdown)) {
    if (block.type === "heading") while ((open.at(-1)?.level ?? 0) >= block.level) open.pop();
    const parent = open.at(-1) as HeadedBlocks;
    if (block.type !== "heading" || parent.kind === "procedure") {
      parent.blocks.push(block);
      continue;
    }
    const label =
      hasUppercaseMustNot(block.text) && !labelOf(block.text)
        ? { kind: "must-not" as const, isAlone: false, mayBeSubject: false }
        : labelOf(block.text, { inHeading: true });
    const isSaying =
      label &&
      !label.isAlone &&
      !block.text.endsWith(":") &&
      ["must-not", "must-verify", "preference"].includes(label.kind);
    // A first-level heading is the title, and labels nothing unless it is a bare label.
    const isTitle = block.level === 1 && (!label?.isAlone || (label.mayBeSubject && sections.length === 1));
    const labels = label && !isSaying && !isTitle;
    const under = block.level > 1 && !isSaying && (!label?.isAlone || label.mayBeSubject) ? block.text : parent.under;
    const section = {
      level: block.level,
      kind: !labels ? parent.kind : label.kind === "rule" ? unlabelled : label.kind,
      under,
      saying: isSaying ? { kind: label.kind, text: block.text } : undefined,
      blocks: [],
    };
    sections.push(section);
    open.push(section);
  }
  return sections;
}

function guardAtoms({ guards, paths }: AgentDocument): DraftAtom[] {
  return guards.map((guard) => {
    const globs = guard.in ?? paths;
    const atom = kindOfGuard(guard).atom(guard.value, globs.length > 0 ? ` in ${globs.join(", ")}` : "");
    // Hide secrets here: the guard itself keeps its pattern as written, or it would stop matching.
    const text = withoutSecrets(atom.text);
    return { ...atom, text: guard.level === "warn" ? text.replace(/refuses it\.$/, "warns of it.") : text };
  });
}

/** Only a rule document yields a requirement. The same words anywhere else are advice at most. */
function tierOf(kind: AtomKind, document: AgentDocument): Tier {
  if (kind === "fact") return "context";
  return document.kind === "rule" && ["must-not", "must-verify", "rule"].includes(kind) ? "requirement" : "advice";
}

export function atomsOf(document: AgentDocument): Atom[] {
  const { content, kind } = document;
  const unlabelled = kind === "knowledge" ? "fact" : kind === "personal" ? "preference" : "rule";
  const drafts: DraftAtom[] =
    typeof content !== "string"
      ? JSON.parse(content.json)[1]
      : kind === "skill"
        ? [{ kind: "procedure", text: content.trim() }]
        : sectionsOf(content, unlabelled).flatMap(({ kind: inherited, under, saying, blocks }) =>
            [...(saying ? [saying] : []), ...atomsIn(blocks, inherited)].map((draft) => ({ ...draft, under })),
          );
  return [...drafts, ...(kind === "rule" ? guardAtoms(document) : [])].map((draft) => {
    const over =
      draft.kind === "preference"
        ? / (?:over|rather than|instead of) (.+?)(?:[.;](?: |$)|$)/.exec(draft.text.slice(0, 2000))?.[1]
        : undefined;
    return { ...draft, tier: tierOf(draft.kind, document), over };
  });
}

/** What the document's author wrote, without the sentences that its guards add. */
export function ownAtomsOf(document: AgentDocument): Atom[] {
  return atomsOf({ ...document, guards: [] });
}

/** Whether a rule has guards, and no sentence of its own. */
export function hasOnlyGuards(document: AgentDocument): boolean {
  return document.guards.length > 0 && ownAtomsOf(document).length === 0;
}
