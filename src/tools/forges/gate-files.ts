import { posix } from "node:path";
import { FORGES } from "./registry.ts";

/** The index job's file is beside the main job's: ledgerline-index.yml for ledgerline.yml. */
export function indexJobPath(jobPath: string): string {
  return jobPath.replace(/ledgerline(?=[^/]*$)/, "$&-index");
}

export function testsJobPath(jobPath: string): string {
  return jobPath.replace(/ledgerline(?=[^/]*$)/, "$&-tests");
}

/**
 * Recognises every forge's job and CODEOWNERS files, since a project may be mirrored. Jobs are matched by file name,
 * because a forge may read them from several folders.
 */
export const GATE_FILES: GateFiles = {
  isJob: (path) =>
    FORGES.some(
      ({ job }) =>
        path === job.includedFrom ||
        (path.startsWith(".") &&
          [job.path, indexJobPath(job.path), testsJobPath(job.path)].some(
            (ours) => posix.basename(ours) === posix.basename(path),
          )),
    ),
  isOwners: (path) => FORGES.some(({ ownersPaths }) => ownersPaths.includes(path)),
};

/** Recognises the forges' files that decide whether a change is judged, and who must approve it. */
export interface GateFiles {
  isJob: (path: string) => boolean;
  isOwners: (path: string) => boolean;
}
