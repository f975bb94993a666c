import { type JSONPath, type ParseError, parse, stripComments } from "jsonc-parser";
import { LAUNCHER_PATH } from "../../core/model/config/paths.ts";
import { unique, unixText } from "../../lib/base/text.ts";
import { layoutOf, withJsonValue } from "../../lib/formats/json-edit.ts";
import { isKeyMap } from "../../lib/formats/key-map.ts";
import type { AgentHooks, HookProtocol } from "./agent.ts";
import { asPayload, asText, type Payload } from "./event.ts";

export const BROKEN_HOOK = `The Ledgerline hook could not run, so no rule was served. ${LAUNCHER_PATH} doctor says why.`;

/** `timeout` is in the agent's own unit. */
export interface SettingsEvent {
  event: string;
  matcher?: string;
  timeout?: number;
}

interface JsonSettings extends HookProtocol {
  settingsPath: string;
  /** The variable in which the agent names the top of the project. Without it, git is asked. */
  rootVariable?: string;
  events: SettingsEvent[];
  /** Set if each event lists its handlers directly, with no matcher groups. Such a file also needs `"version": 1`. */
  flat?: { commandKey: string; timeoutKey: string };
  /** The `name` of our handlers, for an agent that shows one. */
  handlerName?: string;
  takesComments?: boolean;
  /** A shell test that succeeds if another settings file already runs our hooks, so that they don't run twice. */
  skipIf?: (root: string) => string;
  isSwitchedOff?: (settings: Payload) => boolean;
}

/**
 * Some agents treat a failing hook as a refusal, so this command always exits 0, and prints a notice if ours failed.
 */
function hookCommand({ rootVariable, write, skipIf }: JsonSettings, name: string, event: string): string {
  const gitRoot = "$(git rev-parse --show-toplevel)";
  const root = rootVariable ? `\${${rootVariable}:-${gitRoot}}` : gitRoot;
  const notice = JSON.stringify(write({ hook_event_name: event }, { context: BROKEN_HOOK }));
  return `${skipIf ? `${skipIf(root)} || ` : ""}sh "${root}/${LAUNCHER_PATH}" agent ${name} || echo '${notice}'`;
}

export function isOurHook(handler: unknown): boolean {
  const { command, bash } = asPayload(handler);
  return asText(command, bash)?.includes(`${LAUNCHER_PATH}" agent `) ?? false;
}

function listOf(value: unknown): unknown[] {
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
    const command = hook && hookCommand(spec, name, event);
    const { commandKey = "command", timeoutKey = "timeout" } = spec.flat ?? {};
    const isFresh = ({ matcher }: Payload, handler: Payload): boolean =>
      matcher === hook?.matcher && handler[commandKey] === command && handler.name === spec.handlerName;
    const handlersIn = (group: unknown): unknown[] => (spec.flat ? [group] : listOf(asPayload(group).hooks));
    const ours = listOf(hooks()[event]).flatMap((group, at) =>
      handlersIn(group).flatMap((handler, inner) =>
        isOurHook(handler) ? [{ at, inner, isFresh: isFresh(asPayload(group), asPayload(handler)) }] : [],
      ),
    );
    if (ours.length === 1 && ours[0]?.isFresh) continue;
    for (const { at, inner } of ours.reverse()) {
      const isAlone = handlersIn(listOf(hooks()[event])[at]).length === 1;
      set(isAlone ? ["hooks", event, at] : ["hooks", event, at, "hooks", inner], undefined);
    }
    const handler = { name: spec.handlerName, type: "command", [commandKey]: command, [timeoutKey]: hook?.timeout };
    if (hook) set(["hooks", event, -1], { matcher: hook.matcher, ...(spec.flat ? handler : { hooks: [handler] }) });
    else if (ours.length > 0 && listOf(hooks()[event]).length === 0) set(["hooks", event], undefined);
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
