import { expect, test } from "../../../support/fixtures.ts";
import { CONFIG, editInvariant, entryPath, entryText, INDEX, KERNEL } from "../../../support/repo.ts";

test("a row that was stale before the change blocks nobody", ({ repo }) => {
  repo.unhooked.commit("No index", { [entryPath("INC-A")]: entryText("INC-A") });
  repo.stage({ "ledger/notes.txt": "Not an entry." });
  expect(repo.tryCli("check")).toPass();
  repo.stage({ [entryPath("INC-B")]: entryText("INC-B") });
  expect(repo.tryCli("check")).toExit(1, "(INC-B)");
});

test("an entry that a merge drops from its own first parent is named once", ({ repo }) => {
  repo.branchWithCommit("topic");
  repo.commitEntry("INC-A");
  repo.sh(`git merge -q --no-ff --no-commit topic; git rm -q ${entryPath("INC-A")}`);
  expect(repo.tryGit("commit", "-m", "Merge\n\nLedger: none")).toFailWith("entry-removed");
});

test("an audit names what was already wrong at the adoption, and what no step alone did", ({ fresh }) => {
  const twins = { [entryPath("INC-A")]: entryText("INC-A"), "ledger/2026-11/INC-A.md": entryText("INC-A") };
  const faults = {
    "ledger/2026-11/INC-B.md": "No front matter.",
    [entryPath("INC-C")]: entryText("INC-C", { recurs: "[INC-A, INC-GONE]" }),
  };
  fresh.commit("Before", { ...twins, ...faults });
  fresh.commit("Adopt", { [CONFIG]: "" });
  expect(fresh.has(INDEX)).toBe(false);
  expect(fresh.tryCli("audit")).toFailWith("entry-duplicate-id", "entry-invalid", "entry-invalid", "index-stale");
});

test("a landed entry that can't be read may still move, and a broken rule blocks no other", ({ repo }) => {
  repo.unhooked.commit("Break", {
    [entryPath("INC-A")]: "No front matter.\n",
    ".agents/rules/broken.md": "---\npaths: [\n---\n",
  });
  const proposal = "---\nfrom: [INC-LATER]\n---\nWait.\n";
  const moved = { [entryPath("INC-A")]: null, "ledger/old/INC-A.md": "No front matter.\r\n" };
  expect(
    repo.tryCommit("Go on", { ...moved, ".agents/rules/new.md": "Be brief.\n", ".agents/proposals/wait.md": proposal }),
  ).toPass();
});

test("a branch that is behind a new invariant and a tighter guard has undone neither", ({ repo }) => {
  const tidied = {
    [KERNEL]: (text) => text.replaceAll("\n", "\r\n"),
    [CONFIG]: (text) => text.replace("prefix: INC", "prefix: OPS"),
  };
  repo.branchWithCommit("topic", tidied);
  repo.unhooked.commit("Tighten", {
    [KERNEL]: (text) => `${text}\n## I12. New\n\nMore.\n`,
    [CONFIG]: "branches: [main, stable]\n",
  });
  expect(repo.tryCli("check", "main..topic").errors).toEqual([]);
});

test("under index: protected, a topic's new rule leaves the trigger index alone, unremarked", ({ repo }) => {
  repo.configure("ledger: { index: protected }\n");
  expect(repo.switch("-c", "topic").tryCommit("Add", { ".agents/rules/new.md": "Be brief.\n" })).toPass();
});

test("an RFC for another invariant is not offered, and each file is undone from its own commit", ({ repo }) => {
  const [kernelCommit, configCommit] = [repo.head, repo.configure("ledger: { prefix: OPS }\n")];
  const run = repo
    .stage({ ...editInvariant("I3"), "rfcs/0001-other.md": "- Status: accepted\n\nI4\n" })
    .tryCli("check");
  expect(run).toFailWith("kernel-no-marker", "kernel-version");
  const { output } = repo.stage({ [CONFIG]: "mode: warn\n" }).tryCli("check");
  const undone = [...output.matchAll(/git checkout (\w{7})\w* -- ([\w./ ]*\w)/g)].map(
    ([, commit, paths]) => `${commit} ${paths.trim()}`,
  );
  expect(new Set(undone)).toEqual(
    new Set([`${kernelCommit.slice(0, 7)} ${KERNEL}`, `${configCommit.slice(0, 7)} ${CONFIG}`]),
  );
});
