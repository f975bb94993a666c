import { setImmediate } from "node:timers/promises";
import { writeIndex } from "../../../../src/core/model/ledger/ledger-index.ts";
import { expect, THOROUGH, test } from "../../../support/fixtures.ts";
import { entryPath, entryText, INDEX } from "../../../support/repo.ts";

const BRANCHES = THOROUGH ? 200 : 20;

test(`${BRANCHES} branches from one commit, each adding an entry, merge with no conflict and a right index`, async ({
  repo,
}) => {
  const ids = Array.from({ length: BRANCHES }, (_, at) => `INC-${((at * 7919) % 1009).toString().padStart(4, "0")}`);
  const file = (path, text) => `M 644 inline ${path}\ndata ${Buffer.byteLength(text)}\n${text}\n`;
  const base = repo.head;
  const stream = ids.map((id) => {
    const index = writeIndex([{ id, title: `Incident ${id}`, relations: {}, path: `2026-12/${id}.md` }]);
    const header = `commit refs/heads/${id}\ncommitter Test <test@example.com> 1800000000 +0000\ndata 4\nWork\nfrom ${base}\n`;
    return header + file(entryPath(id), entryText(id)) + file(INDEX, index);
  });
  repo.must("git", ["fast-import", "--quiet"], stream.join(""));

  for (const [at, id] of ids.entries()) {
    // The merge driver runs every time. In a quick run, the hooks run every twentieth.
    const merged =
      THOROUGH || at % 20 === 19 ? repo.merge(id) : repo.unhooked.merge(id, "-m", `Merge\n\nLedger: ${id}`);
    expect(merged).toPass();
    await setImmediate();
  }
  expect(repo.read(INDEX).match(/^\| \[INC/gm)).toHaveLength(BRANCHES);
  expect(repo.tryCli("index", "--check")).toPass();
}, 600_000);
