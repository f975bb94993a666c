import { homedir } from "node:os";
import { join } from "node:path";
import { HOOK_NAMES } from "../../../core/store/release/own-release.ts";
import { shellWord } from "../../../lib/formats/shell-word.ts";
import { listFiles, pathWithin, readStat, readText } from "../../../lib/system/read.ts";
import { type InstallStep, type PlanItem, planFile } from "../plan/steps.ts";
import type { HookManager, HookSite, ManagerFolders } from "./descriptor.ts";
import { isInInstalledPackage } from "./installed-package.ts";
import { blockFor, hasOwnLinesFirst, planScriptBlock } from "./script-block.ts";

function findFolders(root: string, hooksFolder: string): ManagerFolders | undefined {
  const within = pathWithin(root, hooksFolder);
  if (within?.endsWith("/_") && !isInInstalledPackage(within))
    return { scripts: within.slice(0, -2), generated: within };
  return readStat(join(root, ".husky"))?.isDirectory() ? { scripts: ".husky", generated: ".husky/_" } : undefined;
}

/*
 * Git runs hooks from husky's untracked `_` folder, which a new worktree lacks until "npm install". "git worktree add"
 * runs the post-checkout hook of the checkout that it was called in, so our block there fills the folder with
 * stand-ins. These skip the owner's lines, which would fail without node_modules. Installing husky overwrites them.
 */

const WORKTREE_HOOK = "post-checkout";

const STAND_IN_MARK = "# Stands in until husky is installed here, and runs only Ledgerline's block.";

const STAND_IN = `#!/usr/bin/env sh
${STAND_IN_MARK}
[ "\${HUSKY-}" != 0 ] || exit 0
eval "$(sed -n '/^# >>> ledgerline/,/^# <<< ledgerline/p' "\${0%/_/*}/\${0##*/}" 2>/dev/null)"
`;

const STAND_IN_NAMES = [...HOOK_NAMES, WORKTREE_HOOK];

function worktreeBlock({ scripts, generated }: ManagerFolders): string {
  const folder = shellWord(generated);
  return `# A new worktree has no hooks until husky is installed in it. Until then, these keep the gate.
if [ ! -f ${folder}/h ] && [ "$(git config core.hooksPath)" = ${folder} ]; then
  mkdir -p ${folder}
  printf '*' >${folder}/.gitignore
  for ledgerline_hook in ${STAND_IN_NAMES.join(" ")}; do
    # On a branch from before the install, pre-push is left to Git LFS.
    [ "$ledgerline_hook" != pre-push ] || grep -qs ledgerline ${shellWord(scripts)}/pre-push || continue
    cat >${folder}/"$ledgerline_hook" <<'LEDGERLINE'
${STAND_IN}LEDGERLINE
    chmod +x ${folder}/"$ledgerline_hook"
  done
fi`;
}

/** Whether git reads husky's `_` folder, and husky has not filled it in this worktree. */
function awaitsHusky({ root, folder, kind }: HookSite): boolean {
  return kind === "tracked" && Boolean(pathWithin(root, folder)?.endsWith("/_")) && !readStat(join(folder, "h"));
}

/** The stand-ins that `worktreeBlock` writes, for a worktree where that block never ran. */
function planStandIns(folder: string, wanted: boolean): InstallStep[] {
  const places = STAND_IN_NAMES.map((name) => join(folder, name));
  const ignore = join(folder, ".gitignore");
  if (wanted)
    return [...planFile(ignore, "*"), ...places.flatMap((place) => planFile(place, STAND_IN, { executable: true }))];
  const ours = places.filter((place) => readText(place)?.includes(STAND_IN_MARK));
  const isAllOurs = ours.length > 0 && listFiles(folder).length === ours.length + 1;
  return [...ours, ...(isAllOurs ? [ignore] : [])].flatMap((place) => planFile(place, undefined));
}

/** The user's start-up file that husky would source. Since 9.1, husky only warns about ~/.huskyrc. */
function findStartUpFile(runner: string): string | undefined {
  const text = readText(runner) ?? "";
  const init = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "husky/init.sh");
  const old = text.includes("DEPRECATED") ? [] : [join(homedir(), ".huskyrc")];
  return [init, ...old].find((place) => readStat(place));
}

/**
 * Husky's script sources the user's start-up file, then runs the team's script, unless another tool has replaced it.
 */
function findOwnCode({ folder }: HookSite, name: string): string | undefined {
  const place = join(folder, name);
  const text = readText(place);
  if (text === undefined || text.includes(STAND_IN_MARK)) return undefined;
  const isStub = /^#!.*\n\. "[^\n]*\/h"\s*$/.test(text);
  // Under husky 8, git runs the team's script itself.
  const [script, runner] = isStub ? [join(folder, "..", name), "h"] : [place, "_/husky.sh"];
  if (hasOwnLinesFirst(script)) return script;
  return isStub || text.includes("husky.sh") ? findStartUpFile(join(folder, runner)) : undefined;
}

export const husky: HookManager = {
  name: "husky",
  isUsed: ({ root, folder }) => findFolders(root, folder) !== undefined,
  findFolders,
  planWiring(site, wanted) {
    const folders = findFolders(site.root, site.folder);
    if (!folders) return {};
    const plan = (name: string, block: string): PlanItem[] =>
      planScriptBlock(site.root, join(folders.scripts, name), block, wanted);
    return {
      items: [
        ...HOOK_NAMES.flatMap((name) => plan(name, blockFor(name))),
        ...plan(WORKTREE_HOOK, worktreeBlock(folders)),
      ],
      steps: awaitsHusky(site) ? planStandIns(site.folder, wanted) : [],
    };
  },
  findOwnCode,
  offSwitch: "HUSKY=0",
  findRemark: (site) => (awaitsHusky(site) ? "your own scripts wait until husky is installed here" : undefined),
};
