import { join } from "node:path";
import { parse as parseJson } from "jsonc-parser";
import { LAUNCHER_PATH } from "../../../core/model/config/paths.ts";
import { SIMPLE_GIT_HOOKS_SCRIPT as OUR_SCRIPT } from "../../../core/model/hook-files.ts";
import { HOOK_NAMES } from "../../../core/store/release/own-release.ts";
import { layoutOf, withJsonValue } from "../../../lib/formats/json-edit.ts";
import { isKeyMap } from "../../../lib/formats/key-map.ts";
import { findHooksFolder } from "../../../lib/git/git-config.ts";
import { readStat, readText } from "../../../lib/system/read.ts";
import { unverified } from "../doctor/doctor-check.ts";
import { planFileEdit, wholeFileEdit } from "../plan/file-edits.ts";
import { planFile } from "../plan/steps.ts";
import type { HookManager, HookSite, HookWiring } from "./descriptor.ts";
import { blockFor } from "./script-block.ts";
import { HOOKS_WITH_STDIN, keptFolder, readHook } from "./shims.ts";

/*
 * At each "npm install", simple-git-hooks writes the hooks that its config names, and deletes the others. So the config
 * names all of ours, and each command starts by sourcing one script.
 */

const NAME = "simple-git-hooks";
/** A branch from before the install lacks the script, and must still be able to commit. */
const OUR_COMMAND = `[ ! -f ${OUR_SCRIPT} ] || . ${OUR_SCRIPT}`;
/** What simple-git-hooks puts before a command. */
const PREAMBLE = /^#!\/bin\/sh\n(?:\n|if \[ [^\n]*SIMPLE_GIT_HOOKS[^\n]*\n(?: +[^\n]*\n)*fi\n)*/;
const SCRIPT_BLOCK = /\r?\n\/\/ >>> ledgerline\r?\n[\s\S]*?\/\/ <<< ledgerline(?:\r?\n|$)/;

const NO_CONFIG = `${NAME} wrote hooks here, from no config at the project's top. If it is still in use, its next run will delete Ledgerline's.`;
const MOVE_CONFIG = `Move that config to .${NAME}.json, and run "${LAUNCHER_PATH} adapt --apply". If it is no longer in use, delete its scripts from .git/hooks.before-ledgerline.`;

/** In the order in which simple-git-hooks looks. */
const CONFIG_FILES = [
  ...[`.${NAME}`, NAME].flatMap((stem) => ["cjs", "js", "mjs"].map((ending) => `${stem}.${ending}`)),
  `.${NAME}.json`,
  `${NAME}.json`,
];

function hooksIn(path: string, text: string): unknown {
  const json: unknown = parseJson(text);
  return path === "package.json" && isKeyMap(json) ? json[NAME] : json;
}

function findConfig(root: string): string | undefined {
  const isInPackage = (): boolean => isKeyMap(hooksIn("package.json", readText(join(root, "package.json")) ?? ""));
  return CONFIG_FILES.find((name) => readStat(join(root, name))) ?? (isInPackage() ? "package.json" : undefined);
}

function ourScript(): string {
  const cases = HOOK_NAMES.filter((name) => HOOKS_WITH_STDIN.includes(name)).map(
    (name) => `${name})\n${blockFor(name)}\n;;`,
  );
  return [
    "# shellcheck shell=sh",
    `# Each command of ${NAME} sources this first. "ledgerline adapt" writes this file.`,
    `case \${0##*/} in`,
    ...cases,
    `*)\n${blockFor(`"\${0##*/}"`)}\n;;`,
    "esac\n",
  ].join("\n");
}

/**
 * Adds or removes our command. A hook under "preserveUnused" is skipped: naming it could overwrite someone's script,
 * and our shim survives there.
 */
function withJsonCommands(path: string, source: string, wanted: boolean): string {
  const hooks = hooksIn(path, source);
  if (!isKeyMap(hooks)) return source;
  const { preserveUnused } = hooks;
  return HOOK_NAMES.reduce((text, name) => {
    const now = hooks[name];
    const isPreserved = Array.isArray(preserveUnused) ? preserveUnused.includes(name) : Boolean(preserveUnused);
    if (typeof now !== "string" && (now !== undefined || isPreserved)) return text;
    const theirs = now === OUR_COMMAND ? undefined : now?.replace(`${OUR_COMMAND}; `, "");
    const joined = theirs === undefined ? OUR_COMMAND : `${OUR_COMMAND}; ${theirs}`;
    const next = wanted ? joined : theirs;
    return next === now
      ? text
      : withJsonValue(text, path === "package.json" ? [NAME, name] : [name], next, layoutOf(source));
  }, source);
}

/**
 * Does for a JavaScript config what `withJsonCommands` does, by appending a block. An existing block is left as it is,
 * since a formatter may have restyled it.
 */
function withScriptCommands(path: string, text: string, wanted: boolean): string {
  if (!wanted) return text.replace(SCRIPT_BLOCK, "");
  if (SCRIPT_BLOCK.test(text)) return text;
  const isModule = path.endsWith(".mjs") || /^\s*export\b/m.test(text);
  const block = `
// >>> ledgerline
${isModule ? `import ledgerlineHooks from "./${path}";` : "const ledgerlineHooks = module.exports;"}
for (const name of [
${HOOK_NAMES.map((name) => `  "${name}",`).join("\n")}
]) {
  const { [name]: own, preserveUnused: kept } = ledgerlineHooks;
  if (own || !(Array.isArray(kept) ? kept.includes(name) : kept))
    ledgerlineHooks[name] =
      \`${OUR_COMMAND}; \${own ?? ""}\`;
}
// <<< ledgerline
`;
  return text + block.replaceAll("\n", layoutOf(text).eol ?? "\n");
}

function hasScriptsWithoutConfig(root: string, folder: string): boolean {
  const places = [folder, keptFolder(folder)].flatMap((one) => HOOK_NAMES.map((name) => join(one, name)));
  return findConfig(root) === undefined && places.some((place) => readHook(place)?.includes("SKIP_SIMPLE_GIT_HOOKS"));
}

function planWiring({ root, folder }: HookSite, wanted: boolean): HookWiring {
  const path = findConfig(root);
  const edits = [wholeFileEdit(OUR_SCRIPT, wanted && path !== undefined ? ourScript() : undefined)];
  if (path !== undefined) {
    const withCommands = path.endsWith(".json") ? withJsonCommands : withScriptCommands;
    const why = `${NAME} deletes each hook that this doesn't name`;
    edits.push({ path, why, isRemoval: !wanted, rewrite: (text = "") => withCommands(path, text, wanted) });
  }
  return {
    items: edits.flatMap((edit) => planFileEdit(root, edit)),
    advice: wanted && hasScriptsWithoutConfig(root, folder) ? [`${NO_CONFIG} ${MOVE_CONFIG}`] : [],
  };
}

export const simpleGitHooks: HookManager = {
  name: NAME,
  isUsed: ({ root }) => findConfig(root) !== undefined,
  scriptMark: /SKIP_SIMPLE_GIT_HOOKS|\.ledgerline\/simple-git-hooks\.sh/,
  planWiring,
  // Add our command to the generated script now, as the next run of simple-git-hooks would.
  planHook({ root, folder, findOwner }, name) {
    const place = join(folder, name);
    if (findOwner(place) !== simpleGitHooks || findConfig(root) === undefined) return undefined;
    const text = readHook(place) ?? "";
    if (text.includes(OUR_COMMAND)) return [];
    return PREAMBLE.test(text)
      ? planFile(place, text.replace(PREAMBLE, `$&${OUR_COMMAND}; `), { executable: true })
      : undefined;
  },
  findOwnCode({ folder }, name) {
    const place = join(folder, name);
    const command = (readHook(place) ?? "").replace(PREAMBLE, "");
    return process.env.SIMPLE_GIT_HOOKS_RC || (command.startsWith(OUR_COMMAND) ? undefined : place);
  },
  offSwitch: "SKIP_SIMPLE_GIT_HOOKS=1",
  emptiesHooksPath: true,
  doctorCheck: async ({ repository }) =>
    hasScriptsWithoutConfig(repository.root, await findHooksFolder(repository))
      ? unverified(NO_CONFIG, { advice: MOVE_CONFIG })
      : undefined,
};
