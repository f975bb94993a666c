import { FIND_LAUNCHER } from "../../../core/store/release/own-release.ts";
import { withBlock, withoutBlock } from "../../../lib/formats/marked-block.ts";
import { planFileEdit } from "../plan/file-edits.ts";
import type { PlanItem } from "../plan/steps.ts";
import { lfsUploadLines, lfsUploadsIn } from "./lfs.ts";
import { HOOKS_WITH_STDIN, readHook } from "./shims.ts";

const NEW_SCRIPT = "#!/bin/sh\n";

export function blockFor(name: string): string {
  const run = `sh "$launcher" hook ${name} "$@" || exit`;
  if (!HOOKS_WITH_STDIN.includes(name)) return `${FIND_LAUNCHER}\n${run}`;
  const feed = `printf '%s\\n' "$ledgerline_input"`;
  return [
    FIND_LAUNCHER,
    "# What git sends is read here, and then offered again to the lines below.",
    "ledgerline_input=$(cat)",
    `${feed} | ${run}`,
    ...(name === "pre-push" ? lfsUploadLines(feed, lfsUploadsIn('"$0"')) : []),
    '[ -z "$ledgerline_input" ] || exec <<LEDGERLINE',
    "$ledgerline_input",
    "LEDGERLINE",
  ].join("\n");
}

/** Whether a script runs a command of its owner's before our block, or has no block to stop at. */
export function hasOwnLinesFirst(place: string): boolean {
  const [above = ""] = (readHook(place) ?? "").split(/^[ \t]*# >>> ledgerline/m);
  return above.split("\n").some((line) => !/^\s*(?:#.*|set [-+][\w +-]+|\. .*husky\.sh"?)?\s*$/.test(line));
}

/**
 * Our block goes first, so that no `exit` of the owner's can skip it, but after husky 8's line that reruns the file.
 */
export function planScriptBlock(root: string, path: string, block: string, wanted: boolean): PlanItem[] {
  const rewrite = (text: string | undefined): string | undefined => {
    if (!wanted) {
      const rest = text && withoutBlock(text, "hash", { appended: false });
      return rest === NEW_SCRIPT && rest !== text ? undefined : rest;
    }
    const script = text ?? NEW_SCRIPT;
    return withBlock(script, block, "hash", /^(?:#!.*\n)?(?:\s*\. .*husky\.sh.*\n)?/.exec(script)?.[0].length);
  };
  return planFileEdit(root, { path, rewrite, why: "a marked block", isRemoval: !wanted, executableIfNew: true });
}
