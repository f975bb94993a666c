import { join } from "node:path";
import { expect, THOROUGH, test } from "../support/fixtures.ts";
import { CHECKOUT, Repo } from "../support/repo.ts";
import { differences, differencesOfRun } from "./compare.ts";

const soak = (folder, flags) =>
  new Repo(CHECKOUT, join(folder, "home")).trySh(
    `sh scripts/run-ts.sh test/soak/run.ts ${flags} --workers 1 --keep ${folder}`,
  );

test("histories agree with the oracle, in repositories that git finds whole", ({ folder }) => {
  const count = THOROUGH ? 12 : 1;
  expect(soak(folder, `--count ${count}`)).toExit(0, `with ${count * 30} steps`);

  const repo = new Repo(join(folder, "seed-1/project"));
  expect(repo.tryGit("fsck", "--strict", "--no-dangling")).toMatchObject({ status: 0, stdout: "" });
  expect(repo.git("diff", "--name-only") + repo.git("ls-files", "--others")).toBe("");
});

// Each once showed a fault in the product that no scenario holds.
test.runIf(THOROUGH).for([423, 628, 1050, 1260, 1905, 40143, 106448])(
  "the history of seed %i agrees",
  (seed, { folder }) => {
    expect(soak(folder, `--seed ${seed} --count 1`)).toExit(0, "The product and the oracle agree.");
  },
);

test.runIf(THOROUGH).for([1, 2])(
  "the hooks, the server and the jobs agree with it too (seed %i)",
  (seed, { folder }) => {
    const run = soak(folder, `--commands --seed ${seed} --count 1`);
    expect(run).toExit(0, "pre-receive refuses");
  },
);

const removed = { code: "entry-removed", subject: "INC-1", severity: "error" };
const found = (severity, id = "INC-1") => ({ code: "entry-removed", id, severity });

test.for([
  [[removed], [found("error")], []],
  [[removed], [], ["silent pass", "missing: error entry-removed INC-1"]],
  [[removed], [found("warning")], ["silent pass", "missing: error entry-removed INC-1"]],
  [[], [found("error")], ["wrong refusal", "unexpected: error entry-removed INC-1"]],
  [[removed], [found("error"), found("error", "INC-2")], ["unexpected: error entry-removed INC-2"]],
  [[{ ...removed, severity: "either" }], [], ["missing: either entry-removed INC-1"]],
])("a verdict is compared in both directions (%#)", ([faults, findings, expected]) => {
  const ok = findings.every(({ severity }) => severity !== "error");
  expect(differences(faults, { ok, findings })).toEqual(expected);
});

test.for([
  [[removed], 1, ["entry-removed"], []],
  [[removed], 0, [], ["missing: error entry-removed"]],
  [[removed], 0, ["entry-removed"], ["exit status 0"]],
  [[{ ...removed, severity: "warning" }], 1, ["entry-removed"], ["unexpected: error entry-removed"]],
  [[], 3, [], ["exit status 3"]],
])("and so is a command's (%#)", ([faults, status, errors, expected]) => {
  expect(differencesOfRun(faults, { status, errors })).toEqual(expected);
});

test("a pull request whose job passes leaves main's job and an audit green, by each allowed button", ({ folder }) => {
  const flags = THOROUGH ? "--count 4" : "--count 2 --steps 10";
  expect(soak(folder, `--pull-requests ${flags}`)).toExit(0, /^green\n +\d+ /m);
});
