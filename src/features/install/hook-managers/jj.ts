import { join } from "node:path";
import { readStat } from "../../../lib/system/read.ts";
import { fine } from "../doctor/doctor-check.ts";
import type { HookManager } from "./descriptor.ts";

const GAP = "jj runs no git hooks, so what it commits and pushes is judged only by CI or a server's hook";

function usesJj(root: string): boolean {
  return readStat(join(root, ".jj"))?.isDirectory() ?? false;
}

export const jj: HookManager = {
  name: "jj",
  planWiring: ({ root }, wanted) =>
    wanted && usesJj(root)
      ? { advice: [`This checkout uses jj. ${GAP}. Make sure that the project has one of them.`] }
      : {},
  doctorCheck: async ({ repository }) =>
    usesJj(repository.root) ? fine("only git's own commands are judged here", GAP) : undefined,
};
