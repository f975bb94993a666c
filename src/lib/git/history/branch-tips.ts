import { unique } from "../../base/text.ts";
import type { Repository } from "../repository.ts";

export interface BranchTip {
  /**
   * As hooks/launch.sh lists it: "REF:SYMREF:UPSTREAM:COMMIT", with a star in front for the current branch. The upstream
   * decides whether a remote is the project's.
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

/** Patterns for `for-each-ref` that find at least these branches, here and in every remote, and each remote's HEAD. */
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
