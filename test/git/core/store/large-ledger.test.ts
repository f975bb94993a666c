import { statSync } from "node:fs";
import { writeIndex } from "../../../../src/core/model/ledger/ledger-index.ts";
import { loadSomeEntries } from "../../../../src/core/store/ledger/load-entries.ts";
import { loadIndex } from "../../../../src/core/store/ledger/load-index.ts";
import { loadProject } from "../../../../src/core/store/project.ts";
import { loadSearchIndex } from "../../../../src/core/store/search-index.ts";
import { refreshForCommit } from "../../../../src/features/git-hooks/refresh-for-commit.ts";
import { findSimilarEntries } from "../../../../src/features/record/add.ts";
import { AGENT_SUPPORT } from "../../../../src/tools/clients/support.ts";
import { untilCacheable } from "../../../support/cacheable.ts";
import { expect, test } from "../../../support/fixtures.ts";
import { entryPath, entryText, INDEX } from "../../../support/repo.ts";

const entry = (id, fields) => ({ [entryPath(id)]: entryText(id, fields) });
const manyEntries = (count, fields) =>
  Object.assign({}, ...Array.from({ length: count }, (_, at) => entry(`INC-${at}`, fields)));

async function inProject(repo, work) {
  const project = await loadProject(repo.dir, AGENT_SUPPORT);
  return work(project).finally(() => project.repository.close());
}

test("a large index that is known by its id reads as git has it, and as its entries give it", async ({ repo }) => {
  const isStale = () =>
    inProject(repo, async ({ reader }) => {
      const staged = await reader.loadStaged();
      const { actual, expected } = await loadIndex(staged, "ledger");
      expect(actual === (await (await staged.findFile(INDEX))?.read())).toBe(true);
      const entries = await loadSomeEntries(await (await staged.listFolder("ledger")).files());
      expect(expected === writeIndex(entries)).toBe(true);
      return actual !== expected;
    });
  const refresh = () => inProject(repo, ({ repository }) => refreshForCommit(repository, AGENT_SUPPORT, "ledger"));

  for (const files of [manyEntries(12, { rule: "Zürich ".repeat(1400) }), entry("INC-A", { supersedes: "[INC-1]" })]) {
    repo.stage(files);
    expect([await refresh(), await isStale()]).toEqual([[INDEX], false]);
  }
  expect(statSync(repo.path(INDEX)).mtimeMs).toBeLessThan(statSync(repo.path(".git/index")).mtimeMs - 1000);
  repo.write({ [INDEX]: (text) => text.replace("active", "actiVe") });
  expect(repo.git("diff", "--name-only"), "an edit that keeps the size").toBe(INDEX);
  repo.stage();
  expect(await isStale(), "a staged edit of the index").toBe(true);
  await refresh();
  repo.stage({ [entryPath("INC-A")]: null });
  expect(await isStale(), "an entry that is gone").toBe(true);
});

test("caches that lack the latest entries find the same recurrences as none", async ({ repo }) => {
  const similar = () =>
    inProject(repo, async (project) =>
      (await findSimilarEntries(project, { title: "Zebra crossing faded" })).map(({ id }) => id),
    );
  const title = "The zebra crossing faded";
  repo.write({ ...manyEntries(110), ...entry("INC-OLD", { title }), ...entry("INC-GONE", { title }) });
  await untilCacheable(repo);
  await inProject(repo, loadSearchIndex);
  repo.write({
    ...entry("INC-7", { title: `${title} again` }),
    ...entry("INC-NEW", { title: `${title} in the rain, twice`, withdraws: "[INC-OLD]" }),
    [entryPath("INC-GONE")]: null,
  });
  const cached = await similar();
  expect(cached.toSorted()).toEqual(["INC-7", "INC-NEW"]);
  repo.write({ ".git/ledgerline/cache": null });
  expect(await similar()).toEqual(cached);
});
