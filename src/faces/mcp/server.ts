import { once } from "node:events";
import { type CallToolResult, McpServer, type StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod/mini";
import english from "zod/v4/locales/en.js";
import { withRepository } from "../../core/store/long-running.ts";
import { type AgentSupport, projectOf } from "../../core/store/project.ts";
import { Failure } from "../../lib/base/errors.ts";
import { VERSION } from "../../lib/base/version.ts";
import { AGENT_SUPPORT } from "../../tools/clients/support.ts";
import { MCP_TOOLS, type McpTool } from "./tools.ts";

/** Every caller counts as an agent. The environment can't tell, since Codex passes a server none of its variables. */
const AS_AN_AGENT: AgentSupport = { ...AGENT_SUPPORT, findSign: () => "the MCP server" };

/** The SDK expects a schema to carry its JSON Schema, and zod/mini's schemas don't. */
function withJsonForm(schema: z.ZodMiniType): StandardSchemaWithJSON {
  const { $schema: _, ...json } = z.toJSONSchema(schema);
  return { "~standard": { ...schema["~standard"], jsonSchema: { input: () => json, output: () => json } } };
}

async function callTool(folder: string, { answer }: McpTool, input: unknown): Promise<CallToolResult> {
  try {
    const text = await withRepository(folder, async (repository) =>
      answer(await projectOf(repository, AS_AN_AGENT), input as never),
    );
    return { content: [{ type: "text", text }] };
  } catch (error) {
    const text = [(error as Error).message, error instanceof Failure && error.fix].filter(Boolean).join("\n");
    return { content: [{ type: "text", text }], isError: true };
  }
}

/** Serves the project that holds a folder over standard input and output, until the client has gone. */
export async function serveMcp(folder: string): Promise<void> {
  z.config(english());
  serveStdio(() => {
    const server = new McpServer({ name: "ledgerline", version: VERSION });
    for (const [name, tool] of Object.entries(MCP_TOOLS)) {
      const annotations = { readOnlyHint: tool.isReadOnly, destructiveHint: false, openWorldHint: false };
      const definition = { description: tool.description, inputSchema: withJsonForm(tool.input), annotations };
      server.registerTool(name, definition, (input) => callTool(folder, tool, input));
    }
    return server;
  });
  // Wait for the event loop to empty: stopping when stdin ends could interrupt a write.
  await once(process, "beforeExit");
}
