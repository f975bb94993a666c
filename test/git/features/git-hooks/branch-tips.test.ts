import { refPatternsOf, tipsAmong } from "../../../../src/lib/git/history/branch-tips.ts";
import { listBranches } from "../../../../src/lib/git/history/branches.ts";
import { Repository } from "../../../../src/lib/git/repository.ts";
import { expect, test } from "../../../support/fixtures.ts";

const NAMES = ["mainline", "next/one", "release/1", "release/1.x/hot", "released", "v1.2", "v1x2", "x/main"];
const GLOBS = [["main"], ["next"], ["release/*"], ["release/**", "v1.2"], ["v1.*"], ["*"], ["{a,b}"], ["rel?ase/1"]];

test("the note names the branches that the launcher's own for-each-ref lists", async ({ repo }) => {
  const refs = ["heads", "remotes/origin", "remotes/team/alice"].flatMap((at) => NAMES.map((name) => `${at}/${name}`));
  repo.sh(`for ref in ${refs.join(" ")} remotes/origin/main; do echo "create refs/$ref HEAD"; done | git update-ref --stdin
    git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main
    git symbolic-ref refs/remotes/team/alice/HEAD refs/remotes/team/alice/released
    git branch -q -u main mainline`);
  const [format] = /--format='(.*?)'/.exec(repo.sh("cat .ledgerline/releases/*/hooks/launch.sh")).slice(1);
  const { listing } = await listBranches(await Repository.open(repo.dir));
  for (const patterns of GLOBS.map(refPatternsOf))
    expect(tipsAmong(listing, patterns).join("\n")).toBe(repo.git("for-each-ref", `--format=${format}`, ...patterns));
});
