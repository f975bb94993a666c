/** What the user was doing, which decides the commands that can fix a finding. */
export type FixTarget =
  | {
      kind: "commit";
      isMerge: boolean;
      /** The command that retries the refused commit with its message. */
      retry: string;
      /** Like `retry`, but without the message's `Ledger:` line. */
      retryWithoutLine: string;
      /**
       * Set if the last commit is unpushed and could be redone: the entries that it added, and the command to redo it.
       */
      redo: { commit: string; ids: string[]; command: string } | undefined;
    }
  | {
      kind: "range";
      /** The old tip, where a force push would drop its commits. */
      dropped?: string;
      /** A forge's merge button made the commits, so nobody has them once they are refused. */
      isByButton?: boolean;
      /** The range is a pull request's, so its description can supply any line. */
      isDescribed?: boolean;
    }
  | { kind: "working" | "staged" | "audit" };

export interface FixContext {
  /** The command that runs Ledgerline, from the user's folder. */
  tool: string;
  /** Turns a repository path into one shell word, relative to the user's folder. */
  path: (path: string) => string;
  indexPath: string;
  fixTarget: FixTarget;
  links?: RequestLinks;
}

/** The text is ours, and the URL is percent-encoded, so both are safe in a Markdown link. */
export interface WebLink {
  text: string;
  url: string;
}

export interface EntryDraft {
  title: string;
  date?: string;
  paths?: string[];
  body?: string;
}

/** A pull request's pages on its forge, for a reader who has only a browser. */
export interface RequestLinks {
  /** The target's ledger. */
  ledger: string | undefined;
  /** The forge's editor on the pull request's branch, with this entry filled in. */
  newEntry: (draft: EntryDraft) => WebLink | undefined;
}

/** Commands that change files and stage them. Outside a commit, a commit of `paths` follows. */
export interface FileRepair {
  commands: string[];
  paths: string[];
  /** Entries to put back, each as `ID@COMMIT`. One `restore` command takes them all. */
  restores?: string[];
  /** For the commit's subject, in lower case. */
  subject: string;
  /** Commit the whole index instead of naming `paths`, since the working tree has content that must stay out. */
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
  /** A line that the pull request's description must gain. All of them are shown in one block. */
  descriptionLine?: string;
  link?: WebLink;
  /** Another line that would do, offered after the fix. */
  otherwise?: { when: string; trailer: Trailer };
  /** A line must be removed from the message, so the retry opens the editor. */
  editsMessage?: boolean;
  /** A command that needs no commit after it. */
  command?: string;
  /** The user must edit something first, so no command can complete the fix. */
  needsHands?: boolean;
}

export function short(commit: string): string {
  return commit.slice(0, 10);
}

export function restoreCommand(context: FixContext, commit: string, paths: readonly string[]): string {
  const literal = paths.some((path) => /[*?[\\]|^:/.test(path)) ? " --literal-pathspecs" : "";
  return `git${literal} checkout ${short(commit)} -- ${paths.map(context.path).join(" ")}`;
}
