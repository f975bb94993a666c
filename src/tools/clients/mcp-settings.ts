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
  /** Adds our server to the file's text, or removes it. Undefined, in or out, means no file. */
  rewrite: (text: string | undefined, wanted: boolean) => string | undefined;
}

/** Finds the repository's root first, since a client starts its servers in its own folder, which may be a subfolder. */
export const MCP_COMMAND = {
  command: "sh",
  args: ["-c", `exec sh "$(git rev-parse --show-toplevel)/${LAUNCHER_PATH}" mcp`],
};

/** For a client that lists its servers by name under one key of a JSON file. */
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
    // Leave alone a "ledgerline" server that the user wrote or changed.
    if (wanted ? "ledgerline" in servers : !isDeepStrictEqual(servers.ledgerline, server)) return source;
    if (wanted) return withJsonValue(text, [key, "ledgerline"], server, layoutOf(text));
    const isAlone = Object.keys(servers).length === 1;
    const rest = withJsonValue(text, isAlone ? [key] : [key, "ledgerline"], undefined, layoutOf(text));
    return /^\s*\{\s*\}\s*$/.test(rest) ? undefined : rest;
  };
  return { path, rewrite };
}

/** For a client whose servers are TOML tables. Ours is a marked block at the end, where a table is always valid. */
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
