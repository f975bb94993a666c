import type { AgentSupport } from "../../core/store/project.ts";
import { agentSign } from "./detect.ts";

/** Passed to `loadProject` by the CLI and the library. The code for agents' files loads only when a rule changes. */
export const AGENT_SUPPORT: AgentSupport = {
  findSign: agentSign,
  planFiles: async (snapshot, book) => (await import("./files/plan-agent-files.ts")).planAgentFiles(snapshot, book),
};
