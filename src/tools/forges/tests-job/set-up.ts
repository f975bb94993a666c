import type { KeyMap } from "../../../lib/formats/key-map.ts";
import type { ProjectFiles } from "../forge.ts";

export const PLACEHOLDER_MARK = "This job has no set-up yet";
export const PLACEHOLDER = `echo "${PLACEHOLDER_MARK}. Replace this line with what installs your test tools and dependencies." >&2; exit 1`;

/** A command that runs tests with tools that are installed already. `tox` and `uv run` bring their own, so they are none. */
const TEST_COMMAND =
  /(?<=^|&&)[ \t]*(?:\w+=\S* +)*(?:(?:npm|pnpm|yarn)(?: -r)?(?: run)? test(?:[:-](?:unit|ci|cov|coverage))?|(?:npx |pnpm (?:exec )?|yarn )?(?:vitest|jest|mocha)|node --test|(?:python3? -m |coverage run -m )?pytest|(?:go|cargo|make) test|cargo nextest)(?=\s|$)/m;

/** What a script does before it runs tests. Undefined if it runs none, or runs them inside a loop or a condition. */
export function scriptBeforeTests(script: string): string | undefined {
  const at = script.search(TEST_COMMAND);
  const before = script.slice(0, at).replace(/\s*(?:&&[\s\\]*)?$/, "");
  return at < 0 || /^\s*(?:if|for|while|until|case)\b|<<|[\\{(]$/m.test(before) ? undefined : before;
}

/** Puts the jobs that are named for tests first, and those for browsers, types and other suites last. */
export function byTestName(a: { name: string }, b: { name: string }): number {
  const rank = (name: string): number =>
    /e2e|browser|integration|types/i.test(name) ? 2 : /test|unit/i.test(name) ? 0 : 1;
  return rank(a.name) - rank(b.name);
}

interface Toolchain {
  image: string;
  /** The workflow's step that brings it. Undefined where GitHub's runners have it. */
  step?: KeyMap;
  /** The command that installs dependencies, by the file that calls for it. The first file that exists counts. */
  installs: Record<string, string>;
}

const TOOLCHAINS: readonly Toolchain[] = [
  {
    image: "node:22",
    step: { uses: "actions/setup-node@v6", with: { "node-version": 22 } },
    installs: {
      "pnpm-lock.yaml": "corepack enable && pnpm install --frozen-lockfile",
      "yarn.lock": "corepack enable && yarn install --frozen-lockfile",
      "package-lock.json": "npm ci",
    },
  },
  {
    image: "python:3.13",
    step: { uses: "actions/setup-python@v6", with: { "python-version": "3.13" } },
    installs: {
      "uv.lock": `pip install uv && UV_PROJECT_ENVIRONMENT=$(python -c 'import sys; print(sys.prefix)') uv sync --locked --inexact`,
      "poetry.lock": "pip install poetry && POETRY_VIRTUALENVS_CREATE=false poetry install",
      "requirements-dev.txt": "pip install -r requirements-dev.txt pytest",
      "requirements.txt": "pip install -r requirements.txt pytest",
    },
  },
  {
    image: "golang:1",
    step: { uses: "actions/setup-go@v6", with: { "go-version-file": "go.mod" } },
    installs: { "go.mod": "go mod download" },
  },
  { image: "rust:1", installs: { "Cargo.lock": "cargo fetch --locked" } },
];

/** The toolchains that the lock files at the project's top call for. */
export function findLockedToolchains(project: ProjectFiles): (Toolchain & { file: string; install: string })[] {
  return TOOLCHAINS.flatMap((toolchain) =>
    Object.entries(toolchain.installs)
      .filter(([file]) => project.read(file) !== undefined)
      .slice(0, 1)
      .map(([file, install]) => ({ ...toolchain, file, install })),
  );
}
