import { usageError } from "../../lib/base/errors.ts";
import { typedGuardsOf, typedSettingsOf } from "../rules/typed-guards.ts";
import type { FixFlags } from "./guard-fix.ts";

/** Throws if a flag that needs `--fix` is given without it. */
export function refuseFixFlags(flags: FixFlags): void {
  const { keep, timeout, allowUnproved, into, project } = flags;
  const given = typedGuardsOf(flags).length + Object.keys(typedSettingsOf(flags)).length;
  if (given > 0 || keep || timeout || allowUnproved || into || project)
    throw usageError("A guard is proved against the commit that fixed the bug. Name it with --fix COMMIT.");
}
