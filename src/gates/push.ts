import type { Finding } from "../checks/finding.ts";
import { isProtected } from "../config/guard.ts";
import type { Policy } from "../config/policy.ts";
import { type Branch, branchOfRef } from "../git/branches.ts";
import { findCommit, isAncestor } from "../git/commits.ts";
import { cannotVerify, shallowClone } from "../text/failure.ts";
import { unique } from "../text/plain.ts";
import { judge, type Verdict } from "./judge.ts";
import { nearestProtected, protectedAmong, protectedPatterns } from "./protected.ts";
import type { Scope } from "./scope.ts";
import type { Sources } from "./sources.ts";
import { spanOf } from "./span.ts";

/** Undefined stands for git's id of zeros: a ref that is created, or deleted. */
export interface RefUpdate {
  ref: string;
  before: string | undefined;
  after: string | undefined;
}

/** The repository that is pushed to, before the push. */
export interface Receiver {
  branches: Branch[];
  /** The names that its default branch may have, likeliest first. */
  defaultNames: string[];
  /** How to get a commit that it has and we lack. */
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

function withTips(branches: readonly Branch[], updates: readonly RefUpdate[], side: "before" | "after"): Branch[] {
  const pushed = updates.flatMap((update) => {
    const name = branchOfRef(update.ref);
    return name === undefined ? [] : [{ ref: update.ref, name, remote: undefined, commit: update[side] }];
  });
  const untouched = branches.filter(({ name }) => !pushed.some((branch) => branch.name === name));
  return [...untouched, ...pushed.filter((branch): branch is typeof branch & Branch => branch.commit !== undefined)];
}

async function pushScope(
  sources: Sources,
  patterns: string[],
  guarded: Branch[],
  update: RefUpdate,
  tip: string,
): Promise<Scope> {
  const { repository } = sources;
  const lands = isProtected(patterns, branchOfRef(update.ref) ?? "");
  const landed = unique(guarded.map(({ commit }) => commit));
  const span = await spanOf(repository, [tip], landed);
  const scope = { result: { kind: "commit", id: tip } as const, span, landed, lands };
  if (!lands || update.before === undefined)
    return { ...scope, target: await nearestProtected(sources, patterns, guarded, [tip], span) };
  const isForced = !span.bases.includes(update.before) && !(await isAncestor(repository, update.before, tip));
  if (isForced && repository.isShallow) throw shallowClone("does not show how the old tip and the new one are related");
  return {
    ...scope,
    target: update.before,
    replacesTarget: true,
    dropsTarget: isForced,
    span: isForced ? { ...span, bases: [update.before] } : span,
  };
}

/** Deleting a protected branch is clean if another one holds all its entries. */
async function judgeDeletion(
  sources: Sources,
  update: RefUpdate,
  tip: string,
  survivors: readonly Branch[],
): Promise<JudgedUpdate[]> {
  const { policy } = await sources.policies.governing(tip);
  if (!policy) return [];
  const ledger = await sources.ledgerAt(tip, policy);
  const others = await Promise.all([undefined, ...survivors].map((branch) => sources.ledgerAt(branch?.commit, policy)));
  const [lost = []] = (await Promise.all(others.map((other) => sources.ledgers.gained(other, ledger)))).sort(
    (a, b) => a.length - b.length,
  );
  const severity = policy.mode === "warn" ? "warning" : "error";
  const findings = lost.map(async (id): Promise<Finding> => {
    const path = `${ledger.dir}/${(await sources.ledgers.locate(ledger, id))[0]?.path}`;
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

/** Judges every ref of one push against what the receiver held before it. Refs of ungoverned history are left out. */
export async function judgePush(
  sources: Sources,
  receiver: Receiver,
  updates: readonly RefUpdate[],
): Promise<JudgedUpdate[]> {
  const { repository } = sources;
  const before = withTips(receiver.branches, updates, "before");
  const tips = await Promise.all(
    updates.map(({ after }) => (after === undefined ? undefined : findCommit(repository, after))),
  );
  const unseen = await Promise.all(
    updates.map(async ({ before: id }) => (id === undefined || (await findCommit(repository, id)) ? [] : [id])),
  );
  const isUnseen = ({ commit }: Branch): boolean => unseen.flat().includes(commit);
  // Where the receiver has moved on, what we last saw of it still says which branches are protected.
  const seen = [...before.filter((branch) => !isUnseen(branch)), ...receiver.branches];
  const defaults = receiver.defaultNames.flatMap((name) => seen.find((branch) => branch.name === name) ?? []);
  const patterns = await protectedPatterns(
    sources,
    defaults,
    tips.map((tip) => tip?.tree),
    seen,
  );
  const guarded = protectedAmong(before, patterns);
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
      judged.push(
        ...(await judgeDeletion(
          sources,
          update,
          update.before,
          protectedAmong(withTips(before, updates, "after"), patterns),
        )),
      );
    } else if (tip) {
      const verdict = await judge(sources, await pushScope(sources, patterns, guarded, update, tip.id));
      if (verdict) judged.push({ update, policy: verdict.change.policy, findings: verdict.findings, verdict });
    } else if (update.after !== undefined) {
      // A tag may name a tree or a blob, and then there is nothing to judge. A missing object is another matter.
      await repository.objects.read(update.after);
    }
  }
  return judged;
}
