import { join } from "node:path";
import type { Rulebook } from "../../../core/model/rules/rulebook.ts";
import { type Applied, readApplied } from "../../../core/store/release/applied.ts";
import { listFolders, readFile, readFiles, type Snapshot } from "../../../core/store/snapshot.ts";
import { pathWithin, realPath } from "../../../lib/system/read.ts";
import type { Edits } from "../../../lib/system/write.ts";
import { AGENTS_FILE, agentsBlock, hasAgentsBlock, withAgentsBlock } from "./agents-block.ts";
import { TOOL_RULE_FOLDERS, toolRuleEdits } from "./rule-files.ts";

/** The coding agents that the project was set up for. */
export function wiredAgents(choices: Pick<Applied, "agents" | "without"> | undefined): string[] {
  return choices && !choices.without.includes("agents") ? choices.agents : [];
}

/** The real path of AGENTS.md, which is often a symlink to CLAUDE.md. Git stores the text under that path. */
export function agentsFilePath(root: string): string {
  return pathWithin(realPath(root), realPath(join(root, AGENTS_FILE))) ?? AGENTS_FILE;
}

/** The edits that update AGENTS.md and the agents' rule files in a snapshot. The team's own text is kept. */
export async function planAgentFiles(snapshot: Snapshot, book: Rulebook): Promise<Edits> {
  const { root } = snapshot.repository;
  const present = await readFiles(await listFolders(snapshot, TOOL_RULE_FOLDERS));
  const edits = toolRuleEdits(book, wiredAgents(readApplied(root)), present);
  const text = (await readFile(snapshot, agentsFilePath(root))) ?? "";
  const fresh = hasAgentsBlock(text) ? withAgentsBlock(text, agentsBlock(book, text)) : text;
  return fresh === text ? edits : edits.set(agentsFilePath(root), fresh);
}
