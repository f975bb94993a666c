import { type JSONPath, type ParseError, parse, stripComments } from "jsonc-parser";
import { LAUNCHER_PATH } from "../../core/model/config/paths.ts";
import { unique, unixText } from "../../lib/base/text.ts";
import { layoutOf, withJsonValue } from "../../lib/formats/json-edit.ts";
import { isKeyMap } from "../../lib/formats/key-map.ts";
import type { AgentHooks, HookProtocol } from "./agent.ts";
import { asPayload, asText, type Payload } from "./event.ts";
import type { HookCall } from "./hook-commands.ts";

export const BROKEN_HOOK = `The Ledgerline hook could not run, so no rule was served. ${LAUNCHER_PATH} doctor says why.`;

/** With this word after the agent's name, hooks/launch.sh starts Node only if the checkout has changed. */
export const AFTER_CALL = "after-call";

/** `timeout` is in the agent's own unit. */
export interface SettingsEvent {
  event: string;
  matcher?: string;
  timeout?: number;
}

interface JsonSettings extends HookProtocol {
  settingsPath: string;
  /** A handler's commands by key, for each shell in which the agent may run it. See hook-commands.ts. */
  commands: (call: HookCall) => Record<string, string>;
  events: SettingsEvent[];
  /** Set if each event lists its handlers directly, with no matcher groups. Such a file also needs `"version": 1`. */
  flat?: { timeoutKey: string };
  /** The `name` of our handlers, for an agent that shows one. */
  handlerName?: string;
  takesComments?: boolean;
  isSwitchedOff?: (settings: Payload) => boolean;
}

function commandsFor({ commands, write }: JsonSettings, agentName: string, event: string): Record<string, string> {
  return commands({
    agentName: /^(?:PostToolUse|AfterTool)/i.test(event) ? `${agentName} ${AFTER_CALL}` : agentName,
    notice: JSON.stringify(write({ hook_event_name: event }, { context: BROKEN_HOOK })) ?? "",
  });
}

export function isOurHook(handler: unknown): boolean {
  const { command, bash } = asPayload(handler);
  const text = asText(command, bash) ?? "";
  return text.includes(`${LAUNCHER_PATH}" agent `) || text.includes(`; sh ${LAUNCHER_PATH} agent `);
}

function arrayOrEmpty(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** Undefined when the file is not JSON, or its hooks are not in the shape that we know. */
function parseSettings(text: string, { events }: JsonSettings): Payload | undefined {
  const errors: ParseError[] = [];
  const settings = parse(unixText(text), errors, { allowEmptyContent: true }) ?? {};
  if (errors.length > 0 || !isKeyMap(settings) || !isKeyMap(settings.hooks ?? {})) return undefined;
  return events.every(({ event }) => Array.isArray(asPayload(settings.hooks)[event] ?? [])) ? settings : undefined;
}

/** Adds or removes our hooks. The rest of the file keeps its text and layout. */
function withHooks(spec: JsonSettings, source: string | undefined, name: string, wanted: boolean): string | undefined {
  if (!parseSettings(source ?? "", spec) || (source === undefined && !wanted)) return source;
  const original = source?.replace(/^\uFEFF/, "").trim() ? source.replace(/^\uFEFF/, "") : "{}\n";
  const formattingOptions = layoutOf(original);
  let text = original;
  const set = (path: JSONPath, value: unknown): void => {
    text = withJsonValue(text, path, value, formattingOptions);
  };
  const hooks = (): Payload => asPayload(parse(text).hooks);
  if (wanted && spec.flat && parse(text)?.version === undefined) set(["version"], 1);
  const events = wanted ? spec.events : [];
  for (const event of unique([...Object.keys(hooks()), ...events.map((one) => one.event)])) {
    const hook = events.find((one) => one.event === event);
    const own = hook && { name: spec.handlerName, type: "command", ...commandsFor(spec, name, event) };
    const handlersIn = (group: unknown): unknown[] => (spec.flat ? [group] : arrayOrEmpty(asPayload(group).hooks));
    const ours = arrayOrEmpty(hooks()[event]).flatMap((group, at) =>
      handlersIn(group).flatMap((handler, inner) =>
        isOurHook(handler) ? [{ at, inner, handler: asPayload(handler), matcher: asPayload(group).matcher }] : [],
      ),
    );
    const [first] = ours;
    if (own && first && ours.length === 1 && first.matcher === hook.matcher) {
      // Updated where it stands, since Codex's trust in a hook goes by its position.
      const place = ["hooks", event, first.at, ...(spec.flat ? [] : ["hooks", first.inner])];
      for (const [key, value] of Object.entries(own)) if (first.handler[key] !== value) set([...place, key], value);
      continue;
    }
    for (const { at, inner } of ours.reverse()) {
      const isAlone = handlersIn(arrayOrEmpty(hooks()[event])[at]).length === 1;
      set(isAlone ? ["hooks", event, at] : ["hooks", event, at, "hooks", inner], undefined);
    }
    const handler = { ...own, [spec.flat?.timeoutKey ?? "timeout"]: hook?.timeout };
    if (hook) set(["hooks", event, -1], { matcher: hook.matcher, ...(spec.flat ? handler : { hooks: [handler] }) });
    else if (ours.length > 0 && arrayOrEmpty(hooks()[event]).length === 0) set(["hooks", event], undefined);
  }
  if (text === original) return source;
  if (Object.keys(hooks()).length === 0) set(["hooks"], undefined);
  return /^\s*\{\s*(?:"version":\s*1\s*)?\}\s*$/.test(text) ? undefined : text;
}

/** Hooks that are listed in a JSON file under `hooks.EVENT`. */
export function inJsonSettings(spec: JsonSettings): AgentHooks {
  return {
    ...spec,
    rewriteSettings: (text, name, wanted) => withHooks(spec, text, name, wanted),
    problemIn(text) {
      const settings = parseSettings(text, spec);
      if (!settings) return "unreadable";
      if (spec.isSwitchedOff?.(settings)) return "switched off";
      return spec.takesComments || stripComments(text) === text ? undefined : "rejected";
    },
  };
}
