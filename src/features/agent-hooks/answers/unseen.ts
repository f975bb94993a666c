import { atomsText, fittedPage, servedAtoms, wholePassagesWithin } from "../../../core/model/context/context-text.ts";
import { type Context, hasRequirement, type Passage } from "../../../core/model/context/selection.ts";
import { withChangesNoted } from "../../../core/store/rules/changed-findings.ts";
import type { Checkout } from "../agent-checkout.ts";
import type { ServedLog } from "../served-log.ts";

/** Room for the text around the rules: the lead, a warning and the note on what is left out. */
const MARGIN_BYTES = 800;

interface UnseenPage {
  text: string;
  mayRefuse: boolean;
  /** Passages with a requirement that did not fit, and so are not logged as served. */
  owed: Passage[];
}

/** Splits a rule that is too long for one answer between its items, so that every requirement can be sent. */
export function splitLongPassages(passages: readonly Passage[], limit: number): Passage[] {
  const most = (limit - MARGIN_BYTES) * 0.75;
  const fits = (passage: Passage): boolean => Buffer.byteLength(atomsText(servedAtoms([passage]))) <= most;
  return passages.flatMap((passage) => {
    // Measuring is slow, and nearly every rule is far too short to need it.
    const length = passage.atoms.reduce((sum, { text }) => sum + text.length + 20, 0);
    if (length < most / 8 || !hasRequirement(passage) || fits(passage)) return [passage];
    const parts: Passage[] = [];
    for (const whole of passage.atoms) {
      const pointer = { ...whole, text: `An item is too long to show here. Read it in ${passage.source} first.` };
      const atom = fits({ ...passage, atoms: [whole] }) ? whole : pointer;
      const last = parts.at(-1);
      if (last && fits({ ...last, atoms: [...last.atoms, atom] })) last.atoms.push(atom);
      else parts.push({ ...passage, atoms: [atom] });
    }
    return parts;
  });
}

/**
 * Renders the part of a context that this agent has not seen, and logs it as served. Advice cut for size is logged too,
 * since the page names the command that prints it. `notesOn` returns more items to log for the shown requirements.
 */
export async function serveUnseen(
  checkout: Checkout,
  served: ServedLog,
  context: Context,
  selectors: string,
  limit: number,
  notesOn: (requirements: Passage[]) => object[] = () => [],
): Promise<UnseenPage> {
  const passages = splitLongPassages(context.passages, limit).filter((passage) => !served.has(passage));
  const withheld = context.withheld.filter((one) => !served.has(one));
  const warnings = checkout.warning === undefined || served.has([checkout.warning]) ? [] : [checkout.warning];
  if (passages.length + withheld.length + warnings.length === 0) return { text: "", mayRefuse: false, owed: [] };
  const command = `${checkout.tool} context${selectors}`;
  const noted = await withChangesNoted(checkout.repository, passages, "staged");
  const page = fittedPage({ passages: noted, withheld }, limit - MARGIN_BYTES, command);
  const required = passages.filter(hasRequirement);
  // Requirements come first on a page, so this is the room that they had there.
  const room =
    limit - MARGIN_BYTES - Buffer.byteLength(fittedPage({ passages: [], withheld }, limit, "") + command) - 80;
  const shown = wholePassagesWithin(required, room);
  const owed = required.filter((passage) => !shown.includes(passage));
  const advice = passages.filter((passage) => !hasRequirement(passage));
  const isRecorded = served.record([...notesOn(shown), ...shown, ...advice, ...withheld, warnings]);
  return {
    text: [...warnings, page].join("\n\n"),
    // Refuse only if something new was logged, or the agent's retries would never end.
    mayRefuse: isRecorded && checkout.policy.mode !== "warn" && shown.length + (withheld.length && owed.length) > 0,
    owed,
  };
}

/** The flags with which `context` prints the rules of these paths. */
export function pathSelectors({ word }: Checkout, paths: readonly string[]): string {
  return paths
    .slice(0, 20)
    .map((path) => ` --path ${word(path)}`)
    .join("");
}
