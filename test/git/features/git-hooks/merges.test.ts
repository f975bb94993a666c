import { describe } from "vitest";
import { expect, IN_CI, test } from "../../../support/fixtures.ts";
import { entryPath, entryText, INDEX } from "../../../support/repo.ts";

const withEntry = (id, fields) => ({ [entryPath(id)]: entryText(id, fields) });

function conflicting(repo, more = {}) {
  repo.branchWithCommit("topic", { "a.txt": "theirs", ...more });
  repo.unhooked.commit("Ours", { "a.txt": "ours" });
}

describe("every way of merging asks for the line, and the printed fix finishes it", () => {
  const ways = {
    automatic: (repo) => {
      repo.branchWithCommit("topic");
      return repo.merge("topic", "-m", "A custom subject");
    },
    conflicted: (repo) => {
      conflicting(repo);
      repo.merge("topic");
      return repo.stage({ "a.txt": "both" }).tryGit("commit", "--no-edit");
    },
    "conflicted, with commit -a": (repo) => {
      conflicting(repo);
      repo.merge("topic");
      return repo.write({ "a.txt": "both" }).tryGit("commit", "-a", "--no-edit");
    },
    "--no-commit": (repo) => {
      repo.branchWithCommit("topic");
      repo.merge("--no-commit", "topic");
      return repo.tryGit("commit", "-m", "Bring it in");
    },
    octopus: (repo) => {
      repo.branchWithCommit("one");
      repo.branchWithCommit("two");
      return repo.merge("one", "two");
    },
    squash: (repo) => {
      repo.branchWithCommit("topic", { "a.txt": "a" }, "Work\n\nLedger: none");
      repo.git("merge", "--squash", "topic");
      return repo.tryGit("commit", "-m", "A fresh message");
    },
  };
  for (const [way, merge] of Object.entries(ways)) {
    test(way, ({ repo }) => {
      const refused = merge(repo);
      expect(refused).toFailWith("line-missing");
      const before = repo.head;

      repo.sh(refused.fix);
      expect(repo.parentsOf("HEAD")[0]).toBe(before);
      expect(repo.message()).toMatch(/^Ledger: none$/m);
      expect(repo.status).toBe("");
    });
  }
});

test("parents decide, not wording, and a pass prints nothing", ({ repo }) => {
  const plain = repo.tryCommit("Merge branch 'topic'", { "a.txt": "a" });
  expect([plain.status, plain.output]).toEqual([0, ""]);
});

test("what was typed in the editor outlives a refusal", ({ repo }) => {
  repo.branchWithCommit("topic");
  const editor = repo.with({ GIT_EDITOR: "printf 'My subject\\n\\nMy reasons.\\n# a comment\\n' >" });
  const refused = editor.tryGit("merge", "--no-ff", "--edit", "topic");
  expect(refused).toFailWith("line-missing");

  repo.sh(refused.fix);
  expect(repo.message()).toBe("My subject\n\nMy reasons.\n\nLedger: none");
});

test("a message kept from an aborted merge does not come back", ({ repo }) => {
  repo.branchWithCommit("topic");
  repo.with({ GIT_EDITOR: "echo Abandoned >" }).tryGit("merge", "--no-ff", "--edit", "topic");
  repo.git("merge", "--abort");
  repo.merge("--no-commit", "topic", "-m", "Second try");
  repo.git("commit", "--no-edit", "--trailer", "Ledger: none");
  expect(repo.message()).toBe("Second try\n\nLedger: none");
});

test.for([
  ["Ledger: TODO", "line-malformed"],
  ["Ledger: INC-NOSUCH", "line-unknown-id"],
])("the fix for %s replaces the line", ([line, code], { repo }) => {
  repo.branchWithCommit("topic");
  const refused = repo.merge("topic", "-m", `Subject\n\n${line}\n\nMore words.`);
  expect(refused).toFailWith(code);
  repo.sh(refused.fix);
  expect(repo.message()).toBe("Subject\n\nMore words.\n\nLedger: none");
});

test("a plain commit's line is checked, and its fix keeps the message and the paths", ({ repo }) => {
  repo.unhooked.commit("Add", { "sub/a.txt": "a", "b.txt": "b" });
  repo.write({ "sub/a.txt": "changed", "b.txt": "not this one" });
  const refused = repo.at("sub").tryGit("commit", "-m", "Sübject\n\nLedger: new Something", "a.txt");
  expect(refused).toFailWith("line-unrecorded");
  repo.at("sub").sh(refused.fix);
  expect(repo.message()).toBe("Sübject\n\nLedger: none");
  expect(repo.status).toBe("M b.txt");
});

test("a line in the diff below the scissors is no line", ({ repo }) => {
  repo.branchWithCommit("topic");
  repo.merge("--no-commit", "topic");
  expect(repo.with({ GIT_EDITOR: "echo 'Ledger: none' >>" }).tryGit("commit", "-v")).toFailWith("line-missing");
});

test("under another comment character, a line that would become the subject is no line", ({ repo }) => {
  repo.git("config", "core.commentChar", ";");
  repo.branchWithCommit("topic");
  const editing = (text) => repo.with({ GIT_EDITOR: `printf '${text}' >` });
  expect(editing("; comment\\nLedger: none\\n").tryGit("merge", "--no-ff", "--edit", "topic")).toFailWith(
    "line-missing",
  );
  expect(editing("#12 subject\\nLedger: none\\n").tryGit("commit")).toPass();
});

describe("entries that a merge lands", () => {
  test("are filled in where there is no line", ({ repo }) => {
    repo.branchWithCommit("topic", { ...withEntry("INC-B"), ...withEntry("INC-A") });
    expect(repo.merge("topic")).toPass();
    expect(repo.message()).toBe("Merge branch 'topic'\n\nLedger: INC-A, INC-B");
  });

  test("are filled in for a squash", ({ repo }) => {
    repo.branchWithCommit("topic", withEntry("INC-A"));
    repo.git("merge", "--squash", "topic");
    expect(repo.tryGit("commit", "-m", "Squashed")).toPass();
    expect(repo.message()).toBe("Squashed\n\nLedger: INC-A");
  });

  test.runIf(IN_CI)("must be cited", ({ repo }) => {
    repo.branchWithCommit("topic", withEntry("INC-A"));
    const refused = repo.merge("topic", "-m", "Merge\n\nLedger: none");
    expect(refused).toFailWith("line-uncited-entry");
    repo.sh(refused.fix);
    expect(repo.message()).toBe("Merge\n\nLedger: INC-A");
  });

  test("may be cited by a commit that the merge brings in", ({ repo }) => {
    repo.branchWithCommit("topic", withEntry("INC-A"), "Record it\n\nLedger: inc-a");
    expect(repo.merge("topic", "-m", "Merge\n\nLedger: none")).toPass();
  });

  test.runIf(IN_CI)("are kept, even by -s ours", ({ repo }) => {
    repo.branchWithCommit("topic", withEntry("INC-A"));
    const refused = repo.merge("-s", "ours", "topic", "-m", "Merge\n\nLedger: none");
    expect(refused).toFailWith("entry-removed");
    repo.sh(refused.fix);
    expect(repo.git("show", `HEAD:${INDEX}`)).toContain("INC-A");
    expect(repo.message()).toContain("Ledger: INC-A");
  });

  test("do not include a shared draft that one side dropped", ({ repo }) => {
    repo.switch("-c", "one").commitEntry("INC-A");
    repo.branchWithCommit("two");
    repo.commit("Drop the draft", { [entryPath("INC-A")]: null });
    expect(repo.merge("two", "-m", "Merge\n\nLedger: none")).toPass();
  });
});

describe("sync merges", () => {
  test.runIf(IN_CI)("git pull with no terminal asks nothing", ({ repo, colleague }) => {
    colleague.commit("Theirs", withEntry("INC-A"));
    colleague.git("push", "-q");
    repo.commit("Ours", { "a.txt": "a" });
    colleague.cli("index");
    colleague.commit("Index");
    colleague.git("push", "-q");
    expect(repo.tryGit("pull", "--no-rebase", "--no-edit")).toPass();
    expect(repo.message()).toMatch(/^Ledger: none - sync$/m);
  });

  test("main into a topic is one, and a topic into a topic is not", ({ repo }) => {
    repo.branchWithCommit("topic");
    repo.branchWithCommit("other");
    repo.commitEntry("INC-A");
    expect(repo.switch("topic").merge("main")).toPass();
    expect(repo.message()).toMatch(/^Ledger: none - sync$/m);
    expect(repo.merge("other")).toFailWith("line-missing");
  });

  test("are asked under sync: required", ({ repo }) => {
    repo.branchWithCommit("topic");
    repo.configure("merges: { sync: required }");
    expect(repo.switch("topic").merge("main")).toFailWith("line-missing");
  });
});

describe("Ledger: new", () => {
  test.runIf(IN_CI)("records the entry, stops, and is finished by git commit", ({ repo }) => {
    repo.branchWithCommit("topic", withEntry("INC-A"));
    const stopped = repo.merge("topic", "-m", "Merge\n\nLedger: new The cache: it #1 broke");
    expect(stopped).toExit(1, "Recorded INC-");
    repo.sh(stopped.fix);

    const recorded = repo.tryCli("list", "--format", "json").json.entries.find(({ id }) => id !== "INC-A");
    expect(recorded).toMatchObject({ title: "The cache: it #1 broke", status: "pending" });
    expect(repo.message()).toBe(`Merge\n\nLedger: INC-A, ${recorded.id}`);
    expect(repo.git("show", `HEAD:${INDEX}`)).toContain(recorded.id);
    expect(repo.status).toBe("");
  });

  test.runIf(IN_CI)("works under commit -a, whose index git throws away", ({ repo }) => {
    conflicting(repo);
    repo.merge("topic");
    repo.sh(repo.write({ "a.txt": "both" }).tryGit("commit", "-am", "Merge\n\nLedger: new It broke").fix);
    expect(repo.git("show", `HEAD:${INDEX}`)).toContain("It broke");
    expect(repo.status).toBe("");
  });
});

describe("ledgerline merge", () => {
  test("records and merges in one go, and never fast-forwards", ({ repo }) => {
    repo.branchWithCommit("topic", withEntry("INC-A"));
    repo.cli("merge", "topic", "--title", "It broke", "--rule", "Don't break it.");
    expect(repo.parentsOf("HEAD")).toHaveLength(2);
    expect(repo.message().match(/INC-\w+/g)).toHaveLength(2);
    expect(repo.read(INDEX)).toContain("| active | Don't break it. |");
    expect(repo.status).toBe("");
  });

  test("starts nothing when it is given no answer and can't ask", ({ repo }) => {
    repo.branchWithCommit("topic");
    expect(repo.tryCli("merge", "topic")).toExit(2, "--none");
    expect(repo.tryCli("merge", "nope", "--none")).toExit(2, "Unknown revision");
    expect(repo.has(".git/MERGE_HEAD")).toBe(false);
    repo.cli("merge", "topic", "--none");
    expect(repo.message()).toBe("Merge branch 'topic'\n\nLedger: none");
  });

  test("keeps the lesson through a conflict", ({ repo }) => {
    conflicting(repo);
    const stopped = repo.tryCli("merge", "topic", "--title", "It broke");
    expect(stopped).toExit(1, "Resolve the conflicts");
    repo.stage({ "a.txt": "both" }).sh(stopped.fix);
    expect(repo.message()).toMatch(/^Ledger: INC-\w{6}$/m);
  });
});

test("a fast-forward that lands work says that nothing was asked, and a pull of landed work does not", ({
  repo,
  colleague,
}) => {
  colleague.commit("Theirs");
  colleague.git("push", "-q");
  expect(repo.tryGit("pull", "--ff-only").output).not.toContain("ledgerline:");
  repo.branchWithCommit("topic");
  expect(repo.tryGit("merge", "topic")).toExit(0, "nothing was asked");
});

test("an earlier merge's line only warns, until a commit lands it", ({ repo }) => {
  repo.branchWithCommit("inner");
  repo.switch("-c", "topic").unhooked.merge("inner");
  expect(repo.tryCommit("More", { "rfcs/watched.txt": "a" })).toPass("line-missing");
  const refused = repo.switch("main").merge("topic", "-m", "Merge\n\nLedger: none");
  expect(refused).toFailWith("line-missing");
  repo.sh(refused.fix);
  expect(repo.message()).toMatch(/^Ledger-For: \w+ none$/m);
});

test.runIf(IN_CI)("under style: squash, a plain commit needs the line on a protected branch only", ({ repo }) => {
  repo.configure("merges: { style: squash, exemptAuthors: ['dependabot[bot]'] }");
  expect(repo.tryCommit("Direct")).toFailWith("line-missing");
  expect(repo.with({ GIT_AUTHOR_NAME: "dependabot[bot]" }).tryCommit("Bump")).toPass();
  expect(repo.switch("-c", "topic").tryCommit("Draft")).toPass();
});

test("Node starts once for a merge that has its line", ({ repo, folder }) => {
  repo
    .at(folder)
    .write({ "bin/node": `#!/bin/sh\necho >>'${folder}/starts'\nexec '${process.execPath}' "$@"\n` }, 0o755);
  const counting = repo.with({ PATH: `${folder}/bin:${repo.env.PATH}` });
  repo.branchWithCommit("topic");
  expect(counting.merge("topic", "-m", "Merge\n\nLedger: none")).toPass();
  expect(repo.at(folder).read("starts")).toHaveLength(1);
});

test.runIf(IN_CI)("the same new line, given twice in one merge, records one entry", ({ repo }) => {
  repo.branchWithCommit("topic");
  expect(repo.merge("topic", "-m", "Merge\n\nLedger: new It broke")).toExit(1, "Recorded");
  expect(repo.tryGit("commit", "-m", "Merge\n\nLedger: new It broke")).toPass();
  expect(repo.cli("list").split("\n")).toHaveLength(1);
  expect(repo.tryCli("audit")).toPass();
});

test("a line typed as the subject is explained, and the fix works", ({ repo }) => {
  repo.branchWithCommit("topic");
  const refused = repo.merge("topic", "-m", "Ledger: none");
  expect(refused).toExit(1, "below its subject");
  repo.sh(refused.fix);
  expect(repo.parentsOf("HEAD")).toHaveLength(2);
});

test("the editor shows how to write the line, and the hint is not committed", ({ repo }) => {
  repo.branchWithCommit("topic");
  const editor = repo.with({ GIT_EDITOR: "sed -i 's/^# Say what was learned.*/Ledger: none\\n&/'" });
  expect(editor.tryGit("merge", "--no-ff", "--edit", "topic")).toPass();
  expect(repo.message()).toBe("Merge branch 'topic'\n\nLedger: none");
});

test.runIf(IN_CI)("the fix for an unknown ID keeps the IDs that are right", ({ repo }) => {
  repo.commitEntry("INC-A");
  repo.branchWithCommit("topic");
  repo.sh(repo.merge("topic", "-m", "Merge\n\nLedger: INC-A, INC-NOSUCH").fix);
  expect(repo.message()).toBe("Merge\n\nLedger: INC-A");
});
