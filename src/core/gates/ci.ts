import { cannotVerify } from "../../lib/base/errors.ts";
import { unique, unixText } from "../../lib/base/text.ts";
import { fieldsOf, type MessageField } from "../../lib/formats/commit-message.ts";
import { type Branches, branchesOfRemote, branchOfRef, USUAL_DEFAULTS } from "../../lib/git/history/branches.ts";
import { findCommit, isAncestor, resolveRevision } from "../../lib/git/history/commits.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { isError, isSameFault } from "../checks/finding.ts";
import { type ChangeContext, loadChangeContext } from "../judge/change-context.ts";
import { judge } from "../judge/judge.ts";
import type { Scope } from "../judge/scope.ts";
import { isProtected } from "../model/config/loosenings.ts";
import { readProtection } from "../store/protected-branches.ts";
import { RepoReader } from "../store/repo-reader.ts";
import { judgeButtons, type RequestToLand } from "./merge-buttons.ts";
import { idOrNone, type JudgedUpdate, judgePush } from "./push.ts";
import { queueScope, rangeScope } from "./range.ts";

interface CiRange {
  /** Candidates for the target commit from the CI event, best first. They may be older than the target's tip. */
  bases: string[];
  /** The target's name. */
  branch: string | undefined;
  head: string;
  /** Set where the job runs in a fork: the remote that must hold the target's branches, and how to fetch them. */
  upstream?: { remote: string; fetch: string };
}

interface CiRequest extends CiRange, RequestToLand {
  kind: "request";
  /** Set if the forge truncated the body: the advice for its author. */
  cutOff?: string;
  /** The job has the target's secrets and rights even for a stranger's change, so it must run none of its code. */
  isPrivileged?: true;
}

/** What a forge's job asks us to judge. In a push, an id of zeros means the same as none. */
export type CiEvent =
  | CiRequest
  | (CiRange & { kind: "queue" })
  | { kind: "push"; ref: string; before?: string; after?: string; defaultBranch?: string };

/** Judges a push in CI. The job clones after the push, so the branches' earlier state must be reconstructed. */
async function judgePushEvent(reader: RepoReader, event: CiEvent & { kind: "push" }): Promise<JudgedUpdate[]> {
  const update = { ref: event.ref, before: idOrNone(event.before), after: idOrNone(event.after) };
  const { all, defaults } = await reader.branches();
  const tip = update.after && (await resolveRevision(reader.repository, update.after));
  const { patterns } = await readProtection(reader, [await reader.treeOf(tip)]);
  const lands = isProtected(patterns, branchOfRef(update.ref) ?? "");
  const holdingTip = tip && lands && update.before ? await reader.findHolders(tip, () => true) : [];
  const later = new Set(holdingTip.map(({ ref }) => ref));
  const receiver = {
    branches: all.filter(({ ref }) => !later.has(ref)),
    defaultNames: [event.defaultBranch ?? "", ...defaults.map(({ name }) => name)],
    fetch: (commit: string): string => `git fetch origin ${commit}`,
  };
  return judgePush(reader, { ...receiver, isHere: true }, [update]);
}

/** For a job in a fork: sees only the upstream project's branches, which decide what has landed and is protected. */
class UpstreamReader extends RepoReader {
  constructor(
    repository: Repository,
    private readonly remote: string,
  ) {
    super(repository);
  }

  override async branches(): Promise<Branches> {
    const branches = await super.branches();
    const all = branchesOfRemote(branches, this.remote);
    const names = unique([...branches.defaults.map(({ name }) => name), ...USUAL_DEFAULTS]);
    const defaults = names.flatMap((name) => all.filter((branch) => branch.name === name));
    return { ...branches, all, foreign: [], defaults, current: undefined };
  }
}

async function findTargetTip(reader: RepoReader, { branch, upstream }: CiRange): Promise<string | undefined> {
  const named = (await reader.branches()).all.filter(({ name }) => name === branch);
  const tip =
    named.find(({ remote }) => remote === (upstream?.remote ?? "origin")) ?? named.find(({ remote }) => !remote);
  if (upstream && !tip)
    throw cannotVerify(
      `this job runs in a fork, and has not fetched ${branch ?? "the target"} from the project that the change is for.`,
      upstream.fetch,
    );
  return tip?.commit;
}

/**
 * The commit to judge against. A pull request uses its target's newest tip, whose rules the event's base may lack,
 * unless that tip already contains the head, as on a re-run after the merge. A merge queue uses the event's base.
 */
async function chooseBase(reader: RepoReader, event: CiEvent & CiRange, head: string): Promise<string> {
  const { repository } = reader;
  const given = (await Promise.all(event.bases.map((base) => findCommit(repository, base)))).find(Boolean)?.id;
  const tip = event.kind === "request" ? await findTargetTip(reader, event) : undefined;
  if (tip !== undefined) {
    const isBehind = given !== undefined && (await isAncestor(repository, tip, given));
    if (event.bases.length === 0 || !(isBehind || (await isAncestor(repository, head, tip)))) return tip;
  }
  return given ?? resolveRevision(repository, event.bases.at(-1) ?? `refs/remotes/origin/${event.branch}`);
}

/** The body's fields, without one that truncation may have cut: "Ledger: INC-A" may be the start of a longer value. */
function fieldsInView({ body, cutOff }: CiRequest): MessageField[] {
  const fields = fieldsOf(body, { hasSubject: false });
  if (cutOff === undefined) return fields;
  const last = unixText(body).split("\n").length - 1;
  return fields.filter(({ to, value }) => to < (value.endsWith(",") ? last - 1 : last));
}

/** The request without the line in which its body was cut off. */
function wholeLinesOf(request: CiRequest): CiRequest {
  return request.cutOff === undefined ? request : { ...request, body: request.body.replace(/[^\n]*$/, "") };
}

async function readRangeEvent(
  cloneReader: RepoReader,
  event: Exclude<CiEvent, { kind: "push" }>,
): Promise<{ reader: RepoReader; scope: Scope }> {
  const { repository } = cloneReader;
  const reader = event.upstream ? new UpstreamReader(repository, event.upstream.remote) : cloneReader;
  const to = await resolveRevision(repository, event.head);
  const range = { from: await chooseBase(reader, event, to), to, fromName: event.branch };
  const scope =
    event.kind === "queue"
      ? await queueScope(reader, range)
      : await rangeScope(reader, range, { subject: event.title, fields: fieldsInView(event), author: event.author });
  return { reader, scope };
}

/** The change that `judgeCiEvent` judges. Undefined for a deleted branch, or if its history has never had a config. */
export async function loadCiChange(cloneReader: RepoReader, event: CiEvent): Promise<ChangeContext | undefined> {
  if (event.kind === "push") return (await judgePushEvent(cloneReader, event))[0]?.verdict?.context;
  const { reader, scope } = await readRangeEvent(cloneReader, event);
  return loadChangeContext(reader, scope);
}

/** Judges a CI event. Undefined if its history has never had a config. */
export async function judgeCiEvent(
  cloneReader: RepoReader,
  event: CiEvent,
): Promise<Omit<JudgedUpdate, "update"> | undefined> {
  if (event.kind === "push") return (await judgePushEvent(cloneReader, event))[0];
  const { reader, scope } = await readRangeEvent(cloneReader, event);
  const verdict = await judge(reader, scope);
  if (!verdict) return undefined;
  const { findings, change } = verdict;
  const lacksLine = findings.some((one) => one.code === "line-missing" && one.source === "description" && isError(one));
  if (event.kind === "request" && event.cutOff !== undefined && lacksLine)
    throw cannotVerify(`no whole "Ledger:" line is in view. ${event.cutOff}`);
  const onceLanded = event.kind === "request" ? await judgeButtons(verdict, wholeLinesOf(event)) : [];
  // What the head only warns of may be an error once it has landed.
  const all = [...findings.filter((one) => !onceLanded.some((other) => isSameFault(one, other))), ...onceLanded];
  return { policy: change.policy, findings: all, verdict: { ...verdict, findings: all } };
}
