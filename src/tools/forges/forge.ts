import type { Worded } from "../../core/checks/wording/word-findings.ts";
import type { CiEvent } from "../../core/gates/ci.ts";

/** A file that a job leaves for its forge. It is left out where the path or the text is undefined. */
interface Artifact {
  path: string | undefined;
  text: string | undefined;
  appends?: boolean;
}

/** A project's working tree. Paths start at its root. */
export interface ProjectFiles {
  read: (path: string) => string | undefined;
  filesUnder: (folder: string) => string[];
}

/** Why a job can't run, or does harm. Only the project's owner can fix it. */
export interface JobProblem {
  cause: string;
  fix: string;
  /** The files don't show whether the job runs. Only the forge can say. */
  isDoubt?: boolean;
}

/** Where the job's file belongs, and the protected branches that it must cover. */
export interface JobSite {
  path: string;
  branches: readonly string[];
}

export interface JobWiring {
  /** The owner's file with our jobs included. Undefined where they are included already, or can't safely be. */
  text?: string;
  problems: JobProblem[];
  /** What the owner should know, though it may be what they want. */
  note?: string;
  /** The file through which the forge finds the job. */
  foundIn?: string;
}

/** All that Ledgerline knows of one forge. Every command loads it, so it must import nothing heavy. */
export interface Forge {
  /** Its name in `--format` and in applied.json. A remote whose host has this word in it is on this forge. */
  name: string;
  /** What its users call its CI. */
  ciName: string;
  /** Whether a project's own files show that it lives here. Asked only where the remote doesn't tell. */
  isUsedBy: (project: { has: (path: string) => boolean; filesUnder: (folder: string) => string[] }) => boolean;

  /** Whether this is the environment of one of its jobs. */
  isJob: (env: NodeJS.ProcessEnv) => boolean;
  readEvent: (env: NodeJS.ProcessEnv) => CiEvent;
  /** What `--format NAME` prints. */
  format: (findings: readonly Worded[]) => string;
  /** The job's log, where that is more than the findings' plain text. */
  log?: (text: string, findings: readonly Worded[]) => string;
  artifacts?: (findings: readonly Worded[], report: string | undefined, env: NodeJS.ProcessEnv) => Artifact[];

  job: {
    /** Its file under templates/. */
    template: string;
    /** Where it goes in a project. */
    path: string;
    /** The template's own `@name@` values, from the project's files. */
    values?: (project: ProjectFiles) => Record<string, string>;
    /** The owner's YAML file that must include it. */
    includedFrom?: string;
    /** What the project's files show of whether it runs. */
    inspect: (project: ProjectFiles, site: JobSite) => JobWiring;
    /** The CODEOWNERS patterns for all that decides whether it runs, where that is more than `path`. */
    ownersPatterns?: string[];
  };
  /** Where it looks for a pull request's template, in its own order. A new file goes to the first. */
  templatePaths: string[];
  /** The same for CODEOWNERS. */
  ownersPaths: string[];
  /** For a forge whose files are not laid out as GitHub's and GitLab's are. */
  layout?: {
    /** Where the job goes in this project, in place of `job.path`. */
    jobPath: (has: (path: string) => boolean) => string;
    /** How its CODEOWNERS names a file, or a folder with a final slash. */
    ownersPattern: (path: string) => string;
    /** More files to write once: each one's path in a project, by its name under templates/. */
    files: Record<string, string>;
  };
  /** The git attribute by which it folds a generated file's diff. */
  generatedAttribute?: string;
  /** The setting that makes its merge button keep the Ledger line. */
  settingsAdvice: string;
}
