import { AGENTS, agentsNamed } from "../../../tools/clients/registry.ts";
import type { FileEdit } from "./file-edits.ts";

/** Registers our MCP server with these agents, and with no other. Two agents may read one file. */
export function mcpEdits(agents: readonly string[]): FileEdit[] {
  const wantedPaths = agentsNamed(agents).map(({ mcp }) => mcp?.path);
  const byPath = new Map(AGENTS.flatMap(({ mcp }) => (mcp ? [[mcp.path, mcp]] : [])));
  return [...byPath.values()].map(({ path, rewrite }) => {
    const wanted = wantedPaths.includes(path);
    return {
      path,
      why: wanted ? "our MCP server" : undefined,
      isRemoval: !wanted,
      rewrite: (text) => rewrite(text, wanted),
    };
  });
}
