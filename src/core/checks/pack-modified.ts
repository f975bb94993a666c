import { PACKS_DIR } from "../model/packs/names.ts";
import type { Check, Found } from "./check.ts";
import { type FixContext, restoreCommand, type Words } from "./wording/wording.ts";

export interface ModifiedPackFile {
  pack: string;
  path: string;
  /** Completes "This file …". */
  cause: string;
  /** The commit that has the file as it should be. */
  from?: string;
}

type PackFault = ModifiedPackFile & { code: "pack-modified" };

function findingsOf({ packDamage = [] }: { packDamage?: ModifiedPackFile[] }): Found<PackFault>[] {
  return packDamage.map((file) => ({ code: "pack-modified", severity: "error", ...file }));
}

/** The way to make a pack whole, once no commit has the right file. */
export function packRepairAdvice({ pack, path }: Pick<ModifiedPackFile, "pack" | "path">, tool: string): string {
  return path === `${PACKS_DIR}/${pack}/pack.json`
    ? `Restore that file from git. Or run "${tool} pack remove ${pack}", and add the pack again.`
    : `To put the source's files back: ${tool} pack update ${pack}`;
}

function words(fault: PackFault, context: FixContext): Words {
  const { pack, path, cause, from } = fault;
  const message = `This file of the pack ${pack} ${cause}. A pack changes only through its source.`;
  if (from === undefined) return { message, advice: packRepairAdvice(fault, context.tool), needsHands: true };
  return {
    message,
    advice: `Make the change in the source, and then run: ${context.tool} pack update ${pack}`,
    repair: { commands: [restoreCommand(context, from, [path])], paths: [path], subject: `restore the pack ${pack}` },
  };
}

export const packModified: Check<PackFault> = {
  watches: { paths: () => [PACKS_DIR] },
  // A later update mends a pack, so an audit looks only at the tip.
  skipsHistory: true,
  run: findingsOf,
  auditTip: findingsOf,
  codes: { "pack-modified": { about: "file", stopsAgentEdit: true, words } },
};
