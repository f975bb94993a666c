import { extname, join } from "node:path";
import { guardText } from "../../core/guards/guard-text.ts";
import { FIX_OF_THIS_RULE } from "../../core/guards/kinds/keep-fix.ts";
import { kindOfGuard, runsCommand } from "../../core/guards/registry.ts";
import { ownFoldersOf } from "../../core/model/config/policy.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { guardReaches } from "../../core/model/rules/reach.ts";
import { findRenames, type RenameEnd } from "../../core/model/rules/renames.ts";
import { isInside, reaches } from "../../core/model/rules/rulebook.ts";
import { isTestPath } from "../../core/model/rules/test-paths.ts";
import type { Project } from "../../core/store/project.ts";
import { protectedAmong, readProtection } from "../../core/store/protected-branches.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import { toolFor } from "../../core/store/user-paths.ts";
import { failureExcerpt } from "../../core/verify/command-output.ts";
import { withScratchCheckout } from "../../core/verify/scratch-checkout.ts";
import { cannotVerify, usageError } from "../../lib/base/errors.ts";
import { RUN_SECONDS } from "../../lib/base/limits.ts";
import { slugOf, someOf } from "../../lib/base/text.ts";
import { matchesPath } from "../../lib/formats/globs/glob.ts";
import { listFilesInTree } from "../../lib/git/listing.ts";
import type { FileDifference } from "../../lib/git/trees.ts";
import { writeFile } from "../../lib/system/write.ts";
import { type GuardItem, type GuardOptions, guardItemsOf, takesSamples, typedGuardsOf } from "../rules/typed-guards.ts";
import { roleOfPath } from "../suggest/signals.ts";
import { type FixTests, findFixTests } from "./find-tests.ts";
import { type FixedFile, samplesFromFix } from "./fix-samples.ts";
import { fixTestsVerdict } from "./proof-text.ts";
import { keepFlags, type Proof, type ProofOptions, proveRule } from "./prove.ts";
import { type BugFix, findToday, type Today } from "./resolve-fix.ts";
import { type LessonToWrite, planRuleInto, type RuleTarget } from "./rule-into.ts";

/** The flags that come with `--fix`, on `add`, `promote` and `merge`. */
export interface FixFlags extends GuardOptions, ProofOptions {
  fix?: string;
  into?: string;
  project?: string;
  allowUnproved?: boolean;
}

export type FixOptions = FixFlags & { fix: string };

interface GuardFixOptions extends FixFlags {
  /** The commit that is about to be merged. */
  merging?: string;
  /** Throws if the rule could not be written. It is asked before anything runs. */
  check?: (target: RuleTarget) => Promise<unknown>;
}

export interface GuardedFix {
  /** The fix's name. */
  fix: string;
  /** The rule to write. Undefined where a typed guard failed its proof. */
  target?: RuleTarget;
  /** The proof of the guards that the flags ask for. */
  proof?: Proof;
  tests?: FixTests;
  /** What was shown, for the entry's story. */
  record: string;
  notes: string[];
}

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

/** The files in which the bug could come back: no tests, prose or lists of dependencies, unless the fix has nothing else. */
function fixedCode(paths: readonly string[]): string[] {
  const byRole = ["code", "setup", "other"].map((role) => paths.filter((path) => roleOfPath(path) === role));
  return byRole.find((some) => some.length > 0) ?? [...paths];
}

/** Where the fixed files are today, and none for one that is gone: a path that matches nothing runs the tests for every change. */
async function followFiles(
  { repository: { trees }, reader }: Project,
  paths: string[],
  fix: BugFix,
  today: Today,
): Promise<string[]> {
  const standing = paths.filter((path) => fix.files.some((file) => file.path === path && file.after));
  const since = today.holdsFix ? await trees.differences(await reader.treeOf(fix.after), today.tree) : [];
  const gone = since.filter(({ path, after }) => !after && standing.includes(path));
  const added = since.filter(({ path, before }) => !before && gone.some((old) => extname(old.path) === extname(path)));
  const read = async ({ path, before, after }: FileDifference): Promise<RenameEnd> => ({
    path,
    text: await trees.textOf(before ?? after),
  });
  const renames = findRenames(await Promise.all(gone.map(read)), await Promise.all(added.map(read)));
  const now = [
    ...standing.filter((path) => !gone.some((old) => old.path === path)),
    ...[...renames.values()].map(({ path }) => path),
  ];
  return now.length > 0 ? now : paths;
}

export async function nameRule(project: Project, title: string, suffix: string): Promise<string> {
  const { documents, unreadable } = await loadRules(project.reader.workingTree);
  const taken = new Set([...documents, ...unreadable].map(({ name }) => name.toLowerCase()));
  const slug = slugOf(title);
  return slug !== "" && !taken.has(slug) ? slug : [slug, suffix.toLowerCase()].filter(Boolean).join("-");
}

/** The value of `keep-fix`. A fix that lands together with its rule has no lasting id yet, since a squash changes it. */
async function keptFixOf({ reader }: Project, fix: BugFix, today: Today): Promise<string> {
  const [{ all }, { patterns }] = await Promise.all([reader.branches(), readProtection(reader, [])]);
  const landed = protectedAmong(all, patterns).map(({ commit }) => commit);
  const holders = await reader.findHolders(fix.after, ({ commit }) => landed.includes(commit));
  if (today.holdsFix && holders.length === 0) return FIX_OF_THIS_RULE;
  return (fix.name.includes("..") ? [fix.before, fix.after] : [fix.after]).map((id) => id.slice(0, 12)).join("..");
}

/** The guards that the flags ask for. A sample that was typed stands. */
function itemsWithSamples(input: FixFlags, files: readonly FixedFile[], code: readonly string[]): GuardItem[] {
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
      ({ run }) => run(String(guard.value), rule.project, { timeout: (options.timeout ?? RUN_SECONDS) * 1000 }),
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
function guardsMatchingNothing(input: FixFlags, { guards }: Proof): string[] {
  const isTyped = (kind: string, value: unknown): boolean =>
    typedGuardsOf(input).some((typed) => typed.kind === kind && String(typed.value) === String(value));
  return guards
    .filter(({ kind, value, undoing }) => isTyped(kind, value) && !["refuses", "warns"].includes(undoing.verdict))
    .map(({ kind, value }) => `This guard does not notice the undoing: ${kind}: ${value}`);
}

/** Proves the guards that the flags ask for: against the fix, and on today's code. */
async function proveTypedGuards(
  project: Project,
  rule: AgentDocument,
  { fix, today }: { fix: BugFix; today: Today },
  input: FixFlags,
): Promise<Proof> {
  const shown = await proveRule(project, rule, fix, input);
  const reasons = shown.proved ? guardsMatchingNothing(input, shown) : shown.reasons;
  const isLater = today.holdsFix && today.tree !== (await project.reader.treeOf(fix.after));
  if (reasons.length === 0 && isLater) reasons.push(...(await strandedGuards(project, rule, fix, today.tree)));
  if (reasons.length === 0 && isLater) reasons.push(...(await failuresToday(project, rule, today.commit, input)));
  return { ...shown, proved: reasons.length === 0, reasons };
}

function proofRecord({ proved, fix, reasons }: Proof): string {
  return proved
    ? `Proved against ${fix.name}: the rule accepts that fix and refuses its undoing.`
    : `Not proved against ${fix.name}. ${reasons.map((reason) => reason.split("\n")[0]).join(" ")}`;
}

/** Leaves out the tests that lie outside the rule's project, which it can't name. */
function testsInside(folder: string, found: FixTests): FixTests {
  const outside = found.proved.filter(({ file }) => !isInside(folder, file));
  return {
    proved: found.proved.filter((test) => !outside.includes(test)),
    notKept: [...found.notKept, ...outside.map(({ name }) => `Not kept, since it lies outside ${folder}: ${name}.`)],
  };
}

/**
 * Works out the guards of a fix, and proves them, for `add`, `promote` and `merge` alike. That may take minutes, so it
 * holds no lock, and writes nothing to the project.
 */
export async function guardFix(
  project: Project,
  fix: BugFix,
  lesson: LessonToWrite,
  input: GuardFixOptions,
): Promise<GuardedFix> {
  const { repository } = project;
  const [files, today] = await Promise.all([readFixedFiles(project, fix), findToday(repository, fix, input.merging)]);
  const isTyped = typedGuardsOf(input).length > 0;
  const changed = fixedCode(files.map(({ path }) => path));
  // A pattern is proved on the files as the fix named them.
  const code = isTyped ? changed : await followFiles(project, changed, fix, today);
  const into = input.into ?? `rule:${await nameRule(project, lesson.title, lesson.id ?? fix.after.slice(0, 7))}`;
  const typed = { items: itemsWithSamples(input, files, code), tests: [], code, exceptions: input.exceptions };
  const target = { into, project: input.project, guards: typed };
  await input.check?.(target);
  const { drafted } = await planRuleInto(project, target, lesson);
  if (!drafted) throw new Error("Guards are only written into a rule.");
  const { rule } = drafted;
  const isReached = code.some((path) => reaches(rule, path));
  const unreached = `The paths of ${rule.path} reach none of ${someOf(code)}, so the bug's return would run no test.`;
  if (!isReached && !isTyped) throw usageError(`${unreached} Widen them, or leave out --into and --project.`);

  const keep = [
    ...(input.keep ?? []),
    ...files.map(({ path }) => path).filter((path) => isTestPath(path) && !code.includes(path)),
  ];
  const proof = isTyped ? await proveTypedGuards(project, rule, { fix, today }, { ...input, keep }) : undefined;
  if (proof && !proof.proved && !input.allowUnproved) {
    const draft = join(repository.stateDir, "UNPROVED_RULE.md");
    writeFile(draft, drafted.text);
    const advice = "Correct the command and run it again, or add --allow-unproved to write the rule as not proved.";
    const notes = [`Nothing was written to the project. The draft is in ${draft}.`, advice];
    return { fix: fix.name, proof, record: proofRecord(proof), notes };
  }

  const found: FixTests = isReached
    ? await findFixTests(project, fix, { ...input, today: today.commit })
    : { proved: [], notKept: [unreached] };
  if (found.unknown && !isTyped)
    throw cannotVerify(
      `${found.unknown}\nNothing was written. Say how tests run under "tests" in the config, or record the incident without --fix.`,
    );
  const tests = testsInside(rule.project, found);
  const record = [proof && proofRecord(proof), (!proof || tests.proved.length > 0) && fixTestsVerdict(fix.name, tests)];
  const again = `${toolFor(repository)} rule prove ${rule.name} --fix ${fix.name} ${rule.guards.some(runsCommand) ? keepFlags(keep) : ""}`;
  return {
    fix: fix.name,
    target: { ...target, guards: { ...typed, tests: tests.proved, fix: await keptFixOf(project, fix, today) } },
    proof,
    tests,
    record: record.filter(Boolean).join("\n"),
    notes: proof ? [`To repeat the proof: ${again.trimEnd()}`] : [],
  };
}
