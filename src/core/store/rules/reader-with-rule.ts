import { ok, type ParseResult } from "../../../lib/base/result.ts";
import { listFirstParentSteps } from "../../../lib/git/history/walk.ts";
import type { Policy } from "../../model/config/schema.ts";
import type { AgentDocument } from "../../model/rules/document.ts";
import type { GovernedLine } from "../old-history.ts";
import type { Project } from "../project.ts";
import { RepoReader } from "../repo-reader.ts";
/** Reads history as if today's policy, and one rule alone, had always been in force. */
export class ReaderWithRule extends RepoReader {
  private readonly config: Promise<ParseResult<Policy>>;

  constructor(
    { repository, policy }: Project,
    private readonly rule: AgentDocument,
  ) {
    super(repository);
    this.config = Promise.resolve(ok({ ...policy, mode: "enforce" }));
  }

  override configIn(): Promise<ParseResult<Policy>> {
    return this.config;
  }

  override async governedLine(tip: string): Promise<GovernedLine> {
    return { steps: await listFirstParentSteps(this.repository, tip, []), start: undefined };
  }

  override async enforcedRulesIn(): Promise<AgentDocument[]> {
    return [this.rule];
  }
}
