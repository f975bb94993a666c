import { Trial } from "../../../support/cut-short.ts";
import { expect, test } from "../../../support/fixtures.ts";
import { WRITERS } from "../../../support/writers.ts";

const RULE = ".agents/rules/logs.md";

test("the repeat of a killed --remove-guard 1 removes no second guard, and a second run does", ({ repo, folder }) => {
  const trial = new Trial(repo, WRITERS["rule edit"], folder);
  for (const at of new Set([trial.lastChange + 1, trial.points.length - 1])) {
    trial.reset();
    trial.run({ fault: "SIGKILL", at });
    expect(trial.run()).toExit(0, "not made twice");
    expect(trial.state(), trial.points[at]).toEqual(trial.done);
  }
  expect(trial.repo.read(RULE)).toContain("TWO");
  expect(trial.run()).toExit(0);
  expect(trial.repo.read(RULE)).not.toContain("TWO");
});
