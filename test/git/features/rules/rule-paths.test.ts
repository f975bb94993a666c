import fc from "fast-check";
import { matchesPath } from "../../../../src/lib/formats/globs/glob.ts";
import { expect, firstUnlessInCi, IN_CI, THOROUGH, test } from "../../../support/fixtures.ts";
import { holds } from "../../../support/properties.ts";

const RULE = ".agents/rules/a.md";
const ruleText = (paths) => `---\npaths: ${paths}\nenforce:\n  - forbid-text: DROP\n---\nKeep the data.\n`;

test.runIf(THOROUGH)("a glob matches what git's own does, and what is in a folder that it names", ({ repo }) => {
  const folders = ["", "a/", "b/", "ab/", "(a)/", "a+/", ".a/", "a\nb/"];
  const names = ["a.ts", "b.ts", "ab.c", ".c", "1", "a\n.ts"];
  const files = [...new Set(folders.flatMap((a) => folders.flatMap((b) => names.map((name) => a + b + name))))];
  repo.git("read-tree", "--empty");
  const blob = repo.must("git", ["hash-object", "-w", "--stdin"], "");
  repo.must("git", ["update-index", "-z", "--index-info"], files.map((file) => `100644 ${blob}\t${file}\0`).join(""));
  const piece = fc.constantFrom(..."a b * * * ? .ts .c + (a) [ab] [!a] [^b] [a-c] [[:digit:]] \\a".split(" "));
  // Git gives no meaning to two stars inside a name, and has no groups such as +(a).
  const name = fc
    .array(piece, { minLength: 1, maxLength: 2 })
    .map((pieces) => pieces.join(""))
    .filter((text) => !/\*\*|[*?+]\(/.test(text));
  const parts = fc.array(fc.oneof({ weight: 4, arbitrary: name }, fc.constant("**")), { minLength: 1, maxLength: 3 });
  let matching = 0;
  holds(
    fc.property(parts, (names) => {
      const glob = names.join("/");
      const pathspecs = [`:(glob)${glob}`, `:(glob)${glob}/**`];
      const listed = repo
        .run("git", ["ls-files", "-z", "--", ...pathspecs])
        .stdout.split("\0")
        .filter(Boolean);
      // The slash ties it to the top folder, as git's always is.
      const ours = [`/${glob}`];
      expect(files.filter((file) => matchesPath(ours, file)).sort()).toEqual(listed.sort());
      matching += Number(listed.length > 0);
    }),
    200,
  );
  expect(matching).toBeGreaterThan(60);
});

test("a name that exists is taken literally, and two that exist are two paths", ({ repo }) => {
  const files = ["app/[id]/a", "app/d/a", "src/a", "lib/a", "lib old/a", "old/a", "v1/a"];
  repo.unhooked.commit("Start", Object.fromEntries(files.map((file) => [file, "a\n"])));
  const added = repo.tryCommit("Guard", { [RULE]: ruleText('["app/[id]/**", "src lib", "lib old", "v[12]"]') });
  expect(added.warnings).toEqual([]);
  const refused = repo.tryCommit("Drop", Object.fromEntries(files.map((file) => [file, "DROP\n"])));
  const named = [...refused.output.matchAll(/^error rule-violated (.*):1/gm)].map(([, file]) => file);
  expect(files.filter((file) => !named.includes(file))).toEqual(["app/d/a", "old/a"]);
  const scanned = repo.tryCli("rule", "scan", RULE, "--format", "json").json.findings.map(({ path }) => path);
  expect(scanned.sort()).toEqual(named.sort());
});

test.runIf(IN_CI)("a glob past a limit is refused, and one that has landed misses no file", ({ repo }) => {
  const glob = `db/{${Array.from({ length: 1025 }, (_, at) => `v${at}/up`)}}`;
  repo.unhooked.commit("Start", { "db/v7/up/a.sql": "a\n" });
  const added = repo.tryCli("rule", "add", "data", "--title", "Keep the data", "--path", glob, "--forbid-text", "DROP");
  expect(added.output).toMatch(/rule-invalid .*over 1,024 ways/);
  const rule = { [RULE]: ruleText(`["${glob}"]`) };
  expect(repo.tryCommit("Guard", rule)).toFailWith("rule-invalid");
  repo.unhooked.commit("Guard", rule);
  expect(repo.tryCli("audit").output).toMatch(/error rule-invalid .*over 1,024 ways/s);
  expect(repo.tryCommit("Other work", { "notes.txt": "DROP\n" })).toPass();
  expect(repo.tryCommit("Drop", { "db/v7/up/a.sql": "DROP\n" })).toFailWith("rule-violated");
});

test("a path with no file is named by the change that writes or empties it, and by an audit", ({ repo }) => {
  repo.unhooked.commit("Start", { "src/a.ts": "a\n", "db/1.sql": "a\n", "db/2.sql": "b\n" });
  const written = repo.tryCommit("Guard", { [RULE]: ruleText("[scr/**, db]") });
  expect(written).toPass("rule-dead");
  expect(written.output).toContain('Did you mean "src/**"?');
  repo.git("rm", "-q", "db/1.sql");
  expect(repo.tryGit("commit", "-m", "Remove one").warnings).toEqual([]);
  repo.git("mv", "db", "sql");
  const emptied = repo.tryGit("commit", "-m", "Move the other");
  expect(emptied.warnings).toEqual(["rule-dead"]);
  expect(emptied.output).toContain('"db" matches no file after this change');
  const audit = repo.tryCli("audit");
  expect(audit).toPass("rule-dead", "rule-dead");
});

const CODE = "export function parse(text) {\n  const parts = text.split(';');\n  return parts.map(decode);\n}\n";
const SPLIT = { "src/index.ts": 'export * from "./parse.js";\n', "src/parse.ts": CODE };

test.for(
  firstUnlessInCi(1, [
    ["a text guard", "forbid-text: DROP"],
    ["a command", "verify: 'true'"],
  ]),
)("code that moves out from under %s, in a file that stays, is named", ([, guard], { repo }) => {
  const text = (paths) => `---\npaths: ${paths}\nenforce:\n  - ${guard}\n---\nKeep the data.\n`;
  repo.commit("Guard", { "src/index.ts": CODE, [RULE]: text("[src/index.ts]") });
  repo.commit("Let the hooks note what is watched", { "notes.txt": "a\n" });
  const moved = repo.tryCommit("Split", SPLIT);
  expect(moved).toPass("rule-dead");
  expect(moved.output).toContain('moves code from "src/index.ts" to src/parse.ts');
  repo.git("reset", "-q", "--hard", "HEAD^");
  expect(repo.tryCommit("Split", { ...SPLIT, [RULE]: text("[src/index.ts, src/parse.ts]") })).toPass();
});

test("a copy, a new neighbour and a move out of a guarded folder are not named", ({ repo }) => {
  repo.commit("Guard", { "src/index.ts": CODE, "lib/a.ts": CODE, [RULE]: ruleText("[src/index.ts, lib]") });
  expect(repo.tryCommit("Copy", { "src/index.ts": `${CODE}// More.\n`, "src/copy.ts": CODE })).toPass();
  expect(repo.tryCommit("Rewrite", { "src/index.ts": "one\n", "src/other.ts": "two\nthree\nfour\n" })).toPass();
  expect(repo.tryCommit("Move", { "lib/a.ts": "one\n", "app/a.ts": CODE })).toPass();
});
