import { posix } from "node:path";
import { FORGES } from "./registry.ts";

/** The index job sits beside the job that judges: ledgerline.yml has ledgerline-index.yml. */
export function indexJobPath(jobPath: string): string {
  return jobPath.replace(/ledgerline(?=[^/]*$)/, "$&-index");
}

/** Of every forge, since a project may be mirrored. A forge may read its job from several folders, so the name decides. */
export const GATE_FILES: GateFiles = {
  isJob: (path) =>
    FORGES.some(
      ({ job }) =>
        path === job.includedFrom ||
        (path.startsWith(".") &&
          [job.path, indexJobPath(job.path)].some((ours) => posix.basename(ours) === posix.basename(path))),
    ),
  isOwners: (path) => FORGES.some(({ ownersPaths }) => ownersPaths.includes(path)),
};

/** Recognises the forges' files that decide whether a change is judged, and who must approve it. */
export interface GateFiles {
  isJob: (path: string) => boolean;
  isOwners: (path: string) => boolean;
}
