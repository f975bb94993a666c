import { unique } from "../../../lib/base/text.ts";
import { globLimitCauses } from "../../../lib/formats/globs/glob-limits.ts";
import type { AgentDocument } from "./document.ts";

/** The globs of a document and of its guards that are past a limit. The document still opens, and still binds. */
export function globProblems({ paths, guards }: AgentDocument): { cause: string; line?: number }[] {
  const globs = unique([...paths, ...guards.flatMap((guard) => guard.in ?? [])]);
  return globLimitCauses(globs).map((cause) => ({ cause }));
}
