import { isDeepStrictEqual } from "node:util";
import { type ParseError, parse } from "jsonc-parser";
import { LAUNCHER_PATH } from "../../core/model/config/paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { layoutOf, withJsonValue } from "../../lib/formats/json-edit.ts";
import { isKeyMap } from "../../lib/formats/key-map.ts";
import { withBlock, withoutBlock } from "../../lib/formats/marked-block.ts";
import { GIT_ROOT, gitAliasArguments } from "./hook-commands.ts";

/** The project's file in which an agent finds its MCP servers. */
export interface McpSettings {
  path: string;
  /** Adds our server to the file's text, or removes it. Undefined, in or out, means no file. */
  rewrite: (text: string | undefined, wanted: boolean) => string | undefined;
}

interface ServerCommand {
  command: string;
  args: string[];
}

const RUN_SERVER = `exec sh "${GIT_ROOT}/${LAUNCHER_PATH}" mcp`;

/** The server runs in the client's folder, which may be a subfolder. Clients expand `$NAME` themselves, so none is used. */
const MCP_COMMAND: ServerCommand = {
  command: "git",
  args: gitAliasArguments(`cd "./$(printenv GIT_PREFIX)" && ${RUN_SERVER}`),
};

/** What 0.2.0 wrote into a project's settings. */
const STORED_BY_0_2: ServerCommand = { command: "sh", args: ["-c", RUN_SERVER] };

/** For a client that lists its servers by name under one key of a JSON file. */
export function mcpInJson(path: string, key: string, entryOf = (server: ServerCommand): object => server): McpSettings {
  const server = entryOf(MCP_COMMAND);
  const rewrite = (source: string | undefined, wanted: boolean): string | undefined => {
    const text = source?.trim() ? source : "{}\n";
    const errors: ParseError[] = [];
    const settings: unknown = parse(text, errors, { allowTrailingComma: true });
    const servers = errors.length === 0 && isKeyMap(settings) ? (settings[key] ?? {}) : undefined;
    if (!isKeyMap(servers)) {
      if (wanted) throw usageError(`it is not JSON with a map under "${key}". Fix that, and run this again.`);
      return source;
    }
    const isFresh = isDeepStrictEqual(servers.ledgerline, server);
    const isOurs = isFresh || isDeepStrictEqual(servers.ledgerline, entryOf(STORED_BY_0_2));
    // Leave alone a "ledgerline" server that the user wrote or changed.
    if (wanted ? isFresh || (!isOurs && "ledgerline" in servers) : !isOurs) return source;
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
