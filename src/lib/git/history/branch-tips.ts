import { unique } from "../../base/text.ts";
import type { Repository } from "../repository.ts";

export interface BranchTip {
  /**
   * The branch as hooks/launch.sh lists it: "REF:SYMREF:UPSTREAM:COMMIT", with a star in front for the current branch.
   * UPSTREAM is included because it decides whether a remote belongs to the project.
   */
  line: string;
  ref: string;
  commit: string;
}

function refPatternsOfBranch(glob: string): string[] {
  const [, start = "", rest = ""] = /^([\w./-]*)(.*)$/s.exec(glob) ?? [];
  if (rest === "") return [start];
  // A glob may make its last plain character optional, as "release/**" does with the slash.
  const sure = rest.startsWith("*") && !start.endsWith("/") ? start : start.slice(0, -1);
  return [`${sure}*`, `${sure}*/**`];
}

/** `for-each-ref` patterns that match at least these branches, local and remote, plus each remote's HEAD. */
export function refPatternsOf(branchGlobs: readonly string[]): string[] {
  const names = unique(branchGlobs.flatMap(refPatternsOfBranch));
  return ["refs/remotes/**/HEAD", ...names.flatMap((name) => [`refs/heads/${name}`, `refs/remotes/*/${name}`])];
}

export async function listBranchTips(repository: Repository, refPatterns: readonly string[]): Promise<BranchTip[]> {
  const format = "--format=%(if)%(HEAD)%(then)*%(end)%(refname):%(symref):%(upstream):%(objectname)";
  return (await repository.lines(["for-each-ref", format, ...refPatterns])).map((line) => {
    const [ref = "", , , commit = ""] = line.replace(/^\*/, "").split(":");
    return { line, ref, commit };
  });
}
