import { LARGE, projectOf, type Size } from "../support/project.ts";
import type { Scratch } from "../support/scratch.ts";
import { type Figure, inStarts, letFilesSettle, paired, STARTS, type Trial } from "../support/timing.ts";

function warm(scratch: Scratch, ...args: string[]): Trial {
  return () => () => scratch.cli(...args);
}

function cold(scratch: Scratch, ...args: string[]): Trial {
  return () => {
    scratch.forgetCaches();
    return () => scratch.cli(...args);
  };
}

/** Each one finds the entry of the one before, which no cache holds yet. */
function addition(scratch: Scratch): Trial {
  let count = 0;
  return () => {
    letFilesSettle();
    const rule = `Key the cache by locale ${++count}.`;
    return () => scratch.cli("add", "--title", "The cache served a stale locale", "--rule", rule);
  };
}

export function* commands(): Generator<Figure> {
  const large = projectOf(LARGE);
  yield {
    work: "index at 10,000 entries, cold",
    value: inStarts(large, cold(large, "index"), 5),
    unit: STARTS,
    limit: 30,
  };
  yield { work: "  warm", value: inStarts(large, warm(large, "index")), unit: STARTS, limit: 5 };
  yield {
    work: "search at 10,000 entries, warm",
    value: inStarts(large, warm(large, "search", "cache", "locael")),
    unit: STARTS,
    limit: 10,
  };
  yield {
    work: "why at 10,000 entries, warm",
    value: inStarts(large, warm(large, "why", "src/part-3/a.ts")),
    unit: STARTS,
    limit: 10,
  };

  yield { work: "add at 10,000 entries, warm", value: inStarts(large, addition(large)), unit: STARTS };
  // The later suites measure the same repository.
  large.git("reset", "-q", "--hard");
}

export function* history(): Generator<Figure> {
  const large = projectOf(LARGE);
  const log: Trial = () => () => large.run("git", ["log", "--format=%B"], "", true);
  const value = paired(3, { log, audit: cold(large, "audit") }, (times) => times.audit / times.log);
  yield {
    work: "audit of 100,000 commits, 10,000 merges and 10,000 entries, cold",
    value,
    unit: "× git log",
    limit: 6,
  };
  large.forgetCaches();
  yield { work: "  its memory", value: large.peakMemory("audit"), unit: "MB", limit: 300 };
}

export function* growth(): Generator<Figure> {
  const cases: [string, Size, Size, string[]][] = [
    ["commits and entries: audit", { entries: 1000, merges: 1000, commits: 10_000 }, LARGE, ["audit"]],
    ["entries: index", { entries: 1000, merges: 1000, commits: 10_000 }, LARGE, ["index"]],
    ["rules: context", { rules: 100 }, { rules: 1000 }, ["context", "--path", "src/part-3/a.ts"]],
  ];
  for (const [name, less, more, args] of cases) {
    const [small, large] = [projectOf(less), projectOf(more)];
    const value = paired(
      3,
      { small: cold(small, ...args), large: cold(large, ...args) },
      (times) => times.large / times.small,
    );
    yield { work: `ten times the ${name}, cold`, value, unit: "× the time", limit: 12 };
    const memory = (scratch: Scratch): number => {
      scratch.forgetCaches();
      return scratch.peakMemory(...args);
    };
    yield { work: "  its memory", value: memory(large) / memory(small), unit: "× the memory", limit: 12 };
  }
}
