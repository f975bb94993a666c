import { cannotVerify, shallowClone } from "../../lib/base/errors.ts";
import { unique } from "../../lib/base/text.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";
import { type Branch, type Branches, branchesOfRemote, branchOfRef } from "../../lib/git/history/branches.ts";
import { findCommit, isAncestor, mergeBase } from "../../lib/git/history/commits.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { type Finding, isSameFault } from "../checks/finding.ts";
import { readCommitRange, readLandingRange, readTopicRange } from "../judge/commit-range.ts";
import { judge, type Verdict } from "../judge/judge.ts";
import type { Scope } from "../judge/scope.ts";
import { isProtected } from "../model/config/loosenings.ts";
import type { Policy } from "../model/config/schema.ts";
import { findGoverningConfig } from "../store/load-config.ts";
import {
  nearestProtected,
  type Protection,
  protectedAmong,
  readProtection,
  withDefaultBranch,
} from "../store/protected-branches.ts";
import type { RepoReader } from "../store/repo-reader.ts";
import { judgeLanding } from "./audit-preview.ts";

/** One pushed ref. `before` is undefined if the ref is created, and `after` if it is deleted. */
export interface RefUpdate {
  ref: string;
  before: string | undefined;
  after: string | undefined;
}

/** The repository that is pushed to, before the push. */
export interface Receiver {
  branches: Branch[];
  /** The project's branches on other remotes, since the receiver may be a fork. Not set on a server. */
  upstream?: Branch[];
  /** We run on the receiver, as its hook or its job. */
  isHere?: true;
  /** Possible names of the receiver's default branch, likeliest first. */
  defaultNames: string[];
  /** The command that fetches a commit which the receiver has and we lack. */
  fetch: (commit: string) => string;
}

export interface JudgedUpdate {
  update: RefUpdate;
  policy: Policy;
  findings: Finding[];
  /** Undefined for a deletion. */
  verdict: Verdict | undefined;
}

export function idOrNone(id: string | undefined): string | undefined {
  return id === undefined || /^0*$/.test(id) ? undefined : id;
}

/** The receiver of a push to a remote or a URL, as this clone last saw it. */
export function receiverOf(known: Branches, remote: string): Receiver {
  const ofProject = known.all.filter((branch) => branch.remote !== undefined);
  // A URL has no remote-tracking branches of its own, so use the project's.
  const isAddress = /[/:\\]|^\./.test(remote);
  return {
    branches: isAddress ? ofProject : branchesOfRemote(known, remote),
    // Commits that only a fork has must still be judged when they are pushed to "upstream".
    upstream: remote === "upstream" ? [] : ofProject.filter((branch) => branch.remote !== remote),
    defaultNames: known.defaults.map(({ name }) => name),
    fetch: () => `git fetch ${shellWord(remote)}`,
  };
}

function withTips(branches: readonly Branch[], updates: readonly RefUpdate[], side: "before" | "after"): Branch[] {
  const pushed = updates.flatMap((update) => {
    const name = branchOfRef(update.ref);
    return name === undefined ? [] : [{ ref: update.ref, name, remote: undefined, commit: update[side] }];
  });
  const untouched = branches.filter(({ name }) => !pushed.some((branch) => branch.name === name));
  return [...untouched, ...pushed.filter((branch): branch is typeof branch & Branch => branch.commit !== undefined)];
}

/** `held` are the receiver's branches, `guarded` its protected ones, and `upstream` the project's on its other remotes. */
async function pushScope(
  reader: RepoReader,
  { patterns, missingBranch }: Protection,
  { held, guarded, upstream }: Record<"held" | "guarded" | "upstream", Branch[]>,
  { ref, before }: RefUpdate,
  tip: string,
): Promise<Scope & { gate: "push" }> {
  const { repository } = reader;
  const name = branchOfRef(ref) ?? "";
  const lands = isProtected(patterns, name);
  const holders = protectedAmong([...guarded, ...upstream], patterns);
  const tips = unique(holders.map(({ commit }) => commit));
  const scope = { gate: "push", result: { kind: "commit", id: tip }, lands, missingBranch } as const;
  if (!lands || before === undefined) {
    // A first push holds a whole history. As in an audit, only the commits since the adoption are judged.
    const topic =
      tips.length === 0 && !repository.isShallow
        ? { range: { commits: (await reader.timeline(tip)).commits, bases: [], hitsShallowBoundary: false } }
        : await readTopicRange(reader, tip, tips, lands ? [] : held.map(({ commit }) => commit));
    const target = await nearestProtected(reader, patterns, holders, [tip], topic.range.bases);
    return { ...scope, ...topic, landed: tips, target, isForced: false };
  }
  const sameBranch = upstream.filter((branch) => branch.name === name).map(({ commit }) => commit);
  const isAhead = sameBranch.length > 0 && (await isAncestor(repository, before, tip));
  const { range, ...landing } = await readLandingRange(
    repository,
    [tip],
    [before, ...(isAhead ? sameBranch : [])],
    tips,
  );
  if (isAhead) {
    // If a fork is behind, judge the push as if the fork had first caught up with the project's branch.
    const target = range.bases.includes(before) ? before : await findBaseAbove(repository, range.bases, before);
    return { ...scope, ...landing, target, isForced: false, range };
  }
  const isForced = !range.bases.includes(before);
  if (isForced && repository.isShallow) throw shallowClone("does not show how the old tip and the new one are related");
  // The old tip is the only base, so that a force push can't drop an entry.
  return { ...scope, ...landing, target: before, isForced, range: { ...range, bases: [before] } };
}

async function findBaseAbove(repository: Repository, bases: readonly string[], commit: string): Promise<string> {
  for (const base of bases) if (await isAncestor(repository, commit, base)) return base;
  return commit;
}

/**
 * Drops findings that the upstream branch caused. A force push is compared with the old tip alone, to show what the
 * receiver loses. If it resets a fork to the project's branch, that branch's own changes have already landed.
 */
async function withoutUpstreamFaults(reader: RepoReader, verdict: Verdict, upstream: Branch[]): Promise<Verdict> {
  const { scope } = verdict.context;
  if (scope.gate !== "push" || !scope.isForced || scope.target === undefined) return verdict;
  if (upstream.length === 0 || verdict.findings.length === 0) return verdict;
  const tips = upstream.map(({ commit }) => commit);
  const { bases } = await readCommitRange(reader.repository, [scope.result.id], tips);
  const [base] = bases;
  if (base === undefined || bases.length > 1) return verdict;
  const parted = await mergeBase(reader.repository, [scope.target, base]);
  if (parted === undefined || parted === base) return verdict;
  const range = await readCommitRange(reader.repository, [base], [parted]);
  const result = { kind: "commit", id: base } as const;
  const theirs = await judge(reader, { gate: "range", target: parted, result, range, landed: [parted], lands: true });
  const isTheirs = (finding: Finding): boolean =>
    theirs?.findings.some((other) => isSameFault(finding, other) && finding.commit === other.commit) ?? false;
  return { ...verdict, findings: verdict.findings.filter((finding) => !isTheirs(finding)) };
}

/** Deleting a protected branch is clean if another one holds all its entries. */
async function judgeDeletion(
  reader: RepoReader,
  update: RefUpdate,
  tip: string,
  survivors: readonly Branch[],
): Promise<JudgedUpdate[]> {
  const { policy } = await findGoverningConfig(reader, tip);
  if (!policy) return [];
  const ledger = await reader.ledgerAt(tip, policy);
  const others = await Promise.all([undefined, ...survivors].map((branch) => reader.ledgerAt(branch?.commit, policy)));
  const [lost = []] = (await Promise.all(others.map((other) => reader.ledgers.gained(other, ledger)))).sort(
    (a, b) => a.length - b.length,
  );
  const severity = policy.mode === "warn" ? "warning" : "error";
  const findings = lost.map(async (id): Promise<Finding> => {
    const path = `${ledger.dir}/${(await reader.ledgers.locate(ledger, id))[0]?.path}`;
    return {
      code: "entry-removed",
      severity,
      id,
      path,
      from: undefined,
      byMerge: false,
      deletedBranch: branchOfRef(update.ref),
    };
  });
  return [{ update, policy, findings: await Promise.all(findings), verdict: undefined }];
}

/** Judges every ref of a push against the receiver's state before it. Refs that never had a config are skipped. */
export async function judgePush(
  reader: RepoReader,
  receiver: Receiver,
  updates: readonly RefUpdate[],
): Promise<JudgedUpdate[]> {
  const { repository } = reader;
  const before = withTips(receiver.branches, updates, "before");
  const tips = await Promise.all(
    updates.map(({ after }) => (after === undefined ? undefined : findCommit(repository, after))),
  );
  const unseen = await Promise.all(
    updates.map(async ({ before: id }) => (id === undefined || (await findCommit(repository, id)) ? [] : [id])),
  );
  const isUnseen = ({ commit }: Branch): boolean => unseen.flat().includes(commit);
  // If the receiver has commits that we lack, decide what is protected from what we last fetched.
  const seen = [...before.filter((branch) => !isUnseen(branch)), ...receiver.branches];
  const defaultsAmong = (branches: readonly Branch[]): Branch[] =>
    receiver.defaultNames.flatMap((name) => branches.find((branch) => branch.name === name) ?? []);
  const protection = await readProtection(
    reader,
    tips.map((tip) => tip?.tree),
    { all: seen, defaults: defaultsAmong(seen) },
  );
  const { patterns } = protection;
  const guarded = protectedAmong(before, patterns);
  const upstream = protectedAmong(receiver.upstream ?? [], patterns);
  const missing = guarded.find(isUnseen);
  if (missing && repository.isShallow) throw shallowClone(`lacks the old tip of ${missing.name}`);
  if (missing)
    throw cannotVerify(
      `${missing.name} was at ${missing.commit.slice(0, 10)}, which this clone lacks.`,
      receiver.fetch(missing.commit),
    );

  const judged: JudgedUpdate[] = [];
  for (const [at, update] of updates.entries()) {
    const tip = tips[at];
    if (
      update.after === undefined &&
      update.before !== undefined &&
      isProtected(patterns, branchOfRef(update.ref) ?? "")
    ) {
      // If this deletion completes a rename, the new default branch holds the entries.
      const left = withTips(before, updates, "after");
      const after = await withDefaultBranch(reader, patterns, left, defaultsAmong(left));
      judged.push(...(await judgeDeletion(reader, update, update.before, protectedAmong(left, after.patterns))));
    } else if (tip) {
      const scope = await pushScope(reader, protection, { held: receiver.branches, guarded, upstream }, update, tip.id);
      const whole = await judgeLanding(reader, { ...scope, isReceived: receiver.isHere });
      const sameBranch = upstream.filter(({ name }) => name === branchOfRef(update.ref));
      const verdict = whole && (await withoutUpstreamFaults(reader, whole, sameBranch));
      if (verdict) judged.push({ update, policy: verdict.change.policy, findings: verdict.findings, verdict });
    } else if (update.after !== undefined) {
      // A tag may point to a tree or a blob, which needs no judging. This read throws only if the object is missing.
      await repository.objects.read(update.after);
    }
  }
  return judged;
}
