import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, IN_CI, THOROUGH, test } from "../../../support/fixtures.ts";
import { CHECKOUT, CLI, entryPath, entryText, KERNEL } from "../../../support/repo.ts";

// Made up, and put together here so that no scanner takes this file for a leak.
const tail = (letters) => letters.repeat(6);
const [token, other] = ["aB3dE5", "qR7sT9"].map((letters) => ["ghp", tail(letters)].join("_"));
const ANY_PART = /aB3dE5|qR7sT9/i;
const EXCUSE = "<!-- ledgerline-allow secret: a sample from the vendor's manual -->";
const RULE = ".agents/rules/deploy.md";
const A = entryPath("INC-A");

/** The files under a folder whose name or bytes match, apart from git's own. */
function holders(folder, pattern) {
  return readdirSync(folder, { recursive: true })
    .filter((path) => !/^\.git\/(?!ledgerline\/)/.test(path) && statSync(join(folder, path)).isFile())
    .filter((path) => pattern.test(path) || pattern.test(readFileSync(join(folder, path), "utf8")));
}

const mcp = (repo, name, input) =>
  repo.run(process.execPath, [join(CHECKOUT, "test/support/mcp-call.cjs"), CLI, name, JSON.stringify(input)]);
const library = (repo, call) =>
  repo.run(process.execPath, [
    "-e",
    `require(${JSON.stringify(join(CHECKOUT, "dist/library/index.cjs"))}).open(".").then(async (project) => console.log(JSON.stringify(await project.${call}.catch((error) => error.message))))`,
  ]);

test.runIf(IN_CI)("every command that writes refuses a token first, and does not repeat it", ({ repo }) => {
  repo.commit("Start", { [A]: entryText("INC-A"), [RULE]: "Deploy by day.\n" });
  repo.branchWithCommit("topic");
  repo.write({
    "../LESSONS.md": `## 2026-01-02: A log leaked\n\nIt held ${token}.\n`,
    "../old/.claude/rules/logs.md": `Log in with ${token}.\n`,
  });
  const both = repo.tryCli("add", "--title", `Leaked ${token}`, "--body", `And\n${other}`, "--format", "json");
  expect(both.stderr.match(/a GitHub token in/g)).toHaveLength(2);
  const runs = [
    ["promote", "INC-A", "--rule", `Never log ${token}`, "--into", "deploy"],
    ["merge", "topic", "--title", "A leak", "--body", token],
    ["rule", "add", "logs", "--forbid-text", token],
    ["rule", "edit", "deploy", "--trigger", token],
    ["propose", "logs", "--body", token],
    ["remember", `${"A long note. ".repeat(5)}${token}`],
    ["rfc", "new", `Rotate ${token}`, "--changes", "I1"],
    ["prefer", token],
    ["prefer", token, "--personal"],
    ["import", "../LESSONS.md", "--dry-run"],
    ["import", "../old"],
  ].map((args) => repo.tryCli(...args));
  runs.push(both, repo.with({ AI_AGENT: "1" }).tryCli("remember", `${token} ${EXCUSE}`));
  for (const run of runs) expect(run).toExit(1, "entry-secret");
  const answers = [
    mcp(repo, "record", { title: "A leak", body: token }),
    mcp(repo, "propose", { title: "Logs", body: token }),
    library(repo, `add({ title: "${token}" })`),
  ];
  for (const { output } of answers) expect(output).toContain("entry-secret");
  const slips = [repo.tryCli("show", token), repo.tryCli("list", "--status", token)];
  expect([...runs, ...answers, ...slips].map(({ output }) => output).join()).not.toMatch(ANY_PART);
  expect([repo.status, repo.has(".git/MERGE_HEAD")]).toEqual(["", false]);
  expect([...holders(repo.dir, ANY_PART), ...holders(repo.home, ANY_PART)]).toEqual([]);
});

test("the gates refuse each token, and take only a person's word that it is none", ({ repo }) => {
  const agent = repo.switch("-c", "topic").with({ AI_AGENT: "1" });
  const NOTE = ".agents/knowledge/keys.md";
  const files = (excuse) => ({
    [A]: entryText("INC-A", {}, `${excuse}\n${token}\n\n${other} ${excuse}`),
    [NOTE]: `${excuse}\nThe sample key is ${token}.\n`,
  });
  const refused = repo.tryCommit("Leak", files(""));
  expect(refused).toFailWith("entry-secret", "entry-secret", "entry-secret");
  expect(refused.output).not.toMatch(ANY_PART);
  expect(agent.tryCommit("Excuse", files(EXCUSE))).toExit(1, "only a person may call it a false alarm");
  expect(repo.tryCommit("Excuse")).toPass();
  expect(agent.tryCommit("Add a line", { [NOTE]: (text) => `${text}\nIt opens nothing.\n` })).toPass();
  expect(repo.cli("show", "INC-A")).toContain(other);
  expect(repo.cli("context", "--query", "sample key")).toContain(token);
  expect(repo.tryCli("audit", "topic")).toPass();

  repo.unhooked.commit("Sneak", { ".agents/proposals/keys-too.md": `Use ${other}.\n` });
  expect(repo.tryCli("check", "main..topic")).toFailWith("entry-secret");
});

test.runIf(THOROUGH)(
  "a stored token is shown nowhere, stops no other work, and goes with the fix that an audit prints",
  ({ repo }) => {
    repo.cli("adapt", "--apply", "--agents", "claude,cursor");
    repo.unhooked.commit(`Store ${token}`, {
      [A]: entryText("INC-A", { title: `Deploy with ${token}`, rule: token, tags: `[${token}]`, link: token }, other),
      [RULE]: `---\ntitle: ${other}\npaths: [README.md]\nenforce:\n  - forbid-text: ${other}\n---\n\nDeploy with ${other}.\n`,
      ".agents/rules/login.md": `---\nalways: true\n---\n\nLog in with ${other}.\n`,
      [KERNEL]: (text) => text.replace(/^## I3\..*\n\n/m, `$&Deploy with ${other}. `),
      "rfcs/0001-keys.md": `# Keys\n\nDeploy with ${other}.\n`,
    });
    const stored = holders(repo.dir, ANY_PART).filter((path) => !path.startsWith(".git/"));
    repo.cli("index");
    repo.cli("site", "--out", "../site");
    const reads = [
      "context --path README.md --query deploy",
      "show INC-A",
      "list",
      "search deploy",
      "why INC-A",
      "rule show deploy",
      "stats",
    ];
    const shown = [
      ...reads.flatMap((words) => [words, `${words} --format json`]).map((words) => repo.cli(...words.split(" "))),
      repo.tryCli("report", "HEAD^..HEAD").output,
      mcp(repo, "context", { path: ["README.md"] }).output,
      library(repo, 'why("INC-A")').output,
    ];
    for (const text of shown) expect(text).not.toMatch(ANY_PART);
    expect(shown[0]).toContain("Deploy with [secret]");
    expect(holders(repo.path("../site"), ANY_PART)).toEqual([]);
    expect(holders(repo.dir, ANY_PART).filter((path) => !path.startsWith(".git/"))).toEqual(stored);

    repo.cli("rule", "edit", "deploy", "--trigger", "Deploying");
    expect(repo.tryCommit("Edit the rule")).toPass();
    const guarded = repo.tryCommit("Paste it", { "README.md": other });
    expect(guarded).toFailWith("rule-violated");
    expect(guarded.output).not.toMatch(ANY_PART);
    repo.git("reset", "-q", "--hard");

    const secrets = () =>
      repo.tryCli("audit", "--format", "json").json.findings.filter(({ code }) => code === "entry-secret");
    const redacted = repo.trySh(secrets().find(({ id }) => id === "INC-A").fix);
    expect(redacted).toExit(0, /yours to edit:\n {2}kernel\/invariants.md\n/);
    expect(repo.tryCommit("Redact").status).toBe(0);
    expect(secrets()).toEqual([]);
  },
);

test.for(THOROUGH ? ["always", "protected"] : ["protected"])(
  "a redaction reaches every copy, under index: %s",
  (index, { repo }) => {
    const password = String.raw`Tr0ub4dor's "x\9"`;
    repo.cli("adapt", "--apply", "--agents", "claude,cursor");
    repo.configure((text) => `# ${index}\n${text.replace(/index: \w+/, `index: ${index}`)}`);
    const id = repo.cli("add", "--title", `Logged: ${password}`, "--body", `It was ${password.replace(" ", "\n")}.`);
    const promotion = repo.cli(
      "promote",
      id,
      "--rule",
      `Never log ${password}.`,
      "--into",
      "logged-tr0ub4dor-s-x-9",
      "--path",
      "README.md",
    );
    repo.cli("remember", `Staging takes ${password}`);
    repo.commit("Record it");
    repo.cli("context", "--query", "staging");
    const copies = holders(repo.dir, /tr0ub4dor/i).join();
    for (const copy of ["AGENTS.md", "ledger/RULES.md", ".agents/rules.md", ".cursor/", ".git/ledgerline/cache/"])
      expect(copies).toContain(copy);

    repo.switch("-c", "redact");
    for (const [flags, words] of [
      [["--redacts", id], "would remove nothing"],
      [["--redacts", id, "--remove", "tr0ub4dor"], "does not hold that text"],
      [["--redacts", id, "--remove", password, "--remove", "absent"], "does not hold that text"],
      [["--redacts", id, "--remove", "title"], "would change a key"],
      [["--redacts", id, "--remove", " "], "needs the text"],
      [["--remove", password], "--redacts ID"],
    ])
      expect(repo.tryCli("add", ...flags)).toExit(2, words);
    expect(repo.status).toBe("");

    const done = repo.tryCli("add", "--redacts", id, "--remove", password, "--title", `${password} leaked`);
    expect(done).toExit(0, ".agents/rules/logged-redacted.md");
    expect(repo.cli("add", "--redacts", id, "--remove", password)).toBe(done.stdout.trim());
    expect(done.output).not.toMatch(/tr0ub4dor/i);
    expect(holders(repo.dir, /tr0ub4dor/i)).toEqual([]);
    expect(repo.tryGit("commit", "-qm", "Redact")).toPass();
    expect(repo.status).toBe("");
    expect(repo.tryCli("check", "main..redact")).toPass();
    expect(repo.switch("main").merge("redact")).toPass();
    expect(repo.tryCli("audit")).toPass();
    expect(holders(repo.dir, /tr0ub4dor/i)).toEqual([]);
    expect(repo.tryCli("show", promotion, "--format", "json").json.entry).toMatchObject({
      title: "Logged: REDACTED",
      rule: "Never log REDACTED.",
      body: "Written into .agents/rules/logged-redacted.md.",
    });
  },
);

test("a redaction that is written by hand must change its entry", ({ repo }) => {
  repo.commitEntry("INC-A");
  const redaction = { [entryPath("INC-B")]: entryText("INC-B", { redacts: "[INC-A]" }) };
  expect(repo.tryCommit("Redact", redaction)).toExit(1, "takes nothing out");
  expect(repo.tryCommit("Redact", { [A]: entryText("INC-A", {}, "Less.") })).toPass();
});

test.runIf(IN_CI)("an RFC's token is refused, audited and redacted as an entry's is", ({ repo }) => {
  const RFC = `rfcs/0001-rotate-ghp-${tail("ab3de5")}.md`;
  const text = `---\ntitle: Rotate ${token}\nstatus: draft\n---\n\nSoon.\n`;
  expect(repo.tryCommit("Leak", { [RFC]: text })).toFailWith("entry-secret");
  const agent = repo.with({ AI_AGENT: "1" });
  expect(agent.tryCommit("Excuse", { [RFC]: `${text}${token} ${EXCUSE}\n` })).toExit(1, "only a person");
  repo.unhooked.commit("Store", { [RFC]: text, [A]: entryText("INC-A", {}, token) });
  expect(repo.tryCommit("Edit", { [RFC]: `${text}\nBy Friday.\n` }).errors).toEqual([]);

  const { output } = repo.tryCli("audit");
  expect(output).toMatch(/Then run "[^"]*ledgerline add --redacts INC-A", and commit.\n\nerror entry-secret rfcs\//);
  repo.cli("add", "--redacts", "INC-A");
  expect(repo.tryCommit("Redact")).toPass();
  expect(repo.git("ls-files", "rfcs")).toContain("rfcs/0001-rotate-redacted.md");
  expect(holders(repo.dir, ANY_PART)).toEqual([]);
});

test.runIf(THOROUGH)("a token that a later commit takes out again stops the push", ({ repo, origin }) => {
  const NOTE = ".agents/knowledge/keys.md";
  const push = () => repo.tryGit("push", "-q", origin.dir, "main");
  repo.unhooked.commit("A false alarm", { [NOTE]: `${other}\n` });
  repo.unhooked.commit("Say so", { [NOTE]: `${other} ${EXCUSE}\n` });
  const leak = repo.unhooked.commit("Leak", { [NOTE]: `${token}\n` });
  repo.unhooked.commit("Copy", { "rfcs/0001-keys.md": `# Keys\n\n${token}\n` });
  repo.unhooked.commit("Clean up", { [NOTE]: "No keys here.\n", "rfcs/0001-keys.md": null });
  const refused = push();
  expect(refused).toFailWith("entry-secret");
  expect(refused.output).toContain(`${NOTE}:1 in ${leak.slice(0, 10)}`);
  expect(refused.output).not.toMatch(ANY_PART);

  const waive = /a person may run: (.*)/.exec(refused.output)[1];
  expect(repo.with({ AI_AGENT: "1" }).trySh(waive)).toFailWith("human-only");
  repo.sh(waive);
  expect(push()).toPass();
  expect(repo.tryCli("audit")).toPass();
});
