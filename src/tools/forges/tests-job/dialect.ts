import type { KeyMap } from "../../../lib/formats/key-map.ts";
import type { ProjectFiles } from "../forge.ts";

/** What the job does before `verify`. */
export interface JobSetup {
  /** Where it was taken from, such as "the job test in ci.yml". Undefined for the placeholder. */
  source: string | undefined;
  /** The YAML for each `@name@` line of the template. */
  parts: Record<string, KeyMap | unknown[]>;
}

/** A job of the project that runs `ledgerline verify`. */
interface VerifyingJob {
  path: string;
  script: string;
}

/** How one CI system spells the job `ledgerline-tests`. `jobPath` is the file of the job `ledgerline`. */
export interface JobDialect {
  /** The job's file under templates/. */
  template: string;
  chooseSetup: (project: ProjectFiles, jobPath: string) => JobSetup;
  findVerifyingJobs: (project: ProjectFiles, jobPath: string) => VerifyingJob[];
}
