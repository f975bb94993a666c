import type { AgentSupport } from "../../core/store/project.ts";
import { agentSign } from "./detect.ts";

/** The CLI and the library open a project with this. The code that writes agents' files loads only when a rule changes. */
export const AGENT_SUPPORT: AgentSupport = {
  findSign: agentSign,
  planFiles: async (snapshot, book) => (await import("./files/plan-agent-files.ts")).planAgentFiles(snapshot, book),
};
