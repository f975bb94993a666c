import { expect, test } from "../../../support/fixtures.ts";

const LAUNCHER = ".ledgerline/bin/ledgerline";

/** Puts a Node that calls itself 18 first on the PATH. test/real/node-versions.test.ts has really old ones. */
function withOldNode(repo) {
  const home = repo.at(repo.home);
  const script = `[ "$1" != --version ] || exec echo v18.0.0\nexec '${process.execPath}' -r '${home.path("old.cjs")}' "$@"`;
  home.write({ "old.cjs": 'Object.defineProperty(process.versions, "node", { value: "18.0.0" });\n' });
  home.write({ "old/node": `#!/bin/sh\n${script}\n` }, 0o755);
  return repo.with({ PATH: `${home.path("old")}:${repo.env.PATH}` });
}

test("an old Node on the PATH hands arguments, input and the exit code to the one from install time", ({ repo }) => {
  const old = withOldNode(repo);
  repo.branchWithCommit("topic");
  const refused = old.merge("topic");
  expect(refused).toFailWith("line-missing");
  old.sh(refused.fix);
  expect(repo.parentsOf("HEAD")).toHaveLength(2);

  const id = old.must(LAUNCHER, ["add", "--title", 'A "b" $c', "--body", "-"], "Piped story.");
  expect(repo.cli("show", id)).toMatch(/A "b" \$c[\s\S]*Piped story\./);
  expect(old.run(LAUNCHER, ["no-such-command"]).status).toBe(2);
});

test("old Nodes in the usual places are passed over, and with no newer one the printed fix helps", ({ repo }) => {
  const old = withOldNode(repo);
  repo.git("config", "ledgerline.node", `${repo.home}/old/node`);
  // A machine may have Node in one of the usual places outside the home folder.
  const version = repo.cli("--version");
  repo.write({
    [`.ledgerline/releases/${version}/hooks/launch.sh`]: (text) => text.replace(/ \/(?:opt|usr)\//g, " /gone/"),
  });
  repo.sh("mkdir -p ~/.volta/bin ~/.nvm/versions/node/v22.1.0/bin; cp ~/old/node ~/.volta/bin");
  const stopped = old.run(LAUNCHER, ["--version"]);
  expect(stopped).toExit(3, "needs Node 20 or newer");

  repo.sh(`ln -s '${process.execPath}' ~/.nvm/versions/node/v22.1.0/bin/node`);
  expect(old.must(LAUNCHER, ["--version"])).toBe(version);
  repo.sh(`rm -r ~/.nvm; ${stopped.fix}`);
  expect(old.must(LAUNCHER, ["--version"])).toBe(version);
});
