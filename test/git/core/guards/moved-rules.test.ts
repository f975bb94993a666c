import { expect, firstUnlessInCi, IN_CI, test } from "../../../support/fixtures.ts";

const RULE = ".agents/rules/code.md";
const GUARDS = "  - forbid-text: DROP\n    exceptions: true\n  - forbid-match: 'catch \\{\\s*\\}'\n";
const ruleText = (paths, guards = GUARDS) => `---\npaths: [${paths}]\nenforce:\n${guards}---\n\nKeep to it.\n`;
const code = (name) => Array.from({ length: 12 }, (_, at) => `Line ${at} of ${name}\n`).join("");
const OLD_CODE = `${code("a")}DROP old\ncatch {\n}\n`;
const adding = (line) => (text) => `${text}${line}\n`;
const violated = (run) => [...run.output.matchAll(/^error rule-violated ([^\s:]+)/gm)].map(([, path]) => path);

/** Each lands a rule, and gives the script that moves it with its files to `to`. */
const MOVES = {
  "a folder": {
    files: { [RULE]: ruleText("src"), "src/a.js": OLD_CODE, "lib/b.js": `${code("b")}DROP b\ncatch {}\n` },
    // The second file was never guarded, and its old lines are no more new than the first one's.
    script: `git mv src app; git mv lib/b.js app; sed -i s/src/app/ ${RULE}`,
    to: "app",
  },
  "a project": {
    files: {
      "shop/project.md": "---\nhas_rules: true\n---\n",
      [`shop/${RULE}`]: ruleText("src"),
      "shop/src/a.js": OLD_CODE,
    },
    script: "git mv shop store",
    to: "store/src",
  },
};

test.for(firstUnlessInCi(1, Object.keys(MOVES)))(
  "%s that moves with its rule is guarded on the way, at every gate",
  (name, { repo, origin }) => {
    const { files, script, to } = MOVES[name];
    const start = repo.commit("Guard", files);
    repo.git("push", "-q");
    repo.sh(script);
    repo.stage().cli("index", "--stage");
    expect(repo.tryCli("check").errors).toEqual([]);

    const [moved, fresh] = [`${to}/a.js`, `${to}/new.js`];
    const refused = repo.tryCommit("Move", { [moved]: adding("DROP old\ncatch {}"), [fresh]: "DROP new\n" });
    expect(violated(refused).sort()).toEqual([moved, moved, fresh]);
    repo.unhooked.commit("Move");
    expect(violated(repo.tryCli("check", `${start}..`)).sort()).toEqual([moved, moved, fresh]);
    expect(violated(repo.tryGit("push"))).toHaveLength(3);
    repo.cli("hooks", "install", "--server", origin.dir);
    expect(repo.tryGit("push", "--no-verify").errors).toEqual(Array(3).fill("rule-violated"));
    expect(violated(repo.tryCli("audit")).sort()).toEqual([moved, moved, fresh]);

    repo.commit("Undo", { [moved]: OLD_CODE, [fresh]: null });
    expect(repo.tryCli("audit")).toPass("rule-violated", "rule-violated", "rule-violated");
  },
);

test.runIf(IN_CI)("a branch that moves a rule in one commit answers for its other commits", ({ repo }) => {
  repo.commit("Guard", MOVES["a folder"].files);
  const culprit = repo.switch("-c", "topic").unhooked.commit("Drop", { "src/a.js": adding("DROP early") });
  repo.sh(MOVES["a folder"].script);
  repo.stage().cli("index", "--stage");
  repo.unhooked.commit("Move");
  expect(repo.tryCli("check", "main..")).toExit(1, `app/a.js:16 in ${culprit.slice(0, 10)}`);

  repo.commit("Undo", { "app/a.js": OLD_CODE });
  const excused = { "app/a.js": adding("DROP late // ledgerline-allow code: scratch data") };
  expect(repo.with({ AI_AGENT: "1" }).tryCommit("Excuse", excused)).toExit(1, "may not add an exception");
  expect(repo.tryCommit("Excuse")).toPass();
});

test.runIf(IN_CI)("a frozen file may move, but not with an edit, and the edit can be undone", ({ repo }) => {
  const frozen = "  - forbid: edit\n";
  repo.commit("Guard", { [RULE]: ruleText("db", frozen), "db/1.sql": code("one"), "db/2.sql": code("two") });
  const edited = `${code("one")}More\n`;
  expect(repo.tryCommit("Rename", { "db/1.sql": null, "db/one.sql": edited })).toExit(1, "which was db/1.sql");
  repo.sh(`git reset -q --hard; git mv db sql; sed -i s/db/sql/ ${RULE}`);
  const refused = repo.tryCommit("Move", { "sql/1.sql": edited, "sql/3.sql": code("three") });
  expect(violated(refused)).toEqual(["sql/1.sql"]);
  expect(refused.output).not.toContain("Land the rule first");

  repo.unhooked.commit("Move");
  expect(repo.tryCli("audit")).toFailWith("rule-violated");
  repo.git("revert", "-n", "HEAD");
  expect(repo.tryCli("check")).toPass();
  repo.git("revert", "--abort");
  expect(repo.tryCommit("Undo", { "sql/1.sql": code("one") })).toPass();
  expect(repo.tryCli("audit")).toPass("rule-violated");
});

test.runIf(IN_CI)("a project's command runs in the folder that the project has moved to", ({ repo, origin }) => {
  const guard = { [`shop/${RULE}`]: ruleText("src", "  - verify: grep -q Line src/a.js\n") };
  repo.commit("Guard", { ...MOVES["a project"].files, ...guard });
  repo.git("push", "-q");
  repo.switch("-c", "topic").sh(MOVES["a project"].script);
  repo.commit("Move");
  expect(repo.tryCli("verify")).toPass();
  expect(repo.tryGit("push", origin.dir, "topic")).toPass();
  repo.commit("Break", { "store/src/a.js": "Nothing\n" });
  expect(repo.tryCli("verify", "--range", "main..topic")).toFailWith("rule-violated");
  expect(repo.tryGit("push", origin.dir, "topic")).toFailWith("rule-violated");
});
