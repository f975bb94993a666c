import type { Finding } from "../../core/checks/finding.ts";
import { type Worded, wordFindings } from "../../core/checks/wording/word-findings.ts";
import type { FixContext } from "../../core/checks/wording/wording.ts";
import { type CiEvent, judgeCiEvent } from "../../core/gates/ci.ts";
import { fixContext } from "../../core/gates/fix-context.ts";
import { DEFAULT_POLICY } from "../../core/model/config/policy.ts";
import type { Policy } from "../../core/model/config/schema.ts";
import type { RepoReader } from "../../core/store/repo-reader.ts";
import { loadRequestLinks } from "../../tools/forges/editor-links.ts";
import type { Forge } from "../../tools/forges/forge.ts";
import { GATE_FILES } from "../../tools/forges/gate-files.ts";
import { loadReview, type Review } from "./review.ts";

interface ReviewedEvent {
  policy: Policy;
  findings: readonly Finding[];
  context: FixContext;
  worded: Worded[];
  /** Undefined if there was nothing to judge. */
  review: Review | undefined;
}

/** What `ci` and `comment` both say of a job's event. */
export async function reviewEvent(reader: RepoReader, forge: Forge, event: CiEvent): Promise<ReviewedEvent> {
  const { policy = DEFAULT_POLICY, findings = [], verdict } = (await judgeCiEvent(reader, event)) ?? {};
  const isDescribed = event.kind === "request";
  const links = isDescribed && verdict ? await loadRequestLinks(forge.name, process.env, verdict.context) : undefined;
  const context = { ...fixContext(reader.repository, policy, { kind: "range", isDescribed }), links };
  const worded = wordFindings(findings, context);
  const review = verdict && (await loadReview(verdict, GATE_FILES, links));
  return { policy, findings, context, worded, review };
}
