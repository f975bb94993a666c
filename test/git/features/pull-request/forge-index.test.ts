import { expect, THOROUGH, test } from "../../../support/fixtures.ts";
import { pullRequest, pushed } from "../../../support/forge-events.ts";
import { CONFIG, entryPath, entryText } from "../../../support/repo.ts";

const ON_GITHUB = { ".github/workflows/test.yml": "on: push\n" };
const INDEX_JOB = ".github/workflows/ledgerline-index.yml";
const COMMENT_JOB = ".github/workflows/ledgerline-comment.yml";

test("on a forge, two pull requests merge with no driver, and a third refreshes what is derived", ({ fresh: repo }) => {
  repo.write(ON_GITHUB).install();
  const adopted = repo.commit("Adopt");
  for (const id of ["INC-A", "INC-B"]) {
    repo.switch("-c", id, "main").cli("rule", "add", id.toLowerCase(), "--path", "README.md", "--body", "Be brief.");
    repo.commit("Record", { [entryPath(id)]: entryText(id) });
  }
  expect(pullRequest(repo, "Ledger: INC-A", { branch: "INC-A" })).toPass();
  const button = (branch, line) =>
    repo.unhooked.git("-c", "merge.ledgerline.driver=false", "merge", "--no-ff", "-m", `Merge\n\n${line}`, branch);
  repo.switch("main");
  for (const id of ["INC-A", "INC-B"]) button(id, `Ledger: ${id}`);
  expect(pushed(repo, adopted)).toPass();
  expect(repo.tryCli("doctor")).toExit(0);
  const audit = repo.tryCli("audit");
  expect(audit).toExit(0, "make that commit on a new branch");

  repo.switch("-c", "topic").sh(audit.fix);
  expect(pullRequest(repo, "Ledger: none")).toPass();
  repo.switch("main");
  button("topic", "Ledger: none");
  expect(repo.tryCli("index", "--check")).toPass();
  expect(repo.status).toBe("");
});

test.runIf(THOROUGH)("the jobs that write come with a word, and --without is remembered", ({ repo }) => {
  expect(repo.tryCli("init", "--with", "index-job")).toExit(2, "adds a job for a forge");
  expect(repo.write(ON_GITHUB).install()).toMatch(/ledgerline-index.yml is a new job that writes.*--without index-job/);
  expect([repo.has(INDEX_JOB), repo.read(CONFIG).includes("index: always")]).toEqual([true, true]);
  expect(repo.tryCli("init", "--with", "index-job", "--without", "ci")).toExit(2, "--without none");
  for (const name of ["index-job", "comment"]) repo.install("--without", name);
  expect(repo.install()).not.toContain("job that writes");
  expect([repo.has(INDEX_JOB), repo.has(COMMENT_JOB)]).toEqual([false, false]);
  repo.install("--with", "index-job");
  expect([repo.has(INDEX_JOB), repo.has(COMMENT_JOB)]).toEqual([true, false]);
  repo.cli("uninstall");
  expect(repo.has(INDEX_JOB)).toBe(false);
});

test.runIf(THOROUGH)(
  "the commit after a second apply takes the whole adoption, and none of the user's files",
  ({ fresh: repo }) => {
    const unit = "unit:\n  script: [make]\n";
    repo.commit("Add the pipeline", {
      ".gitlab-ci.yml": unit,
      "AGENTS.md": "Be kind.\n",
      ".gitattributes": "*.png binary\n",
    });
    const [rule] = /^ +- if: .*/m.exec(repo.install());
    repo.write({ ".gitlab-ci.yml": `${unit}  rules:\n${rule}\n`, "notes.txt": "Mine.\n" });
    repo.sh(/git add .*/.exec(repo.cli("adapt", "--apply"))[0]);
    expect(repo.read(".gitlab-ci.yml")).toContain("ledgerline-index");
    expect(repo.status.trim()).toBe("?? notes.txt");
    repo.write({ "AGENTS.md": (text) => `Be brief.\n${text}` });
    expect(/git add .*/.exec(repo.cli("adapt", "--apply", "--without", "index-job"))[0]).not.toContain("AGENTS.md");
    expect(repo.read(".gitlab-ci.yml")).not.toContain("ledgerline-index");
  },
);
