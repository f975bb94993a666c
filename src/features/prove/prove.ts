import { join, normalize } from "node:path";
import { isError } from "../../core/checks/finding.ts";
import { uncheckedFailure } from "../../core/checks/rules/file-unchecked.ts";
import { commentedOutAdvice, pastedCodeAdvice } from "../../core/guards/patterns/pattern-advice.ts";
import {
  canRefuse,
  type Guard,
  ignoresPaths,
  keepsFix,
  keepsText,
  kindOfGuard,
  runsCommand,
  runsTest,
} from "../../core/guards/registry.ts";
import { judge } from "../../core/judge/judge.ts";
import type { Scope } from "../../core/judge/scope.ts";
import { ownFoldersOf } from "../../core/model/config/policy.ts";
import { pathWordsOf } from "../../core/model/rules/command-paths.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { globsOfGuard, governs, guardReaches } from "../../core/model/rules/reach.ts";
import { isTestPath } from "../../core/model/rules/test-paths.ts";
import type { Project } from "../../core/store/project.ts";
import { ReaderWithRule } from "../../core/store/rules/reader-with-rule.ts";
import { failureExcerpt, testFailureExcerpt } from "../../core/verify/command-output.ts";
import { withInlineTests } from "../../core/verify/runners/registry.ts";
import { type ScratchContent, withScratchCheckout } from "../../core/verify/scratch-checkout.ts";
import { cannotVerify, usageError } from "../../lib/base/errors.ts";
import { RUN_SECONDS } from "../../lib/base/limits.ts";
import { someOf, unique } from "../../lib/base/text.ts";
import { matchesPath } from "../../lib/formats/globs/glob.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";
import { findCommit, isAncestor } from "../../lib/git/history/commits.ts";
import { listUncommittedPaths } from "../../lib/git/listing.ts";
import { readStat, realPath } from "../../lib/system/read.ts";
import { type CommandResult, startFailureOf } from "../../lib/system/shell.ts";
import { type FixTests, findFixTests } from "./find-tests.ts";
import { type BugFix, findToday } from "./resolve-fix.ts";

/** What one guard makes of one change. "skips" is a guard that the change doesn't reach, and "unclear" a failure that shows nothing. */
export interface GuardAnswer {
  verdict: "accepts" | "refuses" | "warns" | "skips" | "unclear";
  /** Where it objects, or how its command ended. */
  detail?: string;
  path?: string;
  timedOut?: true;
  /** The program or file that a command names and nobody has. */
  missing?: string;
  /** The lines of a command's output that tell why it failed. */
  output?: string[];
}

export interface GuardProof {
  kind: Guard["kind"];
  value: Guard["value"];
  fix: GuardAnswer;
  undoing: GuardAnswer;
}

export interface Proof {
  rule: string;
  fix: { name: string; before: string; after: string };
  proved: boolean;
  guards: GuardProof[];
  /** The files that stayed as the fix left them while the commands ran without it. */
  kept: string[];
  /** Why it is not proved. */
  reasons: string[];
  /** What even a proof doesn't show. */
  notes: string[];
}

export interface ProofOptions {
  keep?: string[];
  /** In seconds, for each run of a command. */
  timeout?: number;
  /** Is told of each command before it runs. */
  onStep?: (step: string) => void;
}

const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|php|pl|(?:ba|z)?sh)$/;

async function askJudge(project: Project, rule: AgentDocument, guard: Guard, scope: Scope): Promise<GuardAnswer> {
  // One guard at a time, since the judge tells only a rule's first objection to a file.
  const findings = (await judge(new ReaderWithRule(project, { ...rule, guards: [guard] }), scope))?.findings ?? [];
  for (const finding of findings)
    if (
      finding.code === "rule-invalid" &&
      finding.path === rule.path &&
      finding.commit === undefined &&
      isError(finding)
    )
      throw usageError(`rule-invalid ${rule.path}: ${finding.cause}`);
  for (const finding of findings) if (finding.code === "file-unchecked") throw uncheckedFailure(finding);
  const objections = findings.filter(({ code, excuse }) => code === "rule-violated" && excuse === undefined);
  const first = objections.find(isError) ?? objections[0];
  if (!first) return { verdict: "accepts" };
  const { path, line } = first;
  return { verdict: isError(first) ? "refuses" : "warns", path, detail: line ? `${path}:${line}` : path };
}

/** The files that `in` or `--keep` name. An `in` that names the code under test is not meant: that would keep the fix. */
function keptFiles({ policy }: Project, rule: AgentDocument, fix: BugFix, keep: readonly string[]): string[] {
  const names = (guard: Guard, path: string): boolean => guardReaches(rule, guard, path, ownFoldersOf(policy));
  const isCode = (path: string): boolean =>
    rule.guards.some((guard) => runsCommand(guard) && globsOfGuard(rule, guard).length > 0 && names(guard, path));
  const isKeptBy = (guard: Guard, path: string): boolean =>
    guard.in !== undefined && names(guard, path) && (isTestPath(path) || (keepsText(guard) && !isCode(path)));
  return fix.files
    .map(({ path }) => path)
    .filter((path) => matchesPath(keep, path) || rule.guards.some((guard) => isKeptBy(guard, path)));
}

async function readUndoneContent(
  { repository: { trees } }: Project,
  fix: BugFix,
  kept: string[],
): Promise<ScratchContent> {
  const texts = new Map<string, string>();
  for (const { path, before, after } of fix.files.filter((file) => !kept.includes(file.path) && file.before)) {
    const text = withInlineTests(path, (await trees.textOf(before)) ?? "", (await trees.textOf(after)) ?? "");
    if (text !== undefined) texts.set(path, text);
  }
  const files = new Map(fix.files.flatMap(({ path, after }) => (kept.includes(path) ? [[path, after] as const] : [])));
  return { commit: fix.before, files, texts };
}

function answerOf(result: CommandResult, { level }: Guard, seconds: number): GuardAnswer {
  const { ok, status, timedOut, output } = result;
  if (ok) return { verdict: "accepts", detail: "passes" };
  const detail = startFailureOf(result);
  if (detail) return { verdict: "unclear", detail, output: failureExcerpt(output) };
  const ending = timedOut ? `timed out after ${seconds} s` : status === undefined ? "was killed" : `exit ${status}`;
  const verdict = level === "warn" ? "warns" : "refuses";
  return { verdict, detail: `fails: ${ending}`, timedOut: timedOut || undefined, output: failureExcerpt(output) };
}

/** A word of the command that its output says is not there, and that the working tree lacks too, so no build would help. */
function findMissingWord(folder: string, command: string, output: string): string | undefined {
  const complaints = output
    .split("\n")
    .filter((line) => /not found|no such file|(?:cannot|can't|could not) (?:find|open)/i.test(line));
  const named = complaints.flatMap(pathWordsOf).map((word) => normalize(word));
  const isMissing = (word: string): boolean => named.includes(normalize(word)) && !readStat(join(folder, word));
  const isNamedAsProgram = (word: string): boolean => complaints.some((line) => line.includes(` ${word}: `));
  return pathWordsOf(command).find((word) => (/[./]/.test(word) || isNamedAsProgram(word)) && isMissing(word));
}

/** What the fix's own files show about the patterns: pasted code, and a required line that a comment would still match. */
async function listPatternNotes(
  { repository: { trees }, policy }: Project,
  rule: AgentDocument,
  fix: BugFix,
): Promise<string[]> {
  const notes: (string | undefined)[] = [];
  for (const guard of rule.guards.filter((one) => kindOfGuard(one).reads)) {
    const reached = fix.files.filter(({ path }) => guardReaches(rule, guard, path, ownFoldersOf(policy)));
    const [before = [], after = []] = await Promise.all(
      (["before", "after"] as const).map((side) =>
        Promise.all(reached.map(async (file) => ({ path: file.path, text: await trees.textOf(file[side]) }))),
      ),
    );
    notes.push(pastedCodeAdvice(guard, [...before, ...after]), commentedOutAdvice(guard, after));
  }
  return notes.filter((note) => note !== undefined);
}

/** Each run has a checkout of its own, so that nothing built or cached with the fix is there without it. */
async function proveCommand(
  project: Project,
  rule: AgentDocument,
  guard: Guard,
  { fix, kept }: { fix: BugFix; kept: string[] },
  { keep: alsoCopy, timeout = RUN_SECONDS, onStep }: ProofOptions,
): Promise<Pick<GuardProof, "fix" | "undoing">> {
  const command = String(guard.value);
  const run = async (step: string, content: ScratchContent): Promise<GuardAnswer> => {
    onStep?.(`${step}: ${command}`);
    const result = await withScratchCheckout(project.repository, { ...content, alsoCopy }, ({ run: runThere }) =>
      runThere(command, rule.project, { timeout: timeout * 1000 }),
    );
    if (result.spawnError) throw cannotVerify(`${startFailureOf(result)}. The command is: ${command}`);
    // A path of the working tree would mislead: the command ran elsewhere.
    const output = result.output.replaceAll(`${realPath(project.repository.root)}/`, "");
    const missing = result.ok
      ? undefined
      : findMissingWord(join(project.repository.root, rule.project), command, output);
    return { ...answerOf({ ...result, output }, guard, timeout), missing };
  };
  const undone = fix.files.filter(({ path }) => !kept.includes(path));
  if (!undone.some(({ path }) => guardReaches(rule, guard, path, ownFoldersOf(project.policy))))
    return { fix: { verdict: "skips" }, undoing: { verdict: "skips" } };
  const withFix = await run("with the fix", { commit: fix.after });
  if (withFix.verdict !== "accepts") return { fix: withFix, undoing: { verdict: "unclear", detail: "not run" } };
  const without = await run("without the fix", await readUndoneContent(project, fix, kept));
  const isOwnTool = (path: string): boolean =>
    isTestPath(path) || (SCRIPT.test(path) && command.includes(path.slice(path.lastIndexOf("/") + 1)));
  const lost = undone.filter(({ path, before }) => !before && isOwnTool(path)).map(({ path }) => path);
  if (without.verdict === "accepts" || lost.length === 0) return { fix: withFix, undoing: without };
  const detail = `fails, but perhaps only because the undoing deletes a test. Add: ${keepFlags(lost)}`;
  return { fix: withFix, undoing: { ...without, verdict: "unclear", detail } };
}

function keptTestProof({ kind, value, level }: Guard, { proved }: FixTests): GuardProof {
  const test = proved.find(({ name }) => name === value);
  if (!test) return { kind, value, fix: { verdict: "skips" }, undoing: { verdict: "skips" } };
  const verdict = level === "warn" ? "warns" : "refuses";
  const undoing = { verdict, detail: "fails", output: testFailureExcerpt(test.failure) } as const;
  return { kind, value, fix: { verdict: "accepts", detail: "passes" }, undoing };
}

export function keepFlags(globs: readonly string[]): string {
  return globs.map((glob) => `--keep ${shellWord(glob)}`).join(" ");
}

function reasonsAgainst(guards: readonly GuardProof[], kept: readonly string[], fix: BugFix): string[] {
  const commands = guards.filter(runsCommand);
  const ran = commands.filter(({ fix: { verdict } }) => verdict !== "skips");
  const refusing = guards.filter(({ undoing }) => undoing.verdict === "refuses");
  const objecting = guards.filter(
    (guard) => guard.fix.verdict === "refuses" || (ran.includes(guard) && guard.fix.verdict !== "accepts"),
  );
  if (objecting.length > 0)
    return unique(
      objecting.map(({ kind, fix: { timedOut, missing } }) =>
        !runsCommand({ kind })
          ? `A ${kind} guard refuses the fix itself.`
          : timedOut
            ? "The command timed out with the fix in place. If it only needs longer, raise --timeout."
            : missing
              ? `The command names ${missing}, which was not found. Check its spelling.`
              : "The command fails with the fix in place. It runs in a scratch checkout, which has the installed dependencies and no build output: let it build first, or name an ignored file that it needs with --keep.",
      ),
    );
  if (ran.some((guard) => refusing.includes(guard))) return [];
  if (ran.some(({ undoing }) => undoing.verdict === "unclear")) return ["The command's failure may not be the bug's."];
  if (ran.some(({ undoing }) => undoing.verdict === "accepts")) {
    const tests = fix.files.map(({ path }) => path).filter((path) => isTestPath(path) && !kept.includes(path));
    return [
      tests.length > 0
        ? `The command passes without the fix, whose tests were undone with it. Add: ${keepFlags(tests)}`
        : "The command passes without the fix. Either it runs no test that shows the bug, or it loads the code from outside the checkout, as an editable install in an outside environment does.",
    ];
  }
  if (commands.length > 0 && ran.length === 0 && refusing.every(({ undoing }) => kept.includes(undoing.path ?? "")))
    return ["No command would run if the bug came back: the rule's paths reach none of the files that are undone."];
  if (refusing.length > 0 && ran.length === 0) return [];
  return [
    guards.some(({ undoing }) => undoing.verdict === "warns")
      ? "The undoing only gets a warning, because of level: warn."
      : "No guard refuses the undoing.",
  ];
}

async function listNotes(project: Project, rule: AgentDocument, fix: BugFix, guards: GuardProof[]): Promise<string[]> {
  const { repository, policy } = project;
  const [head, uncommitted] = await Promise.all([findCommit(repository, "HEAD"), listUncommittedPaths(repository)]);
  const governed = (path: string): boolean => governs(rule, path, ownFoldersOf(policy));
  const dirty = uncommitted.filter((path) => governed(path) || fix.files.some((file) => file.path === path));
  const gone: string[] = [];
  for (const { path, after } of fix.files)
    if (after && governed(path) && !(await repository.trees.file(head?.tree, path))) gone.push(path);
  const refusing = guards.filter(({ undoing }) => undoing.verdict === "refuses");
  const keepsTests = refusing.some((guard) => keepsText(guard) && isTestPath(guard.undoing.path ?? ""));
  const hasFix = head !== undefined && (await isAncestor(repository, fix.after, head.id));
  return [
    dirty.length > 0 && `Uncommitted changes are no part of the proof, and were left as they are: ${someOf(dirty)}.`,
    !hasFix && `This branch does not hold ${fix.name}.`,
    hasFix && gone.length > 0 && `Gone since the fix, so check that the rule reaches today's files: ${someOf(gone)}.`,
    refusing.some(({ undoing }) => undoing.timedOut) &&
      "Without the fix the command timed out. That counts as failing, and shows the bug only if the bug is a hang.",
    keepsTests &&
      !refusing.some(runsCommand) &&
      "Only the text of the tests is kept. Nothing showed that they fail without the fix.",
    policy.mode === "warn" && "This project has mode: warn, so for now every refusal is only a warning.",
  ].filter((note) => typeof note === "string");
}

export function requireGuardsOnCode(rule: AgentDocument): void {
  if (rule.guards.length === 0)
    throw usageError(`${rule.path} has no guard under "enforce", so there is nothing to prove.`);
  if (rule.guards.every(ignoresPaths))
    throw usageError(
      `${rule.path} guards only commands, and no commit shows one. Try it on samples, with: rule edit ${rule.name} --catches COMMAND --spares COMMAND`,
    );
}

/** Whether a rule accepts a fix and refuses its undoing, guard by guard. It reads commits only, and writes nothing. */
export async function proveRule(
  project: Project,
  rule: AgentDocument,
  fix: BugFix,
  options: ProofOptions,
): Promise<Proof> {
  const own = ownFoldersOf(project.policy);
  const paths = fix.files.map(({ path }) => path);
  requireGuardsOnCode(rule);
  if (!paths.some((path) => governs(rule, path, own))) {
    const globs = unique(rule.guards.flatMap((guard) => globsOfGuard(rule, guard)));
    throw usageError(
      `${rule.path} doesn't reach ${fix.name}. The fix changes ${someOf(paths)}, and the rule guards ${someOf(globs) || rule.project || "only the project's own code"}. Name another commit, or widen the rule's paths.`,
    );
  }
  const kept = keptFiles(project, rule, fix, options.keep ?? []);
  const guards: GuardProof[] = [];
  const tests = rule.guards.some(runsTest)
    ? await findFixTests(project, fix, { ...options, today: (await findToday(project.repository, fix)).commit })
    : undefined;
  if (tests?.unknown && rule.guards.filter(canRefuse).every(runsTest)) throw cannotVerify(tests.unknown);
  for (const guard of rule.guards.filter((one) => !keepsFix(one))) {
    if (tests && runsTest(guard)) {
      guards.push(keptTestProof(guard, tests));
      continue;
    }
    const isJudged = kindOfGuard(guard).judge && paths.some((path) => guardReaches(rule, guard, path, own));
    const ask = (scope: Scope): Promise<GuardAnswer> | GuardAnswer =>
      isJudged ? askJudge(project, rule, guard, scope) : { verdict: "skips" };
    const answers = runsCommand(guard)
      ? await proveCommand(project, rule, guard, { fix, kept }, options)
      : { fix: await ask(fix.doing), undoing: await ask(fix.undoing) };
    guards.push({ kind: guard.kind, value: guard.value, ...answers });
  }
  const reasons = reasonsAgainst(guards, kept, fix);
  const notes = [
    ...(tests?.notKept ?? []),
    ...(await listPatternNotes(project, rule, fix)),
    ...(await listNotes(project, rule, fix, guards)),
  ];
  const { name, before, after } = fix;
  return { rule: rule.path, fix: { name, before, after }, proved: reasons.length === 0, guards, kept, reasons, notes };
}
