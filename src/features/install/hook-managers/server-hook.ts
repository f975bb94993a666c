import { join } from "node:path";
import { readStat } from "../../../lib/system/read.ts";
import { type InstallStep, itemOf, type PlanItem, planFile } from "../plan/steps.ts";
import { planHelperFiles } from "./helper-files.ts";
import { planShimsRemoval } from "./plan-hooks.ts";
import { hasRunBit, isShim, keptFolder, planShim, readAppendedLines, readHook } from "./shims.ts";

const DROP_IN_FOLDER = "pre-receive.d";
const DROP_IN = `${DROP_IN_FOLDER}/ledgerline`;

const DROP_IN_TEXT = `#!/usr/bin/env sh
# Runs this server's own copy of Ledgerline. "ledgerline uninstall --server" removes it.
exec sh "$(git rev-parse --git-common-dir)/ledgerline/bin/ledgerline" hook pre-receive
`;

/**
 * Gitea and Forgejo may regenerate `pre-receive` at any time, but it runs each file in `pre-receive.d`, which they
 * keep.
 */
function runsDropIns(folder: string): boolean {
  const place = join(folder, "pre-receive");
  const theirs = isShim(place) ? join(keptFolder(folder), "pre-receive") : place;
  // The folder alone proves nothing: git never looks in it.
  const loopsOverFolder = /^[^#\n]*\.d\/\*/m.test(readHook(theirs) ?? "");
  return loopsOverFolder && hasRunBit(theirs) && readStat(join(folder, DROP_IN_FOLDER)) !== undefined;
}

function planDropIn(folder: string, text: string | undefined): InstallStep[] {
  return planFile(join(folder, DROP_IN), text, { executable: true });
}

export function planServerHook(folder: string, hasSymlinks: boolean): PlanItem[] {
  // Keep the shim if the owner appended lines to it: after the server's script, which exits, they would never run.
  if (runsDropIns(folder) && readAppendedLines(join(folder, "pre-receive")).trim() === "") {
    const steps = [...planDropIn(folder, DROP_IN_TEXT), ...planShimsRemoval(folder)];
    return itemOf(`hooks/${DROP_IN}`, steps, { why: "the server's own pre-receive runs it" });
  }
  const shim = planShim(folder, "pre-receive");
  const helpers = planHelperFiles(folder, ["pre-receive"], shim, hasSymlinks);
  return itemOf("hooks/pre-receive", [...shim, ...helpers], { why: "any that was there still runs" });
}

export function planServerHookRemoval(folder: string): PlanItem[] {
  return [
    ...itemOf(`hooks/${DROP_IN}`, planDropIn(folder, undefined)),
    ...itemOf("hooks/pre-receive", planShimsRemoval(folder)),
  ];
}
