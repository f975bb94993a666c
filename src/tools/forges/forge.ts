import type { Worded } from "../../core/checks/wording/word-findings.ts";
import type { CiEvent } from "../../core/gates/ci.ts";
import type { Policy } from "../../core/model/config/schema.ts";
import type { Thread } from "./comments/thread.ts";

/** A file that the CI job writes for its forge. Nothing is written if the path or the text is undefined. */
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

/** A reason why the CI job can't run, or does harm. Only the project's owner can fix it. */
export interface JobProblem {
  cause: string;
  fix: string;
  /** True if the files can't show whether the job runs, and only the forge could tell. */
  isDoubt?: boolean;
}

/** Where the job's file belongs, and the protected branches that it must cover. */
export interface JobSite {
  path: string;
  branches: readonly string[];
}

export interface JobWiring {
  /** The new text of `job.includedFrom`. Undefined if our jobs are included already, or can't be included safely. */
  text?: string;
  /** Our jobs whose files are gone, and which `text` no longer includes. */
  gone?: string[];
  problems: JobProblem[];
  /** A remark for the owner on something that may be intended. */
  note?: string;
  /** The file through which the forge finds the job. */
  foundIn?: string;
}

/** Describes one forge. Every command loads the descriptors, so they must import nothing heavy. */
export interface Forge {
  /** The forge's name in `--format` and in applied.json. A remote whose host contains the name is on this forge. */
  name: string;
  /** The name of the forge's CI, such as "GitHub Actions". */
  ciName: string;
  /** Whether a project's files show that it is hosted here. Used only if the remote's URL doesn't tell. */
  isUsedBy: (project: { has: (path: string) => boolean; filesUnder: (folder: string) => string[] }) => boolean;

  /** Whether we are running in one of this forge's CI jobs. */
  isJob: (env: NodeJS.ProcessEnv) => boolean;
  readEvent: (env: NodeJS.ProcessEnv) => CiEvent;
  /** Where the comments of the job's pull request are. */
  readThread: (env: NodeJS.ProcessEnv) => Thread;
  /** What `--format NAME` prints. */
  format: (findings: readonly Worded[]) => string;
  /** The job's log, where that is more than the findings' plain text. */
  log?: (text: string, findings: readonly Worded[]) => string;
  artifacts?: (findings: readonly Worded[], report: string | undefined, env: NodeJS.ProcessEnv) => Artifact[];

  job: {
    /** The job's file under templates/. */
    template: string;
    /** Where the job's file goes in a project. */
    path: string;
    /** The jobs that write, which `--without` can leave out: maps each name to its file under templates/. */
    writers: { "index-job": string; comment?: string };
    /** The template's own `@name@` values, from the project's files. */
    values?: (project: ProjectFiles) => Record<string, string>;
    /** The owner's YAML file that must include the job, on a forge that doesn't find the job by itself. */
    includedFrom?: string;
    /** Checks, from the project's files, whether the job will run. */
    inspect: (project: ProjectFiles, site: JobSite) => JobWiring;
    /** CODEOWNERS patterns for every file that can disable the job, if that is more than `path`. */
    ownersPatterns?: string[];
  };
  /** Where the forge looks for a pull request template, in its order. A new template goes to the first path. */
  templatePaths: string[];
  /** Where the forge looks for CODEOWNERS. A new file goes to the first path. */
  ownersPaths: string[];
  /** For a forge whose files are not laid out as GitHub's and GitLab's are. */
  layout?: {
    /** Where the job goes in this project, in place of `job.path`. */
    jobPath: (has: (path: string) => boolean) => string;
    /** The CODEOWNERS pattern for a file, or for a folder if the path ends in a slash. */
    ownersPattern: (path: string) => string;
    /** More files to install once: maps a name under templates/ to its path in the project. */
    files: Record<string, string>;
  };
  /** The git attribute that makes the forge collapse a generated file's diff. */
  generatedAttribute?: string;
  /** Tells the owner which setting makes the merge button keep the Ledger line. */
  settingsAdvice: (style: Policy["merges"]["style"]) => string;
}
