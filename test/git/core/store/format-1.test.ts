import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../../../support/fixtures.ts";
import { CHECKOUT } from "../../../support/repo.ts";

const SAMPLE = join(CHECKOUT, "test/samples/format-1");

test("all that was stored in format 1 opens whole", ({ fresh: repo }) => {
  cpSync(SAMPLE, repo.dir, { recursive: true });
  // Under their real names, this repository's own hooks would take these for its rules, and rewrite their indexes.
  repo.sh("mv dot-agents .agents; mv shop/dot-agents shop/.agents; mv shop/project.txt shop/project.md");
  repo.commit("Adopt");
  const json = (...args) => repo.tryCli(...args, "--format", "json").json;
  expect(repo.tryCli("index", "--check")).toPass();
  expect(json("list").entries.map(({ id, status }) => `${id} ${status}`)).toEqual([
    "AST-001 superseded",
    "AST-002 withdrawn",
    "OPS-7K3QXM promoted",
    "OPS-2D9FHA active",
    "OPS-X0P7JD pending",
  ]);
  expect(json("show", "7K3QXM").entry).toMatchObject({
    title: "Cache key | missed the locale",
    paths: ["src/cache/**"],
    tags: ["cache"],
    extra: { severity: "high" },
    body: "Khách hàng thấy giá bằng tiếng Anh.",
  });
  expect(json("rfc", "list").rfcs).toMatchObject([
    { status: "accepted", changes: ["I1"] },
    { status: "draft", title: "Cents" },
  ]);
  const { atoms, withheld } = json("context", "--path", "src/cache/a.ts", "--path", "shop/a.ts");
  expect([atoms.map(({ kind }) => kind).join(), withheld]).toEqual([
    "rule,must-not,must-not,must-not,must-verify,rule,rule,rationale,fact",
    [],
  ]);

  const entry = "lessons/2026-12/AST-001.md";
  repo.branchWithCommit("topic");
  repo.git("merge", "-q", "--no-ff", "--no-commit", "topic");
  const merge = repo.commit("Merge", { [entry]: (text) => `${text}Corrected.\n` });
  expect(repo.tryCli("audit")).toFailWith("entry-edited", "line-missing");
  repo.commit(readFileSync(`${SAMPLE}-settlement.txt`, "utf8").replaceAll("COMMIT", merge));
  expect(repo.tryCli("audit")).toPass("entry-edited", "rule-dead");

  repo.install();
  expect([repo.has(".agents/roles"), repo.git("diff", "--name-only")]).toEqual([false, ".ledgerline/applied.json"]);
});
