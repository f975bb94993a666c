import { describe } from "vitest";
import { expect, THOROUGH, test } from "../../../support/fixtures.ts";
import { amendment, editInvariant, entryPath, entryText, KERNEL } from "../../../support/repo.ts";

const A = entryPath("INC-A");
const reworded = (text) => text.replace("The story.", "Another story.");
const found = (run) => run.json.findings.map(({ code, severity, commit }) => [code, severity, commit]);

describe("check A..B", () => {
  test("names the commit that did it, and reports only the net change", ({ repo }) => {
    repo.commitEntry("INC-A");
    const topic = repo.unhooked.switch("-c", "topic");
    topic.commit("Before");
    const culprit = topic.commit("Edit", { [A]: reworded });
    topic.commit("After", { "a.txt": "a" });
    const run = repo.tryCli("check", "main..topic", "--format", "json");
    expect([run.status, run.json.ok, found(run)]).toEqual([1, false, [["entry-edited", "error", culprit]]]);

    repo.sh(run.json.findings[0].fix);
    expect(repo.tryCli("check", "main..topic")).toPass();
  });

  test("warns when only a merge or a squash would audit clean", ({ repo }) => {
    repo.switch("-c", "topic").commitEntry("INC-A");
    expect(repo.tryCli("check", "main..")).toPass();
    repo.commit("Edit the draft", { [A]: reworded });
    expect(repo.tryCli("check", "main..")).toExit(0, /warning entry-edited[\s\S]*fast-forward/);
  });

  test("judges a description as the landing message, and under squash as the only one", ({ repo, folder }) => {
    const described = (text) => {
      repo.at(folder).write({ "description.md": text });
      return repo.tryCli("check", "main..topic", "--message", `${folder}/description.md`);
    };
    repo.branchWithCommit("topic", { [A]: entryText("INC-A"), ...amendment() }, "Work\n\nLedger: INC-A\nRFC: 1");
    expect(described("Words.")).toFailWith("line-missing");
    expect(described("Ledger: none")).toPass("kernel-no-marker");
    repo.configure("merges: { style: squash }");
    expect(described("Ledger: none")).toFailWith("kernel-no-marker", "line-uncited-entry");
    expect(described("Words.\r\n\r\nLedger: INC-A\r\nRFC: 1\r\n")).toPass();
  });

  test("tells a wrong call from what can't be verified", ({ repo, folder }) => {
    expect(repo.tryCli("check", "main..nope")).toExit(2, 'Unknown revision "nope"');
    expect(repo.tryCli("check", "main")).toExit(2, "is not a range");
    expect(repo.tryCli("check", "main..main", "--message", "nope")).toExit(2, "message file");
    repo.branchWithCommit("topic");
    repo.unhooked.commit("Later");
    repo.git("clone", "-q", "--depth=1", "--no-single-branch", `file://${repo.dir}`, `${folder}/shallow`);
    for (const args of [["check", "main..origin/topic"], ["check", "HEAD~1..HEAD"], ["audit"]]) {
      expect(repo.at("../shallow").tryCli(...args)).toExit(3, "git fetch --unshallow");
    }
    repo.commitEntry("INC-A");
    const blob = repo.git("rev-parse", `HEAD:${A}`);
    repo.write({ [`.git/objects/${blob.slice(0, 2)}/${blob.slice(2)}`]: null });
    expect(repo.tryCli("check", "HEAD~1..HEAD")).toExit(3, `lacks the object ${blob}`);
  });
});

describe("audit", () => {
  test("sums up a clean history", ({ repo }) => {
    repo.branchWithCommit("one", { [A]: entryText("INC-A") });
    repo.branchWithCommit("two");
    repo.merge("one");
    repo.merge("two", "-m", "Merge\n\nLedger: none");
    expect(repo.cli("audit")).toBe(
      "Audited 6 commits of main.\nMerges:    2, of which 1 said none\nEntries:   1 pending\nFindings:  none",
    );
  });

  test("finds an edit hidden inside a merge, which only warns once it is undone", ({ repo }) => {
    repo.commitEntry("INC-A");
    repo.branchWithCommit("topic");
    repo.unhooked.merge("--no-commit", "topic");
    const evil = repo.unhooked.commit("Merge\n\nLedger: none", { [A]: reworded });
    const run = repo.tryCli("audit", "--format", "json");
    expect(found(run)).toEqual([["entry-edited", "error", evil]]);
    repo.sh(run.json.findings[0].fix);
    expect(repo.tryCli("audit")).toPass("entry-edited");
  });

  test("finds an entry that -s ours dropped, and what is wrong at the tip", ({ repo }) => {
    repo.branchWithCommit("topic", { [A]: entryText("INC-A") });
    repo.unhooked.merge("-s", "ours", "topic", "-m", "Merge\n\nLedger: none");
    const merge = repo.head;
    const broken = repo.unhooked.commit("Broken", {
      [entryPath("INC-B")]: "No front matter.",
      [entryPath("INC-C")]: entryText("INC-C"),
    });
    expect(found(repo.tryCli("audit", "--format", "json"))).toEqual([
      ["entry-removed", "error", merge],
      ["entry-invalid", "error", broken],
      ["index-stale", "error", undefined],
    ]);
  });

  test.runIf(THOROUGH)(
    "forgives a kernel edit that was restored, but not one that a later RFC merely followed",
    ({ repo, origin }) => {
      const rightful = repo.read(KERNEL);
      repo.unhooked.commit("Sneak", editInvariant("I7"));
      repo.unhooked.commit("Restore", { [KERNEL]: rightful });
      repo.unhooked.commit("Sneak again", editInvariant("I9"));
      repo.commit("Amend\n\nRFC: 1", amendment());
      const run = repo.tryCli("audit");
      expect([run.errors, run.warnings]).toEqual([
        ["kernel-no-marker", "kernel-version"],
        ["kernel-no-marker", "kernel-version"],
      ]);
      repo.unhooked.git("push", "-q");
      expect(origin.head).toBe(repo.head);
      repo.sh(run.fix);
      expect(repo.tryCli("audit")).toExit(0, "0 errors, 4 warnings");
    },
  );
});

describe("settle", () => {
  test.runIf(THOROUGH)("must cite what the merge landed, may cite a later lesson, and the newest wins", ({ repo }) => {
    repo.branchWithCommit("topic", { [A]: entryText("INC-A") });
    repo.unhooked.merge("topic");
    const merge = repo.head;
    expect(repo.tryCli("settle", merge, "none")).toExit(2, "lands INC-A");
    expect(repo.tryCli("settle", merge, "INC-NOPE")).toExit(2, "No committed entry");
    repo.unhooked.commit(`By hand\n\nLedger-For: ${merge.slice(0, 8)} none`);
    expect(repo.tryCli("audit")).toFailWith("line-uncited-entry");
    repo.commitEntry("INC-B");
    repo.cli("settle", merge, "inc-a", "INC-B");
    expect(repo.tryCli("audit")).toPass();
  });

  test.runIf(THOROUGH)(
    "waives only what has been pushed, and the waived text is then the rightful one",
    ({ repo, origin }) => {
      repo.commitEntry("INC-A");
      repo.git("push", "-q");
      const edit = repo.unhooked.commit("Edit", { [A]: reworded });
      const waive = (code = "entry-edited") => repo.tryCli("settle", edit, "--waive", code, "--why", "It was wrong");
      expect(waive()).toExit(2, "Undo the damage instead");
      repo.unhooked.git("push", "-q");
      expect(waive("entry-removed")).toExit(2, "it has entry-edited");
      expect(waive()).toPass();
      repo.git("push", "-q");
      expect(origin.tryCli("audit")).toExit(0, /warning entry-edited[\s\S]*It was wrong/);
      expect(repo.tryCommit("Back", { [A]: entryText("INC-A") })).toFailWith("entry-edited");
    },
  );

  test("no change can waive a finding of its own", ({ repo }) => {
    repo.commitEntry("INC-A");
    const edit = repo.unhooked.switch("-c", "topic").commit("Edit", { [A]: reworded });
    repo.unhooked.commit(`Waive\n\nLedger-Waive: ${edit} entry-edited Trust me`);
    expect(repo.tryCli("check", "main..topic")).toFailWith("entry-edited");
    repo.unhooked.switch("main").merge("topic", "-m", "Merge\n\nLedger: none");
    expect(repo.tryCli("audit")).toFailWith("entry-edited");
  });
});
