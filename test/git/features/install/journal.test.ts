import { lstatSync, readdirSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { applyItems, undoInterrupted, wasInterrupted } from "../../../../src/features/install/plan/apply-items.ts";
import { itemOf, planContent, planFile, planSetting } from "../../../../src/features/install/plan/steps.ts";
import { Repository } from "../../../../src/lib/git/repository.ts";
import { applyEdits } from "../../../../src/lib/system/edits.ts";
import { expect, test } from "../../../support/fixtures.ts";

const JOURNAL = ".git/ledgerline/undo-install";

/** One step of each kind. */
async function planEveryKind(repo) {
  repo.write({ "old/gone.md": "Gone.", "run.sh": "true", "edited.md": "First." });
  symlinkSync("README.md", repo.path("link"));
  const repository = await Repository.open(repo.dir);
  const steps = [
    ...(await planSetting(repository, "merge.ours.name", "Ours")),
    ...planFile(repo.path("new/deep/a.md"), "New."),
    ...planFile(repo.path("README.md"), "Replaced."),
    ...planFile(repo.path("edited.md"), "Second."),
    ...planFile(repo.path("old/gone.md"), undefined),
    ...planFile(repo.path("run.sh"), repo.read("run.sh"), { executable: true }),
    ...planContent(repo.path("link"), { link: "nowhere" }),
  ];
  return { repository, steps };
}

const stateOf = (repo) => ({
  names: readdirSync(repo.dir).sort(),
  texts: ["README.md", "old/gone.md"].map((path) => repo.has(path) && repo.read(path)),
  mode: statSync(repo.path("run.sh")).mode,
  link: readlinkSync(repo.path("link")),
  config: repo.git("config", "--local", "--list"),
});

/** Leaves what a kill after the last step leaves: every file written, and the journal with its backups. */
async function applyAndKeepJournal(repo, repository, steps) {
  const last = {
    kind: "setting",
    key: "merge.ours.driver",
    toJSON: () => ({ kind: "setting", key: last.key }),
    get after() {
      repo.sh(`cp -a ${JOURNAL} ../kept`);
      return undefined;
    },
  };
  await applyItems(repository, [{ steps: [...steps, last] }]);
  repo.sh(`mv ../kept ${JOURNAL}`);
}

test("a failed install puts the very same files back, with their modes, links and settings", async ({ fresh }) => {
  const { repository, steps } = await planEveryKind(fresh);
  const outdated = planFile(fresh.path("late.md"), "Ours.");
  fresh.write({ "late.md": "Mine." });
  const [before, inode] = [stateOf(fresh), lstatSync(fresh.path("README.md")).ino];
  await expect(applyItems(repository, itemOf("all", [...steps, ...outdated]))).rejects.toThrow(
    "changed after the plan",
  );
  expect([stateOf(fresh), lstatSync(fresh.path("README.md")).ino]).toEqual([before, inode]);
  expect([fresh.read("late.md"), fresh.has(JOURNAL)]).toEqual(["Mine.", false]);
});

test.for(["today's journal", "the stored steps of 0.2.0"])(
  "a killed install is undone from %s, after other commands, and an edit stays",
  async (source, { fresh }) => {
    const { repository, steps } = await planEveryKind(fresh);
    const before = stateOf(fresh);
    if (source === "today's journal") await applyAndKeepJournal(fresh, repository, steps);
    else {
      await applyItems(repository, itemOf("all", steps));
      fresh.write({ ".git/ledgerline/journal.json": JSON.stringify(steps) });
    }
    const note = { stateDir: repository.stateDir, request: "another" };
    await applyEdits(fresh.dir, new Map([["edited.md", "Mine."]]), { note });
    expect(wasInterrupted(repository)).toBe(true);
    expect(await undoInterrupted(repository)).toEqual([fresh.path("edited.md")]);
    expect([stateOf(fresh), fresh.read("edited.md"), wasInterrupted(repository)]).toEqual([before, "Mine.", false]);
  },
);

test("without its backups or with a damaged journal, nothing of a killed install is undone", async ({ fresh }) => {
  const { repository, steps } = await planEveryKind(fresh);
  await applyAndKeepJournal(fresh, repository, steps);
  const applied = stateOf(fresh);
  fresh.sh(`rm ${JOURNAL}/.*.ledgerline-tmp`);
  expect(await undoInterrupted(repository)).toBe(undefined);
  fresh.write({ [`${JOURNAL}/note.json`]: '{"files":[' });
  await expect(undoInterrupted(repository)).rejects.toThrow("note.json is damaged");
  expect(stateOf(fresh)).toEqual(applied);
});
