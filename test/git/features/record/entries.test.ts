import { spawn } from "node:child_process";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { expect, firstUnlessInCi, IN_CI, THOROUGH, test } from "../../../support/fixtures.ts";
import {
  amendment,
  CHECKOUT,
  CLI,
  CONFIG,
  editInvariant,
  entryPath,
  entryText,
  INDEX,
  KERNEL,
} from "../../../support/repo.ts";

const A = entryPath("INC-A");
const reworded = (text) => text.replace("The story.", "Another story.");

describe("a landed entry", () => {
  test("never changes: the refusal shows the diff, and its fix works from a subfolder", ({ repo }) => {
    repo.commitEntry("INC-A");
    const refused = repo
      .stage({ [A]: reworded, "sub/a.txt": "a" })
      .at("sub")
      .tryGit("commit", "-m", "Edit");
    expect(refused).toFailWith("entry-edited");
    expect(refused.output).toMatch(/-The story\.\n.*\+Another story\./);
    repo.at("sub").sh(refused.fix);
    expect(repo.status).toBe("A  sub/a.txt");
  });

  test("never goes, and one printed command undoes the revert of its merge", ({ repo }) => {
    repo.branchWithCommit("topic", { [A]: entryText("INC-A"), "a.txt": "a" });
    repo.merge("topic");
    repo.git("revert", "-n", "-m1", "HEAD");
    const [finding] = repo.tryCli("check", "--format", "json").json.findings;
    expect(finding).toMatchObject({ code: "entry-removed", severity: "error", id: "INC-A", path: A });
    repo.sh(finding.fix);
    expect(repo.status).toBe("D  a.txt");
  });

  test("may move, and may be saved with other line ends, quotes and wrapping", ({ repo }) => {
    repo.commitEntry("INC-A");
    const resaved = `\uFEFF${entryText("INC-A", { title: '"Incident INC-A"' }, "The\nstory.")}`.replaceAll(
      "\n",
      "\r\n",
    );
    expect(repo.tryCommit("Move", { [A]: null, "ledger/old/INC-A-moved.md": resaved })).toPass();
    expect(repo.read(INDEX)).toContain("(old/INC-A-moved.md)");
  });

  test.runIf(IN_CI)("is rewritten only by the change that redacts it", ({ repo }) => {
    repo.commitEntry("INC-A");
    repo.write({ [A]: reworded }).cli("add", "--title", "A secret leaked", "--redacts", "inc-a");
    expect(repo.tryGit("commit", "-m", "Redact")).toPass();
    expect(repo.status).toBe("");
  });

  test.runIf(IN_CI)("may always go back to its last rightly landed text, and old damage blocks nobody", ({ repo }) => {
    repo.commitEntry("INC-A");
    repo.unhooked.commit("Sneak", { [A]: reworded });
    expect(repo.tryCommit("Unrelated", { [entryPath("INC-B")]: entryText("INC-B") })).toPass();
    const refused = repo.tryCommit("Edit", { [A]: entryText("INC-A", {}, "A third story.") });
    repo.sh(refused.fix);
    expect(repo.read(A)).toBe(entryText("INC-A"));
    expect(repo.tryCommit("Restore")).toPass();
  });

  test.runIf(IN_CI)("is not made right by a reformatting that follows its damage", ({ repo }) => {
    repo.commitEntry("INC-A");
    const kernel = repo.read(KERNEL);
    repo.unhooked.commit("Sneak", { [A]: reworded, ...editInvariant() });
    const withCrlf = (text) => text.replaceAll("\n", "\r\n");
    repo.commit("Reformat", { [A]: withCrlf, [KERNEL]: withCrlf });
    expect(repo.tryCli("audit").errors).toContain("entry-edited");
    expect(repo.tryCommit("Restore", { [A]: entryText("INC-A"), [KERNEL]: kernel })).toPass();
    expect(repo.tryCli("audit").errors).toEqual([]);
  });

  test.runIf(IN_CI)("comes back only with its own text", ({ repo }) => {
    repo.commitEntry("INC-A");
    repo.unhooked.commit("Sneak", { [A]: null });
    expect(repo.tryCommit("Reuse", { [A]: entryText("INC-A", {}, "Unrelated.") })).toFailWith("entry-edited");
    expect(repo.tryCommit("Restore", { [A]: entryText("INC-A") })).toPass();
  });

  test.runIf(IN_CI)("in the last commit, not pushed: the refusal says how to redo that commit", ({ repo }) => {
    const before = repo.head;
    repo.commitEntry("INC-A");
    repo.sh(/^ {2}(git reset .*)/m.exec(repo.tryCommit("Typo", { [A]: reworded }).output)[1]);
    expect([repo.parentsOf("HEAD"), repo.message()]).toEqual([[before], "Record INC-A"]);
    expect(repo.git("show", `HEAD:${A}`)).toContain("Another story.");
  });

  test.runIf(IN_CI)("is not excused from going by a protected branch that merely lags", ({ repo }) => {
    repo.configure("branches: [main, stable]");
    repo.branchWithCommit("stable");
    repo.commitEntry("INC-A");
    repo.switch("-c", "topic").merge("stable");
    expect(repo.tryCommit("Drop", { [A]: null })).toFailWith("entry-removed");
  });
});

test.runIf(IN_CI)("the index is judged, and unstaged work is untouched", ({ repo }) => {
  repo.commitEntry("INC-A");
  repo.stage({ [A]: reworded }).write({ [A]: entryText("INC-A") });
  expect(repo.tryGit("commit", "-m", "Bad in the index")).toFailWith("entry-edited");
  repo.stage({ "a.txt": "a" }).write({ [A]: reworded });
  expect(repo.tryGit("commit", "-m", "Bad in the working tree")).toPass();
  expect(repo.read(A)).toContain("Another story.");
});

test.runIf(IN_CI)("a topic that is behind has removed nothing, and may edit and drop its drafts", ({ repo }) => {
  repo.git("branch", "topic");
  repo.commitEntry("INC-B");
  repo.switch("topic").commitEntry("INC-A");
  expect(repo.tryCommit("Edit", { [A]: reworded })).toPass();
  expect(repo.tryCommit("Drop", { [A]: null })).toPass();
  expect(repo.read(INDEX)).not.toContain("INC-A");
});

test("what can't be read is named with its line, nothing is run, and the rest is still served", ({ repo }) => {
  repo.commitEntry("INC-A");
  symlinkSync("/etc/passwd", repo.path(entryPath("INC-E")));
  repo.stage({
    [entryPath("INC-B")]: "---js\n{ id: require('fs').writeFileSync('ran', '') }\n---\n",
    [entryPath("INC-C")]: "---\nid: INC-C\ndate: 2026-12-01\ntitle: Never closes\n",
    [entryPath("INC-D")]: entryText("INC-D", { supersedes: "[INC-GONE]" }),
    "ledger/2026-12/notes.md": entryText("INC-F"),
  });
  const { findings } = repo.tryCli("check", "--format", "json").json;
  expect(findings.filter(({ code }) => code === "entry-invalid").map(({ path, line }) => `${path}:${line}`)).toEqual(
    ["INC-B.md:1", "INC-C.md:1", "INC-D.md:5", "INC-E.md:1", "notes.md:2"].map((place) => `ledger/2026-12/${place}`),
  );
  expect(repo.has("ran")).toBe(false);
  expect(repo.tryCli("list").stdout).toContain("INC-A");
});

describe("the index", () => {
  test("is refreshed by commit <path>, and the real index keeps up", ({ repo }) => {
    repo.stage({ [A]: entryText("INC-A"), "a.txt": "a" }).git("commit", "-m", "Only the entry", A);
    expect(repo.git("show", `HEAD:${INDEX}`)).toContain("INC-A");
    expect(repo.status).toBe("A  a.txt");
  });

  test("is built from staged entries by the hook, and from the working tree by index", ({ repo }) => {
    repo.stage({ [A]: entryText("INC-A") }).write({ [entryPath("INC-B")]: entryText("INC-B") });
    repo.git("commit", "-m", "One");
    expect(repo.git("show", `HEAD:${INDEX}`)).not.toContain("INC-B");
    const stale = repo.tryCli("index", "--check");
    expect(stale).toFailWith("index-stale");
    repo.sh(stale.fix);
    expect(repo.tryCli("index", "--check")).toPass();
  });

  test.runIf(IN_CI)("left stale by an automatic merge is staged, and git commit finishes", ({ repo }) => {
    repo.unhooked.branchWithCommit("topic", { [A]: entryText("INC-A") });
    const stopped = repo.merge("topic");
    expect(stopped).toExit(1, "rebuilt and staged");
    repo.sh(stopped.fix);
    expect([repo.message(), repo.status]).toEqual(["Merge branch 'topic'\n\nLedger: INC-A", ""]);
    expect(repo.git("show", `HEAD:${INDEX}`)).toContain("INC-A");
  });

  test.runIf(IN_CI)("never overwrites a file that lacks its header", ({ repo }) => {
    const refused = repo.tryCommit("Mine", { [INDEX]: "# My own rules\n", [A]: entryText("INC-A") });
    expect(refused).toFailWith("index-stale");
    repo.sh(refused.fix);
    expect(repo.read("ledger/RULES.old.md")).toBe("# My own rules\n");
    expect(repo.tryCommit("Mine")).toPass();
  });

  test.runIf(IN_CI)(
    "under index: protected is left alone on a topic, and refreshed by the next commit on main",
    ({ repo }) => {
      repo.configure("ledger:\n  index: protected\n");
      const id = repo.switch("-c", "topic").cli("add", "--title", "It broke");
      expect(repo.tryCommit("Record")).toPass();
      expect(repo.switch("main").merge("topic")).toPass();
      expect(repo.read(INDEX)).not.toContain(id);
      repo.commit("Next", { "a.txt": "a" });
      expect(repo.git("show", `HEAD:${INDEX}`)).toContain(id);
    },
  );

  test.runIf(IN_CI)("follows a ledger that moves with an RFC", ({ repo }) => {
    repo.commitEntry("INC-A");
    repo.git("mv", "ledger", "lessons");
    const files = { [CONFIG]: "ledger: { dir: lessons }", "rfcs/0001-move.md": amendment()["rfcs/0001-change.md"] };
    expect(repo.tryCommit("Move\n\nRFC: 1", files)).toPass();
    repo.commit("Record", { "lessons/2026-12/INC-B.md": entryText("INC-B") });
    expect(repo.git("show", "HEAD:lessons/RULES.md")).toContain("INC-B");
  });
});

test.runIf(IN_CI)("Prettier changes nothing that counts, and the two tools don't undo each other", ({ repo }) => {
  const story = [
    "Setext\n======",
    "* *one*\n* __two__ a_b 2*3",
    "1) first\n1) second",
    "a|b\n-|-\nlong cell|2",
    "***",
    "```js\nconst a = {b:'c', d: x => x}\n```",
    "> quoted\nlazily",
    "[ref]: <https://example.com>  'title'",
  ].join("\n\n");
  repo.commitEntry("INC-A", { rule: "'Use *stars*, snake_case and `a|b`.'", paths: "['src/**',   b]" }, story);
  const prettier = (flag) =>
    repo.run(join(CHECKOUT, "node_modules/.bin/prettier"), [
      flag,
      "--prose-wrap=always",
      "--print-width=50",
      "ledger",
      KERNEL,
    ]);
  prettier("--write");
  expect(repo.status).toContain(A);
  const formatted = repo.tryCommit("Format");
  expect([formatted.status, formatted.output]).toEqual([0, ""]);
  expect(prettier("--check").status).toBe(0);
});

test.runIf(IN_CI)("a clone with core.autocrlf keeps its hooks running and sees no false edit", ({ repo }) => {
  repo.commitEntry("INC-A");
  repo.git("config", "core.autocrlf", "true");
  repo.sh("git rm -rq --cached . && git reset -q --hard");
  expect(repo.read(A)).toContain("\r\n");
  expect(repo.sh("cd .ledgerline/releases/* && sha256sum -c --quiet SHA256SUMS && echo sound")).toBe("sound");
  expect(repo.tryCli("index", "--check")).toPass();
  repo.cli("add", "--title", "Another");
  expect(repo.tryCommit("Record")).toPass();
  expect(repo.tryCommit("Edit", { [A]: reworded })).toFailWith("entry-edited");
});

describe("add", () => {
  test.for(
    firstUnlessInCi(2, [
      "a | b\nc <script>alert(1)</script> ../../x \u001b[31m",
      "Lỗi bộ nhớ đệm",
      "キャッシュが壊れた",
    ]),
  )("keeps %j as text", (title, { repo }) => {
    const id = repo.cli("add", "--title", title);
    const [entry] = repo.tryCli("list", "--format", "json").json.entries;
    expect(entry).toMatchObject({ id, title: title.replace("\n", " "), rule: null, status: "pending" });
    expect(entry.path).toMatch(/^ledger\/\d{4}-\d\d\/INC-[0-9A-HJKMNP-TV-Z]{6}(-[a-z\d-]+)?\.md$/);
    const row = repo.read(INDEX).trimEnd().split("\n").at(-1);
    expect(row.split(/(?<!\\)\|/)).toHaveLength(5);
    expect(row).not.toMatch(/(?<!\\)</);
    expect(row + repo.cli("show", id)).not.toContain("\u001b");
    expect(repo.tryGit("commit", "-m", "Record")).toPass();
  });

  test("run eight times at once loses nothing", async ({ repo }) => {
    const runs = Array.from({ length: 8 }, (_, at) =>
      spawn(process.execPath, [CLI, "add", "--title", `Number ${at}`], { cwd: repo.dir, env: repo.env }),
    );
    expect((await Promise.all(runs.map((run) => once(run, "close")))).map(([status]) => status)).toEqual(
      Array(8).fill(0),
    );
    expect(repo.git("show", `:${INDEX}`).match(/Number \d/g)).toHaveLength(8);
    expect(repo.tryCli("index", "--check")).toPass();
  });

  test("writes nothing when it is called wrongly", ({ repo }) => {
    expect(repo.tryCli("add")).toExit(2, "--title");
    expect(repo.tryCli("add", "--title", " ")).toExit(2, '"title" is empty');
    expect(repo.tryCli("add", "--title", "T", "--supersedes", "INC-NOPE")).toExit(2, "No entry has the ID INC-NOPE");
    expect(repo.tryCli("add", "--title", "T", "--date", "2026-02-30")).toExit(2, "must be a day");
    expect(repo.status).toBe("");
  });
});

test.runIf(IN_CI)("promote, list and show tell one story", ({ repo }) => {
  const incident = repo.cli(
    "add",
    "--title",
    "It broke",
    "--path",
    "src/cache/**",
    "--tag",
    "cache",
    "--body",
    "The story.",
  );
  const other = repo.cli("add", "--title", "Other", "--rule", "A rule.");
  repo.write({ "web/app.ts": "" });
  const flags = "--rule 'Key by locale.' --body - --into keys --project web --path src/cache --path 'web/**'";
  const promotion = repo.sh(`echo 'In review.' | node '${CLI}' promote ${incident.toLowerCase()} ${flags}`);
  expect(repo.cli("show", promotion)).toContain("In review.");
  expect(repo.read("web/.agents/rules/keys.md")).toMatch(/^paths: .*"\*\*"\]$/m);
  const listed = (...args) =>
    repo
      .at("kernel")
      .tryCli("list", "--format", "json", ...args)
      .json.entries.map(({ id }) => id)
      .sort();
  expect(listed("--status", "active")).toEqual([other, promotion].sort());
  expect(listed("--tag", "db,Cache", "--status", "promoted")).toEqual([incident]);
  expect(listed("--path", "../src/cache/new.ts")).toEqual([incident, promotion].sort());
  expect(repo.cli("show", incident)).toMatch(new RegExp(`promoted by ${promotion}[^]*The story\\.`));
  expect(repo.tryCli("promote", incident, "--rule", "Again.")).toExit(2, `--supersedes ${promotion}`);
});

test.runIf(IN_CI)("the redo of the last commit takes along what commit -a would have", ({ repo }) => {
  repo.commitEntry("INC-A");
  const refused = repo.write({ [A]: reworded }).tryGit("commit", "-am", "Typo");
  repo.sh(/^ {2}(git reset .*)/m.exec(refused.output)[1]);
  expect([repo.status, repo.message()]).toEqual(["", "Record INC-A"]);
});

test.runIf(THOROUGH)(
  "an edit that takes a stored token out is not told to put it back, and the token is not printed",
  ({ repo }) => {
    const token = `ghp_${"ab3de5".repeat(6)}`;
    repo.unhooked.commit("Record it", { [A]: entryText("INC-A", {}, token) });
    repo.commit("Go on");
    const edited = repo.tryCommit("Hide it", { [A]: entryText("INC-A") });
    expect(edited).toFailWith("entry-edited");
    expect(edited.output).not.toContain("ab3de5");
    repo.sh(edited.fix);
    expect(repo.tryCommit("Hide it")).toPass();
  },
);
