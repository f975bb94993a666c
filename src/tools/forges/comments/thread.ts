import { usageError } from "../../../lib/base/errors.ts";

export const TOKEN_VARIABLE = "LEDGERLINE_COMMENT_TOKEN";

/** A pull request that does not exist yet, as the forge's form for one should be filled in. */
export interface RequestDraft {
  from: string;
  into: string;
  title: string;
  body: string;
}

/** One pull request and its comments, in a forge's API. The paths follow `api`. */
export interface Thread {
  api: string;
  requestPath: string;
  commentsPath: string;
  commentPath: (id: number) => string;
  editMethod: "PATCH" | "PUT";
  /** Who writes with a job's own token, which may be unable to ask for its user. */
  jobLogins: string[];
  /** The page that opens a new pull request. */
  draftLink: (draft: RequestDraft) => string;
}

export function requireVariable(env: NodeJS.ProcessEnv, name: string): string {
  const value = env[name]?.trim();
  if (!value) throw usageError(`${name} is not set.`);
  return value;
}
