/** Why a file can't be read, in words for its author. */
export interface Problem {
  cause: string;
  line: number;
}

export type ParseResult<T> = { ok: true; value: T } | { ok: false; problem: Problem };

export function ok<T>(value: T): ParseResult<T> {
  return { ok: true, value };
}

export function parseError(cause: string, line = 1): { ok: false; problem: Problem } {
  return { ok: false, problem: { cause, line } };
}

export function valueOr<T>(result: ParseResult<T> | undefined): T | undefined {
  return result?.ok ? result.value : undefined;
}

export const NOT_A_FILE = "it is a link or a submodule, not a file.";
