import { describe } from "vitest";
import { expect, firstUnlessInCi, IN_CI, THOROUGH, test } from "../../../support/fixtures.ts";
import { amendment, CONFIG, editInvariant, KERNEL } from "../../../support/repo.ts";

const MARKED = "Amend\n\nRFC: 0001";
const RFC = "rfcs/0001-change.md";
const acceptedRfc = { [RFC]: amendment()[RFC] };

test.runIf(IN_CI)("a kernel edit passes after the printed commands, and the RFC is then spent", ({ repo }) => {
  const refused = repo.tryCommit("Amend", editInvariant());
  expect(refused).toFailWith("kernel-no-marker", "kernel-version");
  const [start, finish] = refused.fixes;
  repo.sh(start);
  const unaccepted = repo.trySh(finish);
  expect(unaccepted).toFailWith("kernel-rfc-not-accepted");
  expect(repo.trySh(unaccepted.fix)).toExit(2, "is still the template");
  repo.write({ "rfcs/0001-change-i3.md": (text) => text.replace(/^Who has.*/m, "") });
  expect(repo.trySh(unaccepted.fix)).toExit(2, "is still the template");
  repo.write({ "rfcs/0001-change-i3.md": (text) => `${text}Squash merges need it.\n` }).sh(unaccepted.fix);
  repo.sh(finish);
  expect(repo.message()).toBe(MARKED);
  expect(repo.tryCli("rfc", "list", "--format", "json").json.rfcs).toMatchObject([
    { number: "0001", status: "accepted", changes: ["I3"] },
  ]);

  const again = { [KERNEL]: amendment({ major: 3 })[KERNEL] };
  expect(repo.tryCommit(MARKED, again)).toFailWith("kernel-rfc-spent");
});

test("with an RFC at hand, the fix adds its marker", ({ repo }) => {
  const refused = repo.tryCommit("Amend", amendment());
  expect(refused).toFailWith("kernel-no-marker");
  expect(repo.tryCli("check")).toPass("kernel-no-marker");
  repo.sh(refused.fix);
  expect(repo.message()).toBe(MARKED);
});

test("an RFC that the target has as implemented is spent, and so a deleted kernel needs another", ({ repo }) => {
  const all = Array.from({ length: 11 }, (_, at) => `I${at + 1}`).join(" ");
  repo.unhooked.commit("Old RFC", { [RFC]: `- Status: implemented\n\n${all}\n` });
  expect(repo.tryCommit(MARKED, { [KERNEL]: null })).toFailWith("kernel-rfc-spent");
});

test("a marker on a commit that only adds the RFC does not spend it, and several RFCs pool their scope", ({ repo }) => {
  repo.commit(MARKED, { ...acceptedRfc, "rfcs/0002-more.md": "# More\n\n- **Status:** Accepted\n\nI4.\n" });
  repo.write({ [KERNEL]: amendment()[KERNEL] }).write(editInvariant("I4"));
  expect(repo.tryCommit("Amend\n\nRFC: RFC-0001, 2")).toPass();
});

describe("an unmarked edit gets one verdict", () => {
  const arrivals = {
    "by a clean merge": (repo) => repo.merge("topic", "-m", "Merge\n\nLedger: none"),
    "by an octopus": (repo) => {
      repo.branchWithCommit("other");
      return repo.merge("topic", "other", "-m", "Merge\n\nLedger: none");
    },
    "by a conflicted merge": (repo) => {
      repo.unhooked.commit("Ours", { "a.txt": "ours" });
      repo.merge("topic");
      return repo.tryCommit("Merge\n\nLedger: none", { "a.txt": "both" });
    },
  };
  for (const [way, arrive] of firstUnlessInCi(1, Object.entries(arrivals))) {
    test(way, ({ repo }) => {
      const culprit = repo.branchWithCommit("topic", { ...amendment(), "a.txt": "theirs" });
      const refused = arrive(repo);
      expect(refused).toFailWith("kernel-no-marker");
      expect(refused.output).toContain(`in ${culprit.slice(0, 10)}`);
      repo.sh(refused.fix);
      expect(repo.message()).toMatch(/^RFC: 0001$/m);
    });
  }
});

test.runIf(IN_CI)(
  "main's landed change comes into a topic unasked, unless the resolution edits the kernel again",
  ({ repo }) => {
    repo.branchWithCommit("topic");
    repo.commit(MARKED, amendment());
    expect(repo.switch("topic").tryCommit("Behind")).toPass();
    repo.merge("--no-commit", "main");
    expect(repo.stage(editInvariant("I7")).tryGit("commit", "--no-edit")).toFailWith(
      "kernel-no-marker",
      "kernel-version",
    );
    repo.git("checkout", "main", "--", KERNEL);
    expect(repo.tryGit("commit", "--no-edit")).toPass();
  },
);

test.runIf(IN_CI)("of two branches that take the kernel to 2, the second is refused", ({ repo }) => {
  repo.branchWithCommit("one", amendment(), MARKED);
  repo.branchWithCommit("two", amendment({ invariant: "I9", rfc: "0002" }), "Amend\n\nRFC: 2");
  expect(repo.merge("one", "-m", "Merge\n\nLedger: none")).toPass();
  const refused = repo.merge("two", "-m", "Merge\n\nLedger: none");
  expect(refused).toFailWith("kernel-version");
  repo.sh(refused.fix);
  expect(repo.git("show", `HEAD:${KERNEL}`)).toContain("version: 3.0.0");
});

test.runIf(IN_CI)("a hotfix may be cherry-picked to a second protected branch", ({ repo }) => {
  repo.configure("branches: [main, 'release/*']");
  repo.branchWithCommit("release/1");
  const hotfix = repo.commit(MARKED, amendment());
  repo.switch("release/1").git("cherry-pick", "-n", hotfix);
  expect(repo.tryGit("commit", "-C", hotfix)).toPass();
});

test.runIf(IN_CI)("a squash carries the markers of its commits", ({ repo }) => {
  repo.branchWithCommit("topic", amendment(), MARKED);
  repo.git("merge", "--squash", "topic");
  expect(repo.tryGit("commit", "-m", "Squashed\n\nLedger: none")).toPass();
  expect(repo.message()).toBe("Squashed\n\nLedger: none\nRFC: 0001");
});

test("re-wrapping is no change, and going back to the rightful text is always allowed", ({ repo }) => {
  expect(
    repo.tryCommit("Wrap", {
      [KERNEL]: (text) => text.replace("new entry that", "new\nentry  that").replaceAll("\n", "\r\n"),
    }),
  ).toPass();
  const rightful = repo.read(KERNEL);
  repo.unhooked.commit("Sneak", { [KERNEL]: (text) => text.replace("Later", "Earlier") });
  expect(repo.tryCommit("Restore", { [KERNEL]: rightful })).toPass();
});

test.runIf(IN_CI)("a moved kernel is compared with its new path", ({ repo }) => {
  repo.git("mv", KERNEL, "LAW.md");
  const moved = {
    [CONFIG]: "kernel: { files: [LAW.md] }",
    [RFC]: "- Status: accepted\n",
    "LAW.md": (text) => text.replace("1.0.0", "2.0.0"),
  };
  expect(repo.tryCommit(MARKED, { ...moved })).toPass();
  expect(repo.tryCommit("Edit", { "LAW.md": editInvariant()[KERNEL] })).toFailWith(
    "kernel-no-marker",
    "kernel-version",
  );
});

test.runIf(IN_CI)("the version may live in a file of its own", ({ repo }) => {
  repo.unhooked.commit("Configure", { [CONFIG]: "kernel: { version: VERSION }", VERSION: "4.2.0\n" });
  const refused = repo.tryCommit(MARKED, { ...editInvariant(), ...acceptedRfc });
  expect(refused).toFailWith("kernel-version");
  repo.sh(refused.fix);
  expect(repo.read("VERSION")).toBe("5.0.0\n");
  expect(repo.tryCommit(MARKED)).toPass();
});

describe("the guard", () => {
  test("is not deleted without an RFC", ({ repo }) => {
    expect(repo.tryCommit("Loosen", { [CONFIG]: null })).toFailWith("kernel-no-marker");
  });

  test.runIf(IN_CI)("comes from the target, so a topic can't switch it off", ({ repo }) => {
    repo.switch("-c", "topic").configure("mode: warn\nbranches: [topic]");
    expect(repo.tryCommit("Edit", editInvariant())).toFailWith("kernel-no-marker", "kernel-version");
  });

  test.runIf(IN_CI)("a typo is named, and one that has landed can be repaired", ({ repo }) => {
    repo.stage({ [CONFIG]: "mode: enforce\nbrnches: [main]\n" });
    expect(repo.tryCli("check")).toExit(2, /config-invalid \S+config.yml:2\n.*Did you mean "branches"/);
    repo.unhooked.commit("Typo");
    expect(repo.tryCommit("Still guarded", editInvariant())).toFailWith("kernel-no-marker", "kernel-version");
    repo.git("reset", "-q", "--hard");
    expect(repo.tryCommit("Repair", { [CONFIG]: "" })).toPass();
  });

  test("a newer format can't be verified", ({ repo }) => {
    repo.configure("format: 2\n");
    expect(repo.tryCli("check")).toExit(3, "Upgrade Ledgerline");
  });
});

test.runIf(THOROUGH)("in a shallow clone, only what needs history can't be verified", ({ repo, folder }) => {
  repo.git("clone", "-q", "--depth=1", `file://${repo.dir}`, `${folder}/shallow`);
  const shallow = repo.at("../shallow");
  shallow.install();
  shallow.cli("add", "--title", "It broke");
  expect(shallow.tryCommit("Record")).toPass();
  const refused = shallow.tryCommit(MARKED, amendment());
  expect(refused).toExit(1, "Can't verify");
  shallow.sh(refused.fix);
  expect(shallow.tryCommit(MARKED)).toPass();
});

test("an unpushed amendment can be redone, and rfc bump touches only the version's file", ({ repo }) => {
  repo.commit(MARKED, amendment());
  repo.sh(/^ {2}(git reset .*)/m.exec(repo.tryCommit(MARKED, editInvariant()).output)[1]);
  expect(repo.tryCli("rfc", "bump", "3", "kernel/invariant.md")).toExit(2, "is in kernel/invariants.md");
  expect(repo.status).toBe("");
});

test("swapping two invariants is a change, and the refusal says how to undo it", ({ repo }) => {
  const swapped = (text) => text.replace(/(## I2\.[\s\S]*?)(## I3\.[\s\S]*?)(?=## I4\.)/, "$2$1");
  const refused = repo.tryCommit("Reorder", { [KERNEL]: swapped });
  expect(refused).toFailWith("kernel-no-marker", "kernel-version");
  repo.sh(/git checkout \w+ -- \S+\w/.exec(refused.output)[0]);
  expect(repo.status).toBe("");
});
