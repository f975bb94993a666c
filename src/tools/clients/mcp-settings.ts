import { isDeepStrictEqual } from "node:util";
import { type ParseError, parse } from "jsonc-parser";
import { LAUNCHER_PATH } from "../../core/model/config/paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { layoutOf, withJsonValue } from "../../lib/formats/json-edit.ts";
import { isKeyMap } from "../../lib/formats/key-map.ts";
import { withBlock, withoutBlock } from "../../lib/formats/marked-block.ts";

/** The project's file in which an agent finds its MCP servers. */
export interface McpSettings {
  path: string;
  /** That file's text with our server in it, or without. Undefined is no file. */
  rewrite: (text: string | undefined, wanted: boolean) => string | undefined;
}

/** Clients start a server in the folder where they were started, which may lie below the top. */
export const MCP_COMMAND = {
  command: "sh",
  args: ["-c", `exec sh "$(git rev-parse --show-toplevel)/${LAUNCHER_PATH}" mcp`],
};

/** Servers that are listed by name under one key of a JSON file. */
export function mcpInJson(path: string, key: string, server: object = MCP_COMMAND): McpSettings {
  const rewrite = (source: string | undefined, wanted: boolean): string | undefined => {
    const text = source?.trim() ? source : "{}\n";
    const errors: ParseError[] = [];
    const settings: unknown = parse(text, errors, { allowTrailingComma: true });
    const servers = errors.length === 0 && isKeyMap(settings) ? (settings[key] ?? {}) : undefined;
    if (!isKeyMap(servers)) {
      if (wanted) throw usageError(`it is not JSON with a map under "${key}". Fix that, and run this again.`);
      return source;
    }
    // A server of this name that the owner wrote or changed is theirs.
    if (wanted ? "ledgerline" in servers : !isDeepStrictEqual(servers.ledgerline, server)) return source;
    if (wanted) return withJsonValue(text, [key, "ledgerline"], server, layoutOf(text));
    const isAlone = Object.keys(servers).length === 1;
    const rest = withJsonValue(text, isAlone ? [key] : [key, "ledgerline"], undefined, layoutOf(text));
    return /^\s*\{\s*\}\s*$/.test(rest) ? undefined : rest;
  };
  return { path, rewrite };
}

/** Servers that are tables of a TOML file. Ours is a marked block at its end, where a table may always stand. */
export function mcpInToml(path: string, key: string): McpSettings {
  const lines = Object.entries(MCP_COMMAND).map(([name, value]) => `${name} = ${JSON.stringify(value)}`);
  const rewrite = (source: string | undefined, wanted: boolean): string | undefined => {
    const owners = withoutBlock(source ?? "", "hash");
    // TOML allows a table to be defined only once, and the client would reject the whole file.
    const hasOwn = /^[ \t]*(?:\[\s*)?(?:\w+\s*\.\s*)?["']?ledgerline["']?\s*[\].=]/m.test(owners);
    if (!wanted || hasOwn) return owners === "" && source !== "" ? undefined : owners;
    if (new RegExp(`^[ \\t]*${key}\\s*=`, "m").test(owners))
      throw usageError(`${key} is an inline table, which can't be added to. Write each server as [${key}.NAME].`);
    return withBlock(source ?? "", [`[${key}.ledgerline]`, ...lines].join("\n"), "hash");
  };
  return { path, rewrite };
}
