import { basename, isAbsolute } from "node:path";
import { HOOK_NAMES } from "../../../core/store/release/own-release.ts";
import { someOf, unique } from "../../../lib/base/text.ts";
import { readSetting } from "../../../lib/git/git-config.ts";
import { pathWithin } from "../../../lib/system/read.ts";
import { explainHooklessShell } from "../hook-managers/hookless-shell.ts";
import { addsWorktreeInclude, isLinkedWorktree } from "../hook-managers/linked-worktrees.ts";
import { findHookSite, findManagerObstacles, namesOfHook, planHooks } from "../hook-managers/plan-hooks.ts";
import { HOOK_MANAGERS } from "../hook-managers/registry.ts";
import { type DoctorContext, type DoctorResult, failing, fine, unverified } from "./doctor-check.ts";
import { answersProbe, findOwnCode, PROBE_ANSWER, PROBE_VARIABLE } from "./probe.ts";

export async function checkHooks({ repository, applied, rerun }: DoctorContext): Promise<DoctorResult> {
  const site = await findHookSite(repository);
  const shown = pathWithin(site.root, site.folder) ?? site.folder;
  const [obstacle] = findManagerObstacles(site.root);
  if (obstacle) return failing(obstacle.cause, { advice: obstacle.fix });
  const steps = (await planHooks(repository, true)).items
    .flatMap((item) => item.steps)
    .filter((step) => isLinkedWorktree(repository) || !addsWorktreeInclude(repository, step));
  if (steps.length > 0) {
    if (applied?.without.includes("hooks")) return fine("left out, by --without hooks", "no hook runs in this clone");
    const files = steps.flatMap((step) => (step.kind === "file" ? basename(step.place) : []));
    const names = HOOK_NAMES.filter((name) => namesOfHook(name).some((one) => files.includes(one)));
    const setting = await readSetting(repository, "core.hooksPath");
    const where = setting ? `core.hooksPath is ${setting}` : `git runs hooks from ${shown}`;
    const what = names.length > 0 ? `these don't reach Ledgerline: ${names.join(", ")}` : "the set-up is out of date";
    return failing(`${where}, where ${what}.`, rerun("hooks install"));
  }
  // A probe would run hooks in a shell whose owner has switched them off.
  const hookless = explainHooklessShell();
  if (hookless)
    return fine(
      `all ${HOOK_NAMES.length} are in ${shown}, and were not tried. ${hookless}`,
      "git runs no hook in this shell",
    );
  const untried = HOOK_NAMES.filter((name) => findOwnCode(site, name) !== undefined);
  const tried = HOOK_NAMES.filter((name) => !untried.includes(name));
  const answers = await Promise.all(tried.map((name) => answersProbe(repository, site, name)));
  const silent = tried.filter((_, at) => !answers[at]);
  if (silent.length === 0 && untried.length > 0) {
    const places = unique(untried.flatMap((name) => findOwnCode(site, name) ?? []));
    const code = someOf(places.map((place) => (isAbsolute(place) && pathWithin(site.root, place)) || place));
    return unverified(
      `These are in place, and were not tried, since commands of yours in ${code} may run first: ${untried.join(", ")}.`,
      {
        advice: `Put Ledgerline's lines first. Or, if yours are safe to run, see that "${PROBE_VARIABLE}=1 git hook run ${untried[0]}" prints "${PROBE_ANSWER}".`,
      },
    );
  }
  const remarks = HOOK_MANAGERS.flatMap((manager) => manager.findRemark?.(site) ?? []);
  if (silent.length === 0) return fine([`git reaches all ${HOOK_NAMES.length}, in ${shown}`, ...remarks].join("; "));
  const switches = HOOK_MANAGERS.flatMap(({ offSwitch }) => offSwitch ?? []).join(" nor ");
  return failing(`git ran these without reaching Ledgerline: ${silent.join(", ")}.`, {
    advice: `Check that the files in ${shown} are executable, that your hook manager is installed, and that neither ${switches} is set.`,
  });
}
