import { join } from "node:path";
import { HOME_PATH } from "../../../core/model/config/paths.ts";
import { unique } from "../../../lib/base/text.ts";
import { listBranches } from "../../../lib/git/history/branches.ts";
import { countUncommittedOutside, readRecentHistory, readRemoteUrl } from "../../../lib/git/history/survey.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { listFilesUnder, readStat, readText } from "../../../lib/system/read.ts";
import { AGENTS } from "../../../tools/clients/registry.ts";
import { FORGES, forgeOfRemote } from "../../../tools/forges/registry.ts";
import { findHookManager } from "../hook-managers/plan-hooks.ts";

/** What `adapt` reads of a project before it plans. */
export interface Survey {
  branch: string | undefined;
  uncommittedFiles: number;
  defaultBranch: string;
  mergeStyle: "merge" | "squash";
  bots: string[];
  hookManager: string | undefined;
  formatters: string[];
  commands: string[];
  agents: string[];
  forge: string | undefined;
}

/** Bots that only bump versions and tidy. Coding agents are not listed, since their pull requests can hold lessons. */
const HOUSEKEEPING_BOTS = ["dependabot[bot]", "renovate[bot]", "pre-commit-ci[bot]", "github-actions[bot]"];

const SIGNS = {
  formatters: {
    prettier: [
      ".prettierrc",
      ".prettierrc.json",
      ".prettierrc.yml",
      ".prettierrc.yaml",
      ".prettierignore",
      "prettier.config.js",
      "prettier.config.mjs",
    ],
    biome: ["biome.json", "biome.jsonc"],
    dprint: ["dprint.json", ".dprint.json"],
  },
  commands: {
    make: ["Makefile"],
    "cargo test": ["Cargo.toml"],
    "go test ./...": ["go.mod"],
    pytest: ["pytest.ini", "conftest.py"],
    "mvn verify": ["pom.xml"],
    "./gradlew check": ["gradlew"],
  },
};

function readPackageJson(root: string): { scripts?: Record<string, string>; devDependencies?: Record<string, string> } {
  try {
    return JSON.parse(readText(join(root, "package.json")) ?? "{}") ?? {};
  } catch {
    return {};
  }
}

async function readMergeHabits(repository: Repository, tip?: string): Promise<Pick<Survey, "mergeStyle" | "bots">> {
  const { commits = [], authors = [] } = tip === undefined ? {} : await readRecentHistory(repository, tip);
  const merges = commits.filter(({ parents }) => parents > 1).length;
  // A forge's squash button ends the subject with the pull request's number.
  const squashes = commits.filter(({ parents, subject }) => parents === 1 && /\([#!]\d+\)$/.test(subject)).length;
  return {
    mergeStyle: squashes >= 3 && squashes > 2 * merges && squashes * 3 > commits.length ? "squash" : "merge",
    bots: HOUSEKEEPING_BOTS.filter((bot) => authors.includes(bot)),
  };
}

export async function detectProject(repository: Repository): Promise<Survey> {
  const { root } = repository;
  const has = (path: string): boolean => readStat(join(root, path)) !== undefined;
  const files = { has, filesUnder: (folder: string): string[] => listFilesUnder(root, folder) };
  const seen = (signs: Record<string, string[]>): string[] =>
    Object.keys(signs).filter((name) => signs[name]?.some(has));
  const { defaults, current } = await listBranches(repository);
  const { scripts, devDependencies } = readPackageJson(root);
  const [habits, remoteUrl = "", hookManager, uncommittedFiles] = await Promise.all([
    readMergeHabits(repository, defaults[0]?.commit),
    readRemoteUrl(repository),
    findHookManager(repository),
    countUncommittedOutside(repository, HOME_PATH),
  ]);
  return {
    branch: current,
    uncommittedFiles,
    defaultBranch: defaults[0]?.name ?? current ?? "main",
    ...habits,
    hookManager,
    formatters: unique([...seen(SIGNS.formatters), ...(devDependencies?.prettier ? ["prettier"] : [])]),
    commands: [
      ...["build", "test"].filter((name) => scripts?.[name]).map((name) => `npm run ${name}`),
      ...seen(SIGNS.commands),
    ],
    agents: AGENTS.filter(({ projectPaths }) => projectPaths.some(has)).map(({ name }) => name),
    forge: (forgeOfRemote(remoteUrl) ?? FORGES.find(({ isUsedBy }) => isUsedBy(files)))?.name,
  };
}
