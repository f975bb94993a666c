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
import { releasePatterns } from "./release-subjects.ts";

/** What `adapt` reads of a project before it plans. */
export interface Survey {
  branch: string | undefined;
  uncommittedFiles: number;
  defaultBranch: string;
  mergeStyle: "merge" | "squash";
  bots: string[];
  /** Patterns for the commits that a release script makes. Found only under the style "squash". */
  releaseSubjects: string[];
  hookManager: string | undefined;
  formatters: string[];
  commands: string[];
  agents: string[];
  forge: string | undefined;
}

/**
 * Bots that only bump versions and tidy, each with the files that set it up. Coding agents are not listed, since their
 * pull requests can hold lessons.
 */
const HOUSEKEEPING_BOTS: Record<string, string[]> = {
  "dependabot[bot]": [".github/dependabot.yml", ".github/dependabot.yaml"],
  "renovate[bot]": [
    ...["renovate", ".github/renovate", ".gitlab/renovate", ".renovaterc"].flatMap((name) => [
      `${name}.json`,
      `${name}.json5`,
    ]),
    ".renovaterc",
  ],
  "pre-commit-ci[bot]": [],
  "github-actions[bot]": [],
};

/** The author of a self-hosted Renovate's commits, unless it is given another. */
const SELF_HOSTED_RENOVATE = "Renovate Bot";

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

function readPackageJson(root: string): {
  scripts?: Record<string, string>;
  devDependencies?: Record<string, string>;
  renovate?: unknown;
} {
  try {
    return JSON.parse(readText(join(root, "package.json")) ?? "{}") ?? {};
  } catch {
    return {};
  }
}

async function readMergeHabits(
  repository: Repository,
  tip: string | undefined,
): Promise<Pick<Survey, "mergeStyle" | "releaseSubjects"> & { authors: string[] }> {
  const { commits = [], authors = [] } = tip === undefined ? {} : await readRecentHistory(repository, tip);
  const recent = commits.slice(0, 100);
  const merges = recent.filter(({ parents }) => parents > 1).length;
  const plain = (some: typeof commits): string[] =>
    some.filter(({ parents }) => parents === 1).map(({ subject }) => subject);
  // A forge's squash button ends the subject with the pull request's number.
  const isByButton = (subject: string): boolean => /\([#!]\d+\)$/.test(subject);
  const squashes = plain(recent).filter(isByButton).length;
  const isSquash = squashes >= 3 && squashes > 2 * merges && squashes * 3 > recent.length;
  return {
    mergeStyle: isSquash ? "squash" : "merge",
    releaseSubjects: isSquash ? releasePatterns(plain(commits).filter((subject) => !isByButton(subject))) : [],
    authors,
  };
}

export async function detectProject(repository: Repository): Promise<Survey> {
  const { root } = repository;
  const has = (path: string): boolean => readStat(join(root, path)) !== undefined;
  const files = { has, filesUnder: (folder: string): string[] => listFilesUnder(root, folder) };
  const seen = (signs: Record<string, string[]>): string[] =>
    Object.keys(signs).filter((name) => signs[name]?.some(has));
  const { defaults, current } = await listBranches(repository);
  const { scripts, devDependencies, renovate } = readPackageJson(root);
  const [{ authors, ...habits }, remoteUrl = "", hookManager, uncommittedFiles] = await Promise.all([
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
    bots: unique([
      ...seen(HOUSEKEEPING_BOTS),
      ...(renovate ? ["renovate[bot]"] : []),
      ...[...Object.keys(HOUSEKEEPING_BOTS), SELF_HOSTED_RENOVATE].filter((bot) => authors.includes(bot)),
    ]),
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
