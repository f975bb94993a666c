import { join, resolve } from "node:path";
import { HOME_PATH, LAUNCHER_PATH } from "../../../core/model/config/paths.ts";
import { FIND_LAUNCHER, HOOK_NAMES } from "../../../core/store/release/own-release.ts";
import { valueOr } from "../../../lib/base/result.ts";
import { unixText } from "../../../lib/base/text.ts";
import { isKeyMap } from "../../../lib/formats/key-map.ts";
import { withBlock, withListItems, withoutBlock } from "../../../lib/formats/marked-block.ts";
import { readYaml } from "../../../lib/formats/yaml/yaml.ts";
import { readStat, readText } from "../../../lib/system/read.ts";
import type { Obstacle } from "../doctor/obstacles.ts";
import { planFileEdit, wholeFileEdit } from "../plan/file-edits.ts";
import type { HookManager, HookSite, HookWiring } from "./descriptor.ts";
import { lfsUploadLines } from "./lfs.ts";

const OUR_CONFIG = `${HOME_PATH}/lefthook.yml`;
const HEADER = '# "ledgerline adapt" writes this file.';

function findConfig(root: string, suffix = ""): string | undefined {
  const names = ["lefthook", ".lefthook", ".config/lefthook"].flatMap((stem) =>
    ["yml", "yaml", "toml", "json", "jsonc"].map((ending) => `${stem}${suffix}.${ending}`),
  );
  return names.find((name) => readStat(join(root, name)));
}

function conditionOn(hook: string, path: string, text: string): string | undefined {
  if (path.endsWith(".toml"))
    return new RegExp(`^\\[${hook}\\]\\s*\\n(?:[^[\\n].*\\n|\\n)*?(skip|only) *=(?! *false)`, "m").exec(text)?.[1];
  const settings = valueOr(readYaml(unixText(text)))?.[hook];
  if (typeof settings !== "object" || Array.isArray(settings)) return undefined;
  // Skipping during a rebase is fine, since no gate runs then.
  const allowed = ["", "false", "rebase"];
  return ["skip", "only"].find((key) =>
    [settings[key] ?? ""].flat().some((value) => (key === "only" ? value !== "" : !allowed.includes(String(value)))),
  );
}

/** `skip` or `only` on a whole hook disables our job too. A probe can miss that, since it may apply only in a merge. */
function findObstacles(root: string): Obstacle[] {
  const paths = [findConfig(root), findConfig(root, "-local")].filter((path) => path !== undefined);
  return paths.flatMap((path) =>
    ["commit-msg", "pre-push"].flatMap((hook) => {
      const key = conditionOn(hook, path, readText(join(root, path)) ?? "");
      const cause = `${path} sets "${key}" on all of ${hook}, which switches Ledgerline off too.`;
      return key === undefined ? [] : [{ cause, fix: `Move that "${key}" down to your own jobs.` }];
    }),
  );
}

/** Whatever job is asked for, lefthook first runs "rc", and a hook's "setup" and the commands under its "skip" and "only". */
function findOwnCode({ root }: HookSite, name: string): string | undefined {
  const paths = new Set([findConfig(root), findConfig(root, "-local")].filter((path) => path !== undefined));
  for (const path of paths) {
    const text = readText(resolve(root, path));
    const config = text === undefined ? undefined : valueOr(readYaml(unixText(text)));
    if (!config) {
      // TOML and JSON with comments are only searched for the keys. A path with wildcards is not read at all.
      const rest = text?.replace(new RegExp(`"?extends"?\\s*[:=]\\s*\\["${OUR_CONFIG}"\\]`), "");
      if (
        rest === undefined ||
        /\b(?:rc|setup|remotes|extends)["\]\s]*[=:\]]|\b(?:skip|only)\b[^\]]*\brun\b|\.(?:skip|only)\]\]/.test(rest)
      )
        return path;
      continue;
    }
    const hook = isKeyMap(config[name]) ? config[name] : {};
    const runsCondition = [hook.skip, hook.only].flat().some((one) => isKeyMap(one) && "run" in one);
    if (config.rc || config.remotes || hook.setup || runsCondition) return path;
    for (const extended of [config.extends || []].flat()) paths.add(String(extended));
  }
  return undefined;
}

function ourConfig(): string {
  const jobs = HOOK_NAMES.map((name) => {
    // Lefthook skips a pre-push command when the push changes no files, but never a script.
    if (name === "pre-push") return `${name}:\n  scripts:\n    ledgerline.sh:\n      runner: sh\n      use_stdin: true`;
    const argument = name.endsWith("-msg")
      ? ` "{1}"${name === "commit-msg" ? "" : ' "{2}"'}`
      : name === "post-merge" || name === "post-rewrite"
        ? " {1}"
        : "";
    return `${name}:\n  commands:\n    ledgerline:\n      run: sh ${LAUNCHER_PATH} hook via-lefthook ${name}${argument}`;
  });
  return `${HEADER}\n${jobs.join("\n")}\n`;
}

/** Lefthook starts Git LFS too, but lets the push go on when the upload fails. */
function pushScript(): string {
  const feed = `printf '%s\\n' "$input"`;
  const gate = `${feed} | sh "$launcher" hook via-lefthook pre-push "$@" || exit`;
  return ["#!/bin/sh", HEADER, FIND_LAUNCHER, "input=$(cat)", gate, ...lfsUploadLines(feed), ""].join("\n");
}

/** The owner's config gains one `extends`, since a second `commit-msg:` key could not stand beside theirs. */
function withExtends(path: string, text: string, wanted: boolean): string {
  const member = `"extends": ["${OUR_CONFIG}"],`;
  if (path.includes(".json")) {
    if (!wanted) return text.replace(`\n  ${member}`, "");
    return text.includes('"extends"') ? text : text.replace(/\{(?=\s*")/, `{\n  ${member}`);
  }
  const bare = withoutBlock(text, "hash");
  if (!wanted || bare.includes(OUR_CONFIG)) return bare;
  if (!path.endsWith(".toml")) return withListItems(text, "extends", `- ${OUR_CONFIG}`) ?? text;
  return /^extends\s*=/m.test(bare) ? bare : withBlock(bare, `extends = ["${OUR_CONFIG}"]`, "hash", 0);
}

/**
 * Whether the project's config will include ours after our edit. We can't add to an existing JSON or TOML `extends`.
 */
function canBeWired(root: string): boolean {
  const path = findConfig(root);
  return path !== undefined && withExtends(path, readText(join(root, path)) ?? "", true).includes(OUR_CONFIG);
}

function planWiring({ root }: HookSite, wanted: boolean): HookWiring {
  const path = findConfig(root);
  const text = path === undefined ? "" : (readText(join(root, path)) ?? "");
  const joins = wanted && path !== undefined;
  const scripts = /^\W*source_dir\W+?[:= ]\s*["']?([\w./-]+)/m.exec(text)?.[1] ?? ".lefthook";
  const script = `${scripts.replace(/\/$/, "")}/pre-push/ledgerline.sh`;
  const edits = [
    wholeFileEdit(OUR_CONFIG, joins ? ourConfig() : undefined),
    wholeFileEdit(script, joins ? pushScript() : undefined, { executable: true }),
  ];
  if (path !== undefined)
    edits.push({
      path,
      why: "a marked block",
      isRemoval: !wanted,
      rewrite: (now = "") => withExtends(path, now, wanted),
    });
  const advice = `Add ${OUR_CONFIG} to "extends" in ${path}, or the next "lefthook install" will switch Ledgerline off.`;
  return {
    items: edits.flatMap((edit) => planFileEdit(root, edit)),
    advice: joins && !canBeWired(root) ? [advice] : [],
  };
}

export const lefthook: HookManager = {
  name: "lefthook",
  isUsed: ({ root }) => findConfig(root) !== undefined,
  scriptMark: /call_lefthook/,
  renameSuffix: ".old",
  uploadsLfs: true,
  planWiring,
  // Lefthook's own script runs our job, so no shim is needed.
  planHook: ({ root, folder, kind, findOwner }, name) =>
    kind === "own" && findOwner(join(folder, name)) === lefthook && canBeWired(root) ? [] : undefined,
  probe: (_site, name, run) => run(["--job", name === "pre-push" ? "ledgerline.sh" : "ledgerline", "--force"]),
  findOwnCode,
  offSwitch: "LEFTHOOK=0",
  findObstacles,
};
