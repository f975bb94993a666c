import { posix } from "node:path";
import { FORGES } from "./registry.ts";

/** Our other jobs' files are beside the main job's: ledgerline-index.yml for ledgerline.yml. */
function pathBeside(jobPath: string, suffix: string): string {
  return jobPath.replace(/ledgerline(?=[^/]*$)/, `$&-${suffix}`);
}

/** `name` is a key of the forge's `job.writers`. */
export function writerJobPath(jobPath: string, name: string): string {
  return pathBeside(jobPath, name.replace(/-job$/, ""));
}

export function testsJobPath(jobPath: string): string {
  return pathBeside(jobPath, "tests");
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
          [
            job.path,
            testsJobPath(job.path),
            ...Object.keys(job.writers).map((name) => writerJobPath(job.path, name)),
          ].some((ours) => posix.basename(ours) === posix.basename(path))),
    ),
  isOwners: (path) => FORGES.some(({ ownersPaths }) => ownersPaths.includes(path)),
};

/** Recognises the forges' files that decide whether a change is judged, and who must approve it. */
export interface GateFiles {
  isJob: (path: string) => boolean;
  isOwners: (path: string) => boolean;
}
