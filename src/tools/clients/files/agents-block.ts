import { LAUNCHER_PATH } from "../../../core/model/config/paths.ts";
import { atomsText, servedAtoms, wholePassagesWithin } from "../../../core/model/context/context-text.ts";
import { generalPreferences, passageOf } from "../../../core/model/context/selection.ts";
import { isDerived, mergeRows, rowLine } from "../../../core/model/derived-table.ts";
import { AGENTS_DIR } from "../../../core/model/rules/locations.ts";
import { type Rulebook, rulesIn } from "../../../core/model/rules/rulebook.ts";
import { takesIndexRow, triggerOf } from "../../../core/model/rules/trigger-index.ts";
import { byText, counted, unixText } from "../../../lib/base/text.ts";
import { inlineText } from "../../../lib/formats/markdown/markdown-text.ts";
import { blockContent, withBlock, withoutBlock } from "../../../lib/formats/marked-block.ts";
import { mergeTexts } from "../../../lib/git/merge-text.ts";
import { AGENTS } from "../registry.ts";
import { sameGeneratedPage } from "./same-page.ts";

export const AGENTS_FILE = "AGENTS.md";

/** All agents share one AGENTS.md, so the smallest size limit applies. */
const FILE_BYTES = Math.min(...AGENTS.map(({ agentsFileLimit }) => agentsFileLimit?.bytes ?? Infinity));
/** Our block is kept small, since every agent reads it at every start. */
const BLOCK_BYTES = 8 * 1024;
const TABLE = /^\| Rule .*\n(?:\|.*(?:\n|$))+/m;
const FRAME = "| Rule | Trigger | File |\n| --- | --- | --- |\n";

const OPENING = `## Rules and lessons

Derived by Ledgerline from \`${AGENTS_DIR}/rules/\`, which is the authority: do not edit this block.

- The rules for a file: \`${LAUNCHER_PATH} context --path <file>\`
- To record what broke: \`${LAUNCHER_PATH} add --title "What broke" --rule "What prevents it"\`
- Every merge commit needs the line \`Ledger: <ID>\`, or \`Ledger: none\` if nothing was learned.`;

/** Our block in AGENTS.md: the always-on rules, preferences and the trigger table, cut to fit beside the team's text. */
export function agentsBlock(book: Rulebook, fileText: string): string {
  const rules = rulesIn(book).filter(({ project }) => project === "");
  let room =
    Math.min(BLOCK_BYTES, FILE_BYTES - Buffer.byteLength(withoutBlock(unixText(fileText), "html"))) -
    OPENING.length -
    350;
  const always = wholePassagesWithin(rules.filter((rule) => rule.always).map(passageOf), room);
  const preferences = generalPreferences(book);
  // Preferences bind nobody, so they leave most of the room to the rules' triggers.
  const preferred = wholePassagesWithin(preferences, (room - Buffer.byteLength(atomsText(servedAtoms(always), 3))) / 3);
  const alwaysText = atomsText(servedAtoms([...always, ...preferred]), 3);
  room -= Buffer.byteLength(alwaysText);
  const rest = rules.filter(takesIndexRow).filter(({ path }) => !always.some(({ source }) => source === path));
  const rows = rest
    .sort((a, b) => byText(inlineText(a.path), inlineText(b.path)))
    .map((rule) => rowLine([rule.title, triggerOf(rule), rule.path].map(inlineText)))
    .filter((row) => {
      room -= Buffer.byteLength(row);
      return room >= 0;
    });
  const table =
    rows.length > 0
      ? `### Open a rule when its trigger fires\n\n<!-- prettier-ignore -->\n${FRAME}${rows.join("")}`.trimEnd()
      : "";
  const leftOut = [
    rest.length > rows.length && counted(rest.length - rows.length, "rule"),
    preferences.length > preferred.length && counted(preferences.length - preferred.length, "preference"),
  ].filter(Boolean);
  const more =
    leftOut.length > 0
      ? `Left out for size: ${leftOut.join(" and ")}. \`${LAUNCHER_PATH} context\` lists them all.`
      : "";
  return [OPENING, alwaysText, table, more].filter(Boolean).join("\n\n");
}

export function hasAgentsBlock(fileText: string): boolean {
  return isDerived(blockContent(fileText, "html") ?? "");
}

/** Updates our block in the file, unless the two differ only in formatting. */
export function withAgentsBlock(fileText: string, block: string): string {
  const present = blockContent(fileText, "html");
  return present !== undefined && sameGeneratedPage(present, block) ? fileText : withBlock(fileText, block, "html");
}

/** Two branches that each add a rule change the same lines, so the table is merged by row. */
export async function mergeAgentsBlocks(base: string, ours: string, theirs: string): Promise<string> {
  const keyOf = (row: readonly string[]): string => row[2] ?? "";
  const [baseTable = "", ourTable = "", theirTable = ""] = [base, ours, theirs].map((block) => TABLE.exec(block)?.[0]);
  const rows = mergeRows(baseTable, ourTable, theirTable, { keyOf, settle: (_, our) => our });
  const withRows = (block: string): string => `${block}\n`.replace(TABLE, () => FRAME + rows.map(rowLine).join(""));
  return (await mergeTexts(withRows(base), withRows(ours), withRows(theirs))) ?? withRows(ours);
}
