import { join } from "node:path";
import { RUN_SECONDS } from "../../lib/base/limits.ts";
import { byText, someOf, unique } from "../../lib/base/text.ts";
import type { TreeFile, TreeId } from "../../lib/git/trees.ts";
import { replaceFilesElsewhere } from "../../lib/git/worktree/scratch.ts";
import { copyWorkingFile } from "../../lib/system/copy-installed.ts";
import { readStat, readText } from "../../lib/system/read.ts";
import { writeFile } from "../../lib/system/write.ts";
import type { Policy } from "../model/config/schema.ts";
import { isTestSide } from "../model/rules/test-paths.ts";
import type { RepoReader } from "../store/repo-reader.ts";
import { findTestSetup, runTests, withInlineTests } from "./runners/registry.ts";
import type { TestRun, TestSetup } from "./runners/runner.ts";
import { type ScratchCheckout, withScratchCheckout } from "./scratch-checkout.ts";

/** The files of a commit, or of the working tree. */
export interface CodeVersion {
  commit: string;
  /** The paths that are as the working tree has them. */
  uncommitted?: readonly string[];
}

/** The tests of one version on the code of another. */
export interface TestRequest {
  tests: CodeVersion;
  code: CodeVersion;
  setup: TestSetup;
  files: string[];
  names?: string[];
  /** Takes only `files` from `tests`, and their helpers from `code`. */
  withoutHelpers?: boolean;
}

export interface TestOptions {
  /** Is told of each run before it starts. */
  onStep?: (step: string) => void;
  /** In seconds, for each run. */
  timeout?: number;
  /** The time by which all must have ended, as `Date.now()` gives it. */
  deadline?: number;
}

const SUBMODULE_MODE = "160000";

/** What stands at a path: a stored file, the working tree's, a text, or nothing. */
type Placed = TreeFile | "working" | { text: string } | undefined;

export async function readVersionText(
  reader: RepoReader,
  { commit, uncommitted }: CodeVersion,
  path: string,
): Promise<string | undefined> {
  const { root, trees } = reader.repository;
  if (!uncommitted?.includes(path)) return trees.text(await reader.treeOf(commit), path);
  return readStat(join(root, path))?.isFile() ? readText(join(root, path)) : undefined;
}

/** The runner of a test file. The project's own files are asked as `code` has them. */
export function findSetup(
  reader: RepoReader,
  policy: Policy,
  { tests, code }: Pick<TestRequest, "tests" | "code">,
  file: string,
): Promise<TestSetup | undefined> {
  return findTestSetup(policy.tests, file, (path) => readVersionText(reader, path === file ? tests : code, path));
}

/** One scratch checkout that serves many runs. Between two, only the files that differ are written. */
export class ReusedCheckout {
  private placed = new Map<string, Placed>();
  private readonly runs = new Map<string, TestRun>();

  constructor(
    private readonly reader: RepoReader,
    private readonly policy: Policy,
    private readonly scratch: ScratchCheckout,
    private readonly start: TreeId,
    private readonly options: TestOptions,
  ) {}

  /** The ignored paths of the working tree that the checkout lacks. */
  get leftOut(): readonly string[] {
    return this.scratch.leftOut;
  }

  /** Runs a request, unless one with the very same files has run. A repeat is a second such run, and is shared too. */
  async run(request: TestRequest, step: string, isRepeat = false): Promise<TestRun> {
    const wanted = await this.listPlaced(request);
    const key = JSON.stringify([
      [...wanted].sort(([a], [b]) => byText(a, b)),
      request.setup,
      request.files,
      request.names,
      isRepeat,
    ]);
    const run = this.runs.get(key) ?? (await this.runPlaced(request, wanted, step));
    this.runs.set(key, run);
    return run;
  }

  private async runPlaced(request: TestRequest, wanted: Map<string, Placed>, step: string): Promise<TestRun> {
    const { onStep, timeout = RUN_SECONDS, deadline = Number.POSITIVE_INFINITY } = this.options;
    onStep?.(`${step}: ${request.setup.runner}, ${someOf(request.files)}`);
    await this.place(wanted);
    return runTests(this.scratch, request.setup, request, Math.max(1, Math.min(timeout * 1000, deadline - Date.now())));
  }

  /** Where the checkout must differ from the commit that it was made of. */
  private async listPlaced({ tests, code, files, withoutHelpers }: TestRequest): Promise<Map<string, Placed>> {
    const { reader, policy, start } = this;
    const wanted = new Map<string, Placed>();
    const goesWithTests = (path: string): boolean =>
      isTestSide(policy, path) && (!withoutHelpers || files.includes(path));
    for (const [version, isOfTests] of [
      [code, false],
      [tests, true],
    ] as const) {
      const isOwn = (path: string): boolean => goesWithTests(path) === isOfTests;
      for (const { path, before, after } of await reader.repository.trees.differences(
        start,
        await reader.treeOf(version.commit),
      ))
        if (isOwn(path) && ![before, after].some((file) => file?.mode === SUBMODULE_MODE)) wanted.set(path, after);
      for (const path of version.uncommitted?.filter(isOwn) ?? []) wanted.set(path, "working");
    }
    for (const path of files.filter((file) => tests !== code && !isTestSide(policy, file))) {
      const [own, old] = await Promise.all([code, tests].map((version) => readVersionText(reader, version, path)));
      if (old === undefined) continue;
      // Of a Rust source only the tests are taken, if it is still there. A test file with an unusual name is taken whole.
      const spliced = withInlineTests(path, own ?? "", old);
      const text = spliced === undefined ? old : own && spliced;
      if (text !== undefined) wanted.set(path, { text });
    }
    return wanted;
  }

  private async place(wanted: Map<string, Placed>): Promise<void> {
    const { repository } = this.reader;
    const { folder } = this.scratch;
    const changes = new Map<string, Placed>();
    const at = (state: Map<string, Placed>, path: string): string => JSON.stringify([state.has(path), state.get(path)]);
    for (const path of unique([...this.placed.keys(), ...wanted.keys()]))
      if (at(this.placed, path) !== at(wanted, path))
        changes.set(path, wanted.has(path) ? wanted.get(path) : await repository.trees.file(this.start, path));
    const stored = [...changes].map(
      ([path, one]) => [path, typeof one === "object" && "mode" in one ? one : undefined] as const,
    );
    await replaceFilesElsewhere(repository, folder, new Map(stored));
    for (const [path, one] of changes)
      if (one === "working") copyWorkingFile(path, { from: repository.root, to: folder });
      else if (one && "text" in one) writeFile(join(folder, path), one.text);
    this.placed = wanted;
  }
}

/** Lends a checkout in which tests are run on other code. The user's working tree stays as it is. */
export async function withTestCheckout<T>(
  reader: RepoReader,
  policy: Policy,
  { commit, withIgnored, ...options }: TestOptions & { commit: string; withIgnored: boolean },
  work: (checkout: ReusedCheckout) => Promise<T>,
): Promise<T> {
  const start = await reader.treeOf(commit);
  return withScratchCheckout(reader.repository, { commit, withIgnored, linksPackages: true }, (scratch) =>
    work(new ReusedCheckout(reader, policy, scratch, start, options)),
  );
}
