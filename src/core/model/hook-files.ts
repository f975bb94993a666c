import { type ParseError, parse, stripComments } from "jsonc-parser";
import { unique, unixText } from "../../lib/base/text.ts";
import { matchesPath } from "../../lib/formats/globs/glob.ts";
import { isKeyMap } from "../../lib/formats/key-map.ts";
import { HOME_PATH } from "./config/paths.ts";

/*
 * The project's files that make a coding agent or a hook manager run our hooks. The judge needs them, and can't import
 * the clients' descriptors, so a test holds the two in step.
 */

type Settings = Record<string, unknown>;

/** Names for what a text keeps in force. A change that loses one of them takes a hook out. */
type HookReader = (text: string, path: string) => string[];

export function disablesAllHooks({ disableAllHooks }: Settings): boolean {
  return disableAllHooks === true;
}

export function disablesGeminiHooks({ hooksConfig }: Settings): boolean {
  const { enabled, disabled } = isKeyMap(hooksConfig) ? hooksConfig : ({} as Settings);
  return enabled === false || (Array.isArray(disabled) && JSON.stringify(disabled).includes("ledgerline"));
}

/** Finds `features.hooks = false` in TOML, whether as a table, a dotted key or an inline table. */
export function disablesCodexHooks(toml: string): boolean {
  let table = "";
  return toml.split("\n").some((source) => {
    const line = source.replace(/#.*|[\s"']/g, "");
    // Only the end of a table's name matters, and every line below it is read with it.
    if (line.startsWith("[") && line.endsWith("]")) table = line.replace(/[[\]]/g, "").slice(-100);
    return /(?:^|[.{,])features(?:\.|=\{(?:(?:[^{}]|\{[^{}]*\})*,)?)(?:codex_)?hooks=false/.test(`${table}.${line}`);
  });
}

/** The events that run our command. Its wording and its matcher are left out, since an upgrade changes both. */
function eventsInSettings(text: string, path: string): string[] {
  const errors: ParseError[] = [];
  const settings: unknown = parse(text, errors);
  // Of these clients only Gemini CLI takes comments. The others reject the whole file.
  const isRejected = errors.length > 0 || (!path.startsWith(".gemini/") && stripComments(text) !== text);
  if (isRejected || !isKeyMap(settings) || !isKeyMap(settings.hooks)) return [];
  if (disablesAllHooks(settings) || disablesGeminiHooks(settings)) return [];
  return Object.entries(settings.hooks).flatMap(([event, handlers]) => {
    const commands = JSON.stringify(handlers);
    return commands.includes("ledgerline") && commands.includes(" agent ") ? [event] : [];
  });
}

function switchInJson(text: string): string[] {
  const settings: unknown = parse(text);
  return isKeyMap(settings) && disablesAllHooks(settings) ? [] : ["on"];
}

/** The calls of our hooks in a script or a manager's config, but for those in a comment or below an `exit`. */
function callsInScript(text: string): string[] {
  const live = text.replace(/^[ \t]*(?:#|\/\/).*$/gm, "").split(/^exit\b/m)[0] ?? "";
  const calls =
    /(?:launcher|ledgerline)\W{0,3} hook (?:via-lefthook )?([\w$-]+)|\.ledgerline\/((?:lefthook|simple-git)[\w.-]*)/g;
  return unique([...live.matchAll(calls)].map(([, hook, file]) => hook ?? file ?? ""));
}

/** The git hooks for which simple-git-hooks' key in package.json runs our script. */
function hooksInPackage(text: string): string[] {
  const manifest: unknown = parse(text);
  const hooks = isKeyMap(manifest) ? manifest["simple-git-hooks"] : undefined;
  return Object.entries(isKeyMap(hooks) ? hooks : {}).flatMap(([name, command]) =>
    typeof command === "string" && callsInScript(command).length > 0 ? [name] : [],
  );
}

const READERS: [globs: string[], read: HookReader][] = [
  [
    [
      ".claude/settings.json",
      ".codex/hooks.json",
      ".gemini/settings.json",
      ".cursor/hooks.json",
      ".github/hooks/ledgerline.json",
    ],
    eventsInSettings,
  ],
  [
    [".claude/settings.local.json", ".github/copilot/settings.json", ".github/copilot/settings.local.json"],
    switchInJson,
  ],
  [[".codex/config.toml"], (text) => (disablesCodexHooks(text) ? [] : ["on"])],
  [[".opencode/plugins/ledgerline.js"], (text) => (/^export const Ledgerline\b/m.test(text) ? ["on"] : [])],
  [
    [
      ...[".husky", ".githooks", ".lefthook"].map((folder) => `${folder}/**`),
      ...["", ".", ".config/", `${HOME_PATH}/`].map((start) => `${start}lefthook.*`),
      ...["", ".", `${HOME_PATH}/`].map((start) => `${start}simple-git-hooks.*`),
      ".pre-commit-config.yaml",
    ],
    callsInScript,
  ],
];

/** Not among the globs: most projects change this file often, and keep no hook in it. See `loadWatched`. */
export const PACKAGE_PATH = "package.json";

export const SIMPLE_GIT_HOOKS_SCRIPT = `${HOME_PATH}/simple-git-hooks.sh`;

export const HOOK_FILE_GLOBS: readonly string[] = READERS.flatMap(([globs]) => globs);

function readerOf(path: string): HookReader | undefined {
  // A hook manager may put a call of its own form in the place of ours.
  if (path.startsWith(".git/hooks/")) return (text) => (callsInScript(text).length > 0 ? ["on"] : []);
  if (path === PACKAGE_PATH) return hooksInPackage;
  return READERS.find(([globs]) => matchesPath(globs, path))?.[1];
}

export function isHookFile(path: string): boolean {
  return readerOf(path) !== undefined;
}

/** The hooks of ours that this version of a file keeps in force. Undefined text means no file. */
export function hooksKeptBy(path: string, text: string | undefined): string[] {
  return readerOf(path)?.(unixText(text ?? ""), path) ?? [];
}

export function takesHooksOut(path: string, before: string | undefined, after: string | undefined): boolean {
  const kept = hooksKeptBy(path, after);
  return hooksKeptBy(path, before).some((hook) => !kept.includes(hook));
}
