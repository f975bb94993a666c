import { join } from "node:path";
import { expect, test } from "../support/fixtures.ts";
import { forkOf } from "../support/forks.ts";
import { CHECKOUT, Repo } from "../support/repo.ts";
import { installFromConda, pathWith } from "./support/programs.ts";

const pathWithNode = async (version) => pathWith((await installFromConda([`nodejs=${version}`])).bin);
const checksums = (checkout) => checkout.sh("find dist/release dist/library -type f | LC_ALL=C sort | xargs sha256sum");

test.for(["20", "22.22.3", "26.10.0"])("Node %s builds the same bytes as this one", async (version, { folder }) => {
  const fork = forkOf(join(folder, "fork")).with({ PATH: await pathWithNode(version), LC_ALL: "tr_TR.UTF-8" });
  expect(fork.sh("node --version")).toMatch(`v${version}`);
  fork.sh("sh scripts/build.sh");
  expect(checksums(fork)).toBe(checksums(new Repo(CHECKOUT, fork.home)));
});

// Node 12 can't parse "?.", and would stop before any check of its version.
test.for(["12", "18.20.5"])("with Node %s first on the PATH, a merge is judged", async (version, { repo }) => {
  const old = repo.with({ PATH: await pathWithNode(version) });
  expect(old.sh("node --version")).toMatch(`v${version}`);
  repo.branchWithCommit("topic");
  const refused = old.merge("topic");
  expect(refused).toFailWith("line-missing");
  old.sh(refused.fix);
  expect(repo.parentsOf("HEAD")).toHaveLength(2);
  expect(old.run(".ledgerline/bin/ledgerline", ["doctor"])).toExit(0, "The gate is live");
});
