import { join } from "node:path";
import { runOperation, undoKilledRun } from "../../core/apply/run-operation.ts";
import { guardText } from "../../core/guards/guard-text.ts";
import { hasMatch } from "../../core/guards/matches.ts";
import { kindOfGuard, runsCommand } from "../../core/guards/registry.ts";
import { ownFoldersOf } from "../../core/model/config/policy.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { guardReaches } from "../../core/model/rules/reach.ts";
import { isTestPath } from "../../core/model/rules/test-paths.ts";
import { entryNamed, listEntries } from "../../core/store/ledger/named-entries.ts";
import type { Project } from "../../core/store/project.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import { toolFor } from "../../core/store/user-paths.ts";
import { failureExcerpt } from "../../core/verify/command-output.ts";
import { withScratchCheckout } from "../../core/verify/scratch-checkout.ts";
import { usageError } from "../../lib/base/errors.ts";
import { counted, slugOf, someOf } from "../../lib/base/text.ts";
import { matchesPath } from "../../lib/formats/globs/glob.ts";
import { findCommit, isAncestor } from "../../lib/git/history/commits.ts";
import { listFilesInTree } from "../../lib/git/listing.ts";
import { writeFile } from "../../lib/system/write.ts";
import { type GuardItem, type GuardOptions, guardItemsOf, takesSamples, typedGuardsOf } from "../rules/typed-guards.ts";
import { samplesFromFix } from "./fix-samples.ts";
import { type FixedFile, type KeptTests, keptTestsOf } from "./kept-tests.ts";
import { type PromoteInput, planPromotion } from "./promote.ts";
import { keepFlags, PROOF_SECONDS, type Proof, type ProofOptions, proveRule } from "./prove.ts";
import { type BugFix, resolveFix } from "./resolve-fix.ts";

export interface PromoteFixInput extends PromoteInput, GuardOptions, ProofOptions {
  fix: string;
  allowUnproved?: boolean;
}

export interface FixPromotion {
  /** The new entry. Undefined where the proof failed, and nothing was written. */
  id: string | undefined;
  /** The rule's file, once it is written. */
  path?: string;
  proof: Proof;
  notes: string[];
}

const PROSE = /\.(?:md|rst|adoc)$|(?:^|\/)(?:CHANGE|HISTORY|NEWS|AUTHORS|README)[A-Z]*(?:\.txt)?$|^\.changeset\//;

async function readFixedFiles({ repository: { trees }, policy }: Project, fix: BugFix): Promise<FixedFile[]> {
  const isOurs = (path: string): boolean =>
    ownFoldersOf(policy).some((folder) => path.startsWith(`${folder}/`)) || /(?:^|\/)\.agents\//.test(path);
  const files = fix.files.filter(({ path }) => !isOurs(path));
  if (files.length === 0)
    throw usageError(`${fix.name} changes only the ledger and the rules. Name the commit that fixed the code.`);
  return Promise.all(
    files.map(async ({ path, before, after }) => ({
      path,
      before: (await trees.textOf(before)) ?? "",
      after: (await trees.textOf(after)) ?? "",
    })),
  );
}

/** The files in which the bug could come back: no tests and no prose, unless the fix has nothing else. */
function fixedCode(files: readonly FixedFile[]): string[] {
  const paths = files.map(({ path }) => path);
  const untested = paths.filter((path) => !isTestPath(path));
  return [untested.filter((path) => !PROSE.test(path)), untested].find((some) => some.length > 0) ?? paths;
}

/** A pattern that matches nothing today would keep nothing. */
async function keepStanding({ repository }: Project, tests: KeptTests[], tree: string): Promise<KeptTests[]> {
  const standing = tests.map(async ({ path, patterns }) => {
    const text = (await repository.trees.text(tree, path)) ?? "";
    return { path, patterns: patterns.filter((pattern) => hasMatch(pattern, text)) };
  });
  return Promise.all(standing);
}

async function nameRule(project: Project, input: PromoteInput): Promise<string> {
  const { id, title } = entryNamed(project, await listEntries(project), input.id);
  const { documents, unreadable } = await loadRules(project.reader.workingTree);
  const slug = slugOf(input.title ?? title);
  const isFree = slug !== "" && ![...documents, ...unreadable].some(({ name }) => name.toLowerCase() === slug);
  return isFree ? slug : [slug, id.toLowerCase()].filter(Boolean).join("-");
}

/** The guards that the flags ask for. A sample that was typed stands. */
function itemsWithSamples(input: PromoteFixInput, files: readonly FixedFile[], code: readonly string[]): GuardItem[] {
  const reached = files.filter(({ path }) => (input.in ? matchesPath(input.in, path) : code.includes(path)));
  const guards = typedGuardsOf(input);
  return guardItemsOf(input).map((item, at) => {
    const guard = guards[at] as Parameters<typeof samplesFromFix>[0];
    const samples = takesSamples(guard) ? Object.entries(samplesFromFix(guard, reached)) : [];
    return { ...item, ...Object.fromEntries(samples.filter(([key, texts]) => texts.length > 0 && !(key in item))) };
  });
}

/** A command that passed at the fix and fails today would refuse the next push. */
async function failuresToday(
  project: Project,
  rule: AgentDocument,
  commit: string,
  options: ProofOptions,
): Promise<string[]> {
  const reasons: string[] = [];
  for (const guard of rule.guards.filter(runsCommand)) {
    options.onStep?.(`on HEAD: ${guard.value}`);
    const { ok, output } = await withScratchCheckout(
      project.repository,
      { commit, alsoCopy: options.keep },
      ({ run }) => run(String(guard.value), rule.project, { timeout: (options.timeout ?? PROOF_SECONDS) * 1000 }),
    );
    const excerpt = failureExcerpt(output).map((line) => `\n    | ${line}`);
    if (!ok) reasons.push(`The command passed at the fix, but fails on HEAD: ${guard.value}${excerpt.join("")}`);
  }
  return reasons;
}

/** The proof runs in the past, so it holds for a guard whose files have all been renamed or deleted since. */
async function strandedGuards(
  { repository, policy }: Project,
  rule: AgentDocument,
  fix: BugFix,
  tree: string,
): Promise<string[]> {
  const today = await listFilesInTree(repository, tree, () => true);
  return rule.guards.flatMap((guard) => {
    const isReached = ({ path }: { path: string }): boolean => guardReaches(rule, guard, path, ownFoldersOf(policy));
    const fixed = fix.files.filter((file) => file.after && isReached(file)).map(({ path }) => path);
    if (!kindOfGuard(guard).reads || fixed.length === 0 || today.some(isReached)) return [];
    return `This guard reaches no file today, since ${someOf(fixed)} went away after the fix: ${guardText(guard)}\n    Give --in twice: for the path that the fix changed, and for where that code is now.`;
  });
}

/** In a rule one refusal is enough, but here each guard was asked for against this very bug. */
function guardsMatchingNothing(input: PromoteFixInput, { guards }: Proof): string[] {
  const isTyped = (kind: string, value: unknown): boolean =>
    typedGuardsOf(input).some((typed) => typed.kind === kind && String(typed.value) === String(value));
  return guards
    .filter(({ kind, value, undoing }) => isTyped(kind, value) && !["refuses", "warns"].includes(undoing.verdict))
    .map(({ kind, value }) => `This guard does not notice the undoing: ${kind}: ${value}`);
}

/** Turns a fix into a rule with guards, and proves it. Unless it is proved or `allowUnproved`, the project stays as it is. */
export async function promoteFix(opened: Project, input: PromoteFixInput): Promise<FixPromotion> {
  const project = await undoKilledRun(opened, input);
  const { repository, reader } = project;
  const into = input.into ?? `rule:${await nameRule(project, input)}`;
  const fix = await resolveFix(reader, input.fix);
  const files = await readFixedFiles(project, fix);
  const code = fixedCode(files);
  const head = await findCommit(repository, "HEAD");
  const isLater = head && head.id !== fix.after && (await isAncestor(repository, fix.after, head.id));
  const typed = typedGuardsOf(input);
  const keepsTests = typed.length === 0 || typed.some(runsCommand);
  const added = keepsTests ? keptTestsOf(files) : [];
  const standing = isLater ? await keepStanding(project, added, head.tree) : added;
  const tests = standing.filter(({ patterns }) => patterns.length > 0);
  if (typed.length === 0 && tests.length === 0)
    throw usageError(
      `${fix.name} adds no test${added.length > 0 ? " that is still there" : ""}, so there is none to keep. Say what shows the bug with --verify COMMAND, or what brings it back with --forbid-text PATTERN.`,
    );
  const guards = { items: itemsWithSamples(input, files, code), tests, code, exceptions: input.exceptions ?? true };
  const promotion = { ...input, into, guards };
  // The proof may take minutes, so it runs on a plan and holds no lock.
  const { drafted } = await runOperation(project, planPromotion, promotion, { dryRun: true });
  if (!drafted) throw new Error("A promotion with guards drafts a rule.");

  const support = files.map(({ path }) => path).filter((path) => isTestPath(path) && !code.includes(path));
  const keep = [...(input.keep ?? []), ...support.filter((path) => !tests.some((test) => test.path === path))];
  const shown = await proveRule(project, drafted.rule, fix, { ...input, keep });
  const reasons = shown.proved ? guardsMatchingNothing(input, shown) : shown.reasons;
  if (reasons.length === 0 && isLater) reasons.push(...(await strandedGuards(project, drafted.rule, fix, head.tree)));
  if (reasons.length === 0 && isLater && head.tree !== (await reader.treeOf(fix.after)))
    reasons.push(...(await failuresToday(project, drafted.rule, head.id, input)));
  const changed = added.filter(({ patterns }, at) => patterns.length > (standing[at]?.patterns.length ?? 0));
  const limits = [
    changed.length > 0 &&
      `Not kept, since they have changed or gone since the fix: tests in ${someOf(changed.map(({ path }) => path))}.`,
    keepsTests &&
      added.length === 0 &&
      "The fix adds no test that could be kept, so nothing stops the command's test from being removed.",
  ].filter((note) => typeof note === "string");
  const proof = { ...shown, proved: reasons.length === 0, reasons, notes: [...limits, ...shown.notes] };

  if (!proof.proved && !input.allowUnproved) {
    const draft = join(repository.stateDir, "UNPROVED_RULE.md");
    writeFile(draft, drafted.text);
    const advice = "Correct the command and run it again, or add --allow-unproved to write the rule as not proved.";
    return { id: undefined, proof, notes: [`Nothing was written to the project. The draft is in ${draft}.`, advice] };
  }
  const ran = proof.guards.some(runsCommand);
  const record = proof.proved
    ? `Proved against ${fix.name}: the rule accepts that fix and refuses its undoing.${keepsTests && !ran ? " Its tests are kept, and were not run." : ""}`
    : `Not proved against ${fix.name}. ${reasons.map((reason) => reason.split("\n")[0]).join(" ")}`;
  const body = [input.body, record].filter(Boolean).join("\n\n");
  const { id, notes, written } = await runOperation(project, planPromotion, { ...promotion, body }, { request: input });
  const again = [`${toolFor(repository)} rule prove ${drafted.rule.name} --fix ${fix.name}`, ran && keepFlags(keep)];
  const kept =
    tests.length > 0
      ? [`It keeps the fix's tests in ${counted(tests.length, "file")}: ${someOf(tests.map(({ path }) => path))}.`]
      : [];
  return {
    id,
    path: written,
    // Under an agent, the drafted rule is written as a proposal.
    proof: { ...proof, rule: written ?? proof.rule },
    notes: [...notes, ...kept, `To repeat the proof: ${again.filter(Boolean).join(" ")}`],
  };
}
