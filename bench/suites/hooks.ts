import { idOf, LARGE, projectOf, SMALL } from "../support/project.ts";
import type { Scratch } from "../support/scratch.ts";
import { type Figure, nodeStart, paired, STARTS, type Trial } from "../support/timing.ts";

type Git = (...args: string[]) => unknown;
export type Work = (scratch: Scratch, git: Git) => Trial;

let serial = Date.now() % 1e9;

function stageWork(scratch: Scratch): void {
  scratch.write(`src/work-${++serial % 2}.ts`, `export const value = ${serial};\n`);
  scratch.git("add", "src");
}

/** A new entry names no other, and goes where this month's would. */
function stageEntry(scratch: Scratch): string {
  const id = idOf(++serial);
  const path = `ledger/2026-12/${id}.md`;
  scratch.write(path, `---\nid: ${id}\ndate: 2026-12-01\ntitle: It broke\nrule: Take care.\n---\n\nThe story.\n`);
  scratch.git("add", path);
  return id;
}

function onTopic(scratch: Scratch, work: () => void): void {
  scratch.bareGit("switch", "-qC", "topic");
  work();
  scratch.bareGit("switch", "-q", "main");
}

export const plainCommit: Work = (scratch, git) => () => {
  stageWork(scratch);
  return () => git("commit", "-qm", "fix: adjust the value");
};

/** The checks watch the folder of RFCs, and no derived file follows from it. */
const watchedCommit: Work = (scratch, git) => () => {
  scratch.write("rfcs/notes.txt", `${++serial}\n`);
  scratch.git("add", "rfcs");
  return () => git("commit", "-qm", "docs: adjust the notes");
};

export const plainMerge: Work = (scratch, git) => () => {
  onTopic(scratch, () => {
    stageWork(scratch);
    scratch.bareGit("commit", "-qm", "fix: adjust the value");
  });
  return () => git("merge", "-q", "--no-ff", "topic", "-m", "Merge branch 'topic'\n\nLedger: none");
};

/** Written by hand, so the hooks have the index to bring up to date too. */
const entryCommit: Work = (scratch, git) => () => {
  // The commit before, made with no hooks, left the index stale.
  scratch.cli("index", "--stage");
  scratch.git("commit", "-qm", "chore: rebuild the index", "--allow-empty");
  stageEntry(scratch);
  return () => git("commit", "-qm", "docs: record an incident");
};

const entryMerge: Work = (scratch, git) => () => {
  let id = "";
  onTopic(scratch, () => {
    id = stageEntry(scratch);
    scratch.git("commit", "-qm", "docs: record an incident");
  });
  return () => git("merge", "-q", "--no-ff", "topic", "-m", `Merge branch 'topic'\n\nLedger: ${id}`);
};

export function hooked(scratch: Scratch, work: Work): Trial {
  return work(scratch, (...args) => scratch.git(...args));
}

export function addedByHooks(scratch: Scratch, work: Work): number {
  const trials = {
    node: nodeStart(scratch),
    bare: work(scratch, (...args) => scratch.bareGit(...args)),
    hooked: hooked(scratch, work),
  };
  return paired(15, trials, (times) => (times.hooked - times.bare) / times.node);
}

/** With the limits for a small ledger, and for one of 10,000 entries. */
const CASES: [string, Work, number, number][] = [
  ["a plain commit that touches nothing watched", plainCommit, 1, 1],
  ["a plain commit that touches something watched", watchedCommit, 2.5, 2.5],
  ["a merge", plainMerge, 2.5, 3],
  ["a commit that adds an entry", entryCommit, 4, 6],
  ["a merge that adds an entry", entryMerge, 7, 10],
];

export function* hooks(): Generator<Figure> {
  for (const [name, work, small, large] of CASES) {
    yield { work: `hooks, on ${name}`, value: addedByHooks(projectOf(SMALL), work), unit: STARTS, limit: small };
    yield { work: "  at 10,000 entries", value: addedByHooks(projectOf(LARGE), work), unit: STARTS, limit: large };
  }
  yield {
    work: "hooks, on a plain commit with 1,000 rules",
    value: addedByHooks(projectOf({ rules: 1000 }), plainCommit),
    unit: STARTS,
  };
}
