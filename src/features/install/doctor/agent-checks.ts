import { homedir } from "node:os";
import { join } from "node:path";
import { loadRules } from "../../../core/store/rules/load-rules.ts";
import { workingSnapshot } from "../../../core/store/working-snapshot.ts";
import { someOf } from "../../../lib/base/text.ts";
import { askServer } from "../../../lib/system/ask-server.ts";
import { readStat } from "../../../lib/system/read.ts";
import { asPayload } from "../../../tools/clients/event.ts";
import { AGENTS_FILE } from "../../../tools/clients/files/agents-block.ts";
import { planAgentFiles } from "../../../tools/clients/files/plan-agent-files.ts";
import { isOurHook } from "../../../tools/clients/hook-settings.ts";
import { findAgentObstacles, listAgentFileEdits } from "../plan/agent-files.ts";
import { planFileEdit } from "../plan/file-edits.ts";
import { type DoctorContext, type DoctorResult, failing, fine, loadValidPolicy } from "./doctor-check.ts";

/** Codex silently skips a hook that its user has not trusted, so ask Codex which those are. */
async function checkCodexTrust(root: string, version: string): Promise<DoctorResult | undefined> {
  // Someone who has never run Codex has nothing to trust, and starting it would create ~/.codex.
  if (!readStat(process.env.CODEX_HOME || join(homedir(), ".codex"))) return undefined;
  const reply = await askServer(["codex", "app-server"], root, [
    { id: 1, method: "initialize", params: { clientInfo: { name: "ledgerline", version } } },
    { method: "initialized" },
    { id: 2, method: "hooks/list", params: { cwds: [root] } },
  ]);
  const { hooks } = asPayload(asPayload(asPayload(reply).data)[0]);
  if (!Array.isArray(hooks)) return undefined;
  const ours = hooks.filter(isOurHook).map(asPayload);
  if (ours.length === 0)
    return failing("Codex does not load our hooks here.", {
      advice: "Start codex here, trust the folder, and then trust the hooks under /hooks.",
    });
  const skipped = ours.filter((hook) => hook.enabled === false || !/^(?:trusted|managed)$/.test(`${hook.trustStatus}`));
  if (skipped.length === 0) return undefined;
  return failing(`Codex skips ${skipped.length} of our ${ours.length} hooks, as not trusted or switched off.`, {
    advice: "Start codex here, and trust them under /hooks.",
  });
}

export async function checkAgents({ repository, applied, rerun }: DoctorContext): Promise<DoctorResult> {
  if (!applied || applied.without.includes("agents")) return fine("left out");
  const { root } = repository;
  const found = findAgentObstacles(root, applied.agents);
  if (found[0]) return failing(found.map(({ cause }) => cause).join(" "), { advice: found[0].fix });
  const book = await loadRules(workingSnapshot(repository));
  // Under `index: protected`, derived files may be stale until the next commit on the protected branch.
  const policy = await loadValidPolicy(repository);
  const mayLag = !policy || policy.ledger.index === "protected";
  const lagging = mayLag ? await planAgentFiles(workingSnapshot(repository), book) : new Map();
  const stale = listAgentFileEdits(root, applied.agents, book)
    .filter(({ path }) => !lagging.has(path))
    .flatMap((edit) => planFileEdit(root, edit));
  if (stale.length > 0)
    return failing(
      `These are missing or out of date: ${someOf(stale.map(({ path }) => path))}.`,
      rerun("adapt --apply"),
    );
  const distrust = applied.agents.includes("codex") ? await checkCodexTrust(root, applied.version) : undefined;
  return distrust ?? fine([AGENTS_FILE, ...applied.agents].join(", "));
}
