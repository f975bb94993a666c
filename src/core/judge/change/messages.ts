import { valueOr } from "../../../lib/base/result.ts";
import { Ancestry } from "../../../lib/git/history/ancestry.ts";
import { type Author, type Commit, pendingAuthor } from "../../../lib/git/history/commits.ts";
import type { TreeId } from "../../../lib/git/trees.ts";
import type { JudgedMessage, MessageSource } from "../../checks/change.ts";
import { isExempt, isSettling, unlistedAuthors } from "../../model/ledger/exemptions.ts";
import { citedIds, type LedgerLine, ledgerLineOf } from "../../model/ledger/line.ts";
import { Settlements } from "../../model/ledger/settlement.ts";
import type { Ledger } from "../../store/ledger/ledgers.ts";
import { resolveNewTitles } from "../../store/ledger/recorded-titles.ts";
import { oldHistoryOf } from "../../store/old-history.ts";
import { knownLanded } from "../../store/protected-branches.ts";
import { type ChangeContext, historyTip } from "../change-context.ts";
import { auditedTip, descriptionOf, type Scope, type Unwritten } from "../scope.ts";

/** A commit, pending commit or pull request description whose `Ledger:` line is judged. */
interface MessageToCheck extends Unwritten {
  source: MessageSource;
  id: string | undefined;
  tree: TreeId;
  parents: (string | undefined)[];
  author: Author | undefined;
  owesLine: boolean;
}

const UNWRITTEN = "unwritten";

/**
 * The IDs that `ledger` has, its first parent lacks, and that have not landed yet. For a sync merge, entries on another
 * protected branch count as landed too.
 */
export async function entriesLanded(
  context: ChangeContext,
  ledger: Ledger,
  firstParent: string | undefined,
  isSync: boolean,
): Promise<string[]> {
  const { reader, policy, scope } = context;
  const gained = await reader.ledgers.gained(await reader.ledgerAt(firstParent, policy), ledger);
  if (gained.length === 0) return [];
  const holders = [...scope.landed, ...((isSync && scope.elsewhere?.tips) || [])];
  const tips = await Promise.all(holders.map((tip) => reader.ledgerAt(tip, policy)));
  const landed = [...new Map([...tips, ...context.ledgers.bases].map((one) => [one.tree, one])).values()];
  const held = await Promise.all(gained.map((id) => Promise.all(landed.map((one) => reader.ledgers.holds(one, id)))));
  const fresh = gained.filter((_, at) => !held[at]?.includes(true));
  const tip = historyTip(context);
  if (fresh.length === 0 || tip === undefined || scope.target === undefined) return fresh;
  const deleted = await reader.findDeletedIds(tip, context.ledgers.target.dir);
  if (!fresh.some((id) => deleted.has(id))) return fresh;
  // Putting back an entry that was wrongly removed lands nothing new.
  const past = await (await reader.timeline(tip)).touches([context.ledgers.target.dir], scope.target);
  return fresh.filter(
    (id) => !past.some(({ paths }) => paths.some((path) => path.includes(`/${id}-`) || path.endsWith(`/${id}.md`))),
  );
}

/** Whether a merge brings in only commits that have landed: on this branch ("own") or another protected one. */
export function syncOf(
  { elsewhere }: Scope,
  ancestry: Ancestry,
  merge: string | undefined,
  heads: readonly (string | undefined)[],
): "own" | "other" | undefined {
  const brought = heads.flatMap((head) => ancestry.get(head)?.id ?? []);
  if (brought.length === 0) return heads.length > 0 ? "own" : undefined;
  if (!elsewhere || !brought.every((head) => elsewhere.commits.has(head))) return undefined;
  if (merge === undefined || !elsewhere.commits.has(merge)) return "other";
  // The merge itself is on the other branch, so its topic is too. It is a sync only if it merged that branch's line.
  const lines = ancestry.tipsOf(elsewhere.commits).flatMap((tip) => ancestry.firstParentLine(tip));
  return brought.every((head) => lines.some(({ id }) => id === head)) ? "other" : undefined;
}

class MessageReader {
  private readonly ancestry: Ancestry;

  constructor(
    private readonly context: ChangeContext,
    private readonly settlements: Settlements,
  ) {
    this.ancestry = new Ancestry(context.scope.range.commits);
  }

  async listMessages(): Promise<MessageToCheck[]> {
    const { scope, policy, trees, reader } = this.context;
    const { result } = scope;
    const description = descriptionOf(scope);
    const squashes = policy.merges.style === "squash";
    const described: MessageToCheck[] = [];
    if (description && result.kind === "commit") {
      const parents = [scope.target, result.id];
      described.push({
        ...description,
        source: "description",
        id: undefined,
        tree: trees.result,
        parents,
        owesLine: true,
      });
      if (squashes) return described;
    }
    if (result.kind === "pending" && result.message) {
      const owesLine =
        result.parents.length > 1 || result.isSquash || (squashes && scope.lands && result.parents.length > 0);
      const author =
        owesLine && policy.merges.exemptAuthors.length > 0 ? await pendingAuthor(reader.repository) : undefined;
      described.push({ ...result, ...result.message, source: "pending", id: undefined, author, owesLine });
    }
    const line = squashes && scope.lands && result.kind === "commit" ? this.ancestry.firstParentLine(result.id) : [];
    const landing = new Set(this.context.isAdoption ? await this.madeUnderSquash(line) : line);
    const made = scope.range.commits.flatMap((commit): MessageToCheck[] => {
      const owesLine = commit.parents.length > 1 || (landing.has(commit) && commit.parents.length > 0);
      const isJudged = owesLine || (commit.fields.length > 0 && !this.onlyWarns("commit"));
      return isJudged ? [{ ...commit, source: "commit", owesLine }] : [];
    });
    return [...made.reverse(), ...described];
  }

  async read(toCheck: MessageToCheck): Promise<JudgedMessage[]> {
    const { reader, policy, scope, ledgers } = this.context;
    const { source, id, subject, parents, owesLine } = toCheck;
    if (id !== undefined && !(await this.isGoverned(id, toCheck.tree))) return [];
    const settled = id === undefined ? undefined : this.settlements.lineFor(id);
    const line = await this.resolved(settled?.line ?? ledgerLineOf(toCheck.fields), toCheck);
    const sync = source === "description" ? undefined : syncOf(scope, this.ancestry, id, parents.slice(1));
    // Skip a sync merge that a forge made, or every later commit on the branch would warn about it.
    if (sync === "own" && !line && id !== undefined && scope.result.kind === "pending" && policy.merges.sync === "auto")
      return [];

    const ledger = await reader.ledgerIn(toCheck.tree, policy);
    // An entry may be written after the merge that it settles, and a description may cite the target's entries.
    const settler = settled && (settled.by === UNWRITTEN ? ledgers.result : await reader.ledgerAt(settled.by, policy));
    const known = [ledger, settler ?? (source === "description" ? ledgers.target : ledger)];
    const cited = citedIds(line);
    const doubtful = (line?.kind === "ids" && line.doubtful) || [];
    const held = await Promise.all(
      cited.map((one) => Promise.all(known.map((place) => reader.ledgers.holds(place, one)))),
    );
    const readsAsSync = line
      ? line.kind === "none" && line.isSync
      : sync !== undefined && policy.merges.sync === "auto";
    const lands = owesLine ? await entriesLanded(this.context, ledger, parents[0], readsAsSync) : [];
    // A forge's wrapping can start a line with "Ledger:" in a message that needs no line, and has none.
    const isProse =
      line?.kind === "malformed" && toCheck.fields.every(({ key, mayBeProse }) => key !== "ledger" || mayBeProse);
    const needsMore = lands.some((one) => !cited.includes(one)) || !line || isProse;
    const brought = needsMore ? this.broughtIn(toCheck) : [];
    const exemption = await this.readExemption(toCheck, brought);
    const areSquashedAway = source === "description" && policy.merges.style === "squash";
    const broughtLines = (areSquashedAway ? [] : brought).map((commit) => this.resolved(this.lineOf(commit), commit));
    const citedByBrought = new Set((await Promise.all(broughtLines)).flatMap(citedIds));
    return [
      {
        source,
        commit: id,
        subject,
        isMerge: parents.length > 1,
        line: isProse && !settled && (exemption.isExempt || !owesLine) ? undefined : line,
        owesLine,
        isSync: sync !== undefined,
        isFromOtherBranch: sync === "other",
        ...exemption,
        onlyWarns: this.onlyWarns(source),
        unknownIds: await this.findUnknown(
          cited.filter((one, at) => !held[at]?.includes(true) && !doubtful.includes(one)),
        ),
        lands,
        citedEarlier: lands.filter((one) => citedByBrought.has(one)),
      },
    ];
  }

  /** The commits made while `merges.style` was not "merge". A first push may include older ones, which need no line. */
  private async madeUnderSquash(commits: readonly Commit[]): Promise<Commit[]> {
    const { reader } = this.context;
    const styles = await Promise.all(
      commits.map(async ({ tree, parents }) => {
        const config = (await reader.configIn(await reader.treeOf(parents[0]))) ?? (await reader.configIn(tree));
        return valueOr(config)?.merges.style;
      }),
    );
    return commits.filter((_, at) => styles[at] !== "merge");
  }

  private onlyWarns(source: MessageSource): boolean {
    return source === "commit" && this.context.scope.result.kind === "pending" && !this.context.scope.lands;
  }

  private lineOf(commit: Commit): LedgerLine | undefined {
    return this.settlements.lineFor(commit.id)?.line ?? ledgerLineOf(commit.fields);
  }

  /** An entry counts for `new <title>` if the message's own commit adds it, or a later one does. */
  private async resolved(
    line: LedgerLine | undefined,
    { tree, parents }: Pick<MessageToCheck, "tree" | "parents">,
  ): Promise<LedgerLine | undefined> {
    if (line?.kind !== "new") return line;
    const { reader, policy, scope, ledgers } = this.context;
    const tip = auditedTip(scope);
    const afters = [await reader.ledgerIn(tree, policy), tip ? await reader.ledgerAt(tip, policy) : ledgers.result];
    return resolveNewTitles(reader.ledgers, line, await reader.ledgerAt(parents[0], policy), afters);
  }

  private broughtIn({ parents: [first, ...others] }: MessageToCheck): Commit[] {
    return this.ancestry.between(
      others.filter((parent) => parent !== undefined),
      first === undefined ? [] : [first],
    );
  }

  /** Judges a description as the commit that it becomes: a merge, or a squash whose author opened the pull request. */
  private async readExemption(
    { source, subject, author, parents }: MessageToCheck,
    brought: readonly Commit[],
  ): Promise<Pick<JudgedMessage, "isExempt" | "unlistedAuthors">> {
    const { reader, policy } = this.context;
    const opener = source === "description" ? author : undefined;
    const isMerge = source === "description" ? policy.merges.style === "merge" : parents.length > 1;
    const work = brought.filter((commit) => commit.parents.length < 2);
    const settlesOnly = work.length > 0 && work.every(({ fields }) => fields.some(isSettling));
    const before = settlesOnly ? await Promise.all(work.map((commit) => reader.treeOf(commit.parents[0]))) : [];
    const isEmpty = work.every(({ tree }, at) => tree === before[at]);
    const commit = { isMerge, subject, author: opener && isMerge ? undefined : author, work, isEmpty };
    return {
      isExempt: isExempt(policy.merges, commit),
      unlistedAuthors: unlistedAuthors(policy.merges, commit, opener),
    };
  }

  /** A backport may cite an entry that only another protected branch holds, and a commit one that follows it. */
  private async findUnknown(ids: readonly string[]): Promise<string[]> {
    if (ids.length === 0) return [];
    const { reader, policy, ledgers } = this.context;
    const landed = await knownLanded(reader, policy, ids);
    const follows = await Promise.all(ids.map((id) => reader.ledgers.holds(ledgers.result, id)));
    return ids.filter((id, at) => !landed.has(id) && !follows[at]);
  }

  private async isGoverned(commit: string, tree: TreeId): Promise<boolean> {
    const { reader, scope } = this.context;
    if (await reader.configIn(tree)) return true;
    if (this.onlyWarns("commit")) return false;
    const tips = scope.result.kind === "commit" ? [auditedTip(scope) ?? scope.result.id] : scope.result.parents;
    return oldHistoryOf(reader.repository).isGoverned(commit, tips);
  }
}

async function settlementsFor({ reader, scope }: ChangeContext): Promise<Settlements> {
  if (scope.gate === "history") return (await reader.timeline(scope.branchTip)).settlements;
  const { fields = [] } = (scope.result.kind === "pending" ? scope.result.message : descriptionOf(scope)) ?? {};
  return new Settlements([{ id: UNWRITTEN, fields }, ...scope.range.commits]);
}

export async function readMessages(context: ChangeContext): Promise<JudgedMessage[]> {
  if (context.scope.gate === "queue") return [];
  const messageReader = new MessageReader(context, await settlementsFor(context));
  return (await Promise.all((await messageReader.listMessages()).map((toCheck) => messageReader.read(toCheck)))).flat();
}
