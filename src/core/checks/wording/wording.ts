/** What the user was doing, which decides the commands that can fix a finding. */
export type FixTarget =
  | {
      kind: "commit";
      isMerge: boolean;
      /** Makes the refused commit again, with its message. */
      retry: string;
      /** The same, for when its `Ledger:` line is to be replaced. */
      retryWithoutLine: string;
      /** The last commit, where it is not pushed and could be redone: the entries that it added, and the command. */
      redo: { commit: string; ids: string[]; command: string } | undefined;
    }
  | {
      kind: "range";
      /** The old tip, where a force push would drop its commits. */
      dropped?: string;
      /** A forge made the commits for its merge button, so once they are refused nobody has them. */
      isByButton?: boolean;
    }
  | { kind: "working" | "staged" | "audit" };

export interface FixContext {
  /** The command that runs Ledgerline, from the user's folder. */
  tool: string;
  /** A path of the repository as one shell word, from the user's folder. */
  path: (path: string) => string;
  indexPath: string;
  fixTarget: FixTarget;
}

/** Commands that change files and stage them. Outside a commit, a commit of `paths` follows. */
export interface FileRepair {
  commands: string[];
  paths: string[];
  /** Entries to put back, each as `ID@COMMIT`. One `restore` command takes them all. */
  restores?: string[];
  /** For the commit's subject, in lower case. */
  subject: string;
  /** The working tree still has what the commit must lack, so the paths can't be named. */
  commitsIndex?: boolean;
}

export interface Trailer {
  key: "Ledger" | "Ledger-For" | "RFC";
  value: string;
}

export interface Words {
  message: string;
  /** Quoted material, such as a diff. */
  detail?: string;
  /** What to know or do, beyond the commands. */
  advice?: string;
  repair?: FileRepair;
  /** A line that the change's message must gain. */
  trailer?: Trailer;
  /** Another line that would do, offered after the fix. */
  otherwise?: { when: string; trailer: Trailer };
  /** A line of the message has to go, so the commit is made again in the editor. */
  editsMessage?: boolean;
  /** A command that needs no commit after it. */
  command?: string;
  /** Something has to be written by hand first, so no command can finish the job. */
  needsHands?: boolean;
}

export function short(commit: string): string {
  return commit.slice(0, 10);
}

export function restoreCommand(context: FixContext, commit: string, paths: readonly string[]): string {
  const literal = paths.some((path) => /[*?[\\]|^:/.test(path)) ? " --literal-pathspecs" : "";
  return `git${literal} checkout ${short(commit)} -- ${paths.map(context.path).join(" ")}`;
}
