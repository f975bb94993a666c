import { withoutSecrets } from "./secrets.ts";

export const EXIT = { clean: 0, findings: 1, usageError: 2, cannotVerify: 3 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** An error that a user can cause: it is printed with its fix and never with a stack trace. */
export class Failure extends Error {
  readonly fix: string | undefined;

  constructor(
    readonly exitCode: ExitCode,
    message: string,
    fix?: string,
    /** Set if the error is a fault in a file. JSON output lists it among the findings. */
    readonly finding?: { code: string; message: string; fix: string; path: string; line: number },
  ) {
    super(withoutSecrets(message));
    this.fix = fix && withoutSecrets(fix);
  }
}

export function usageError(message: string, fix?: string): Failure {
  return new Failure(EXIT.usageError, message, fix);
}

export function cannotVerify(message: string, fix?: string): Failure {
  return new Failure(EXIT.cannotVerify, `Can't verify: ${message}`, fix);
}

export function shallowClone(need: string): Failure {
  return cannotVerify(
    `this clone is shallow, and ${need}. In CI, set fetch-depth: 0 (GitHub) or GIT_DEPTH: 0 (GitLab).`,
    "git fetch --unshallow",
  );
}

/** The `code` of a Node system error, such as ENOENT. */
export function errorCode(error: unknown): string | undefined {
  // Not "instanceof Error": one that a vm context throws belongs to another realm.
  return typeof error === "object" && error !== null && "code" in error ? String(error.code) : undefined;
}
