import { join } from "node:path";
import { atomsText, servedAtoms } from "../../../core/model/context/context-text.ts";
import type { Passage } from "../../../core/model/context/selection.ts";
import { blockContent } from "../../../lib/formats/marked-block.ts";
import { readText, realPath } from "../../../lib/system/read.ts";
import type { EventOf } from "../../../tools/clients/event.ts";
import { AGENTS_FILE } from "../../../tools/clients/files/agents-block.ts";

/** Strips whitespace and Markdown punctuation, for a comparison that ignores formatting. */
function bare(text: string): string {
  return text.replace(/[\s\\*_|-]/g, "");
}

/**
 * Our block in AGENTS.md, if the agent loads that itself. In doubt, assume not: a repeated rule beats a missing one.
 */
export function findBlockInContext(root: string, event: EventOf<"start">): { block: string; warning?: string } {
  const { agent, folder, readsAgentsFile } = event;
  const text = readText(join(root, AGENTS_FILE)) ?? "";
  const isImportedBy = (path: string): boolean =>
    realPath(join(root, path)) === realPath(join(root, AGENTS_FILE)) ||
    /^@(?:\.\/)?AGENTS\.md\s*$/m.test(readText(join(root, path)) ?? "");
  const isRead =
    readsAgentsFile ??
    ((agent.importingFile !== undefined && isImportedBy(agent.importingFile)) ||
      (agent.findsAgentsFile?.(root, folder) ?? agent.importingFile === undefined));
  const whole = isRead ? blockContent(text, "html") : undefined;
  const limit = agent.agentsFileLimit;
  if (whole && limit && !blockContent(Buffer.from(text).toString("utf8", 0, limit.bytes), "html"))
    return { block: "", warning: `Warning: ${limit.cause}` };
  return { block: whole ?? "" };
}

/** Splits passages into those already in the AGENTS.md block and the rest. An index keeps only its missing rows. */
export function splitByBlock(passages: readonly Passage[], block: string): { held: Passage[]; lacking: Passage[] } {
  const text = bare(block);
  const isHeld = (passage: Passage): boolean =>
    !passage.isList &&
    atomsText(servedAtoms([passage]))
      .split(/^## .*$/m)
      .every((section) => text.includes(bare(section)));
  const held = passages.filter(isHeld);
  const hasRow = (row: string): boolean =>
    text.includes(bare(row)) || held.some(({ source }) => row.endsWith(`| ${source}`));
  const lacking = passages
    .filter((passage) => !held.includes(passage))
    .map((one) => (one.isList ? { ...one, atoms: one.atoms.filter((row) => !hasRow(row.text)) } : one));
  return { held, lacking: lacking.filter(({ atoms }) => atoms.length > 0) };
}
