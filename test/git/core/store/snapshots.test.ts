import { DEFAULT_POLICY } from "../../../../src/core/model/config/policy.ts";
import { atomsOf } from "../../../../src/core/model/context/atoms.ts";
import { bodyOf } from "../../../../src/core/model/rules/document.ts";
import { loadEntries } from "../../../../src/core/store/ledger/load-entries.ts";
import { loadIndex } from "../../../../src/core/store/ledger/load-index.ts";
import { loadConfig } from "../../../../src/core/store/load-config.ts";
import { loadRfcs } from "../../../../src/core/store/load-rfcs.ts";
import { RepoReader } from "../../../../src/core/store/repo-reader.ts";
import { loadEnforcedRules, loadRules } from "../../../../src/core/store/rules/load-rules.ts";
import { withEdits } from "../../../../src/core/store/snapshot.ts";
import { Repository } from "../../../../src/lib/git/repository.ts";
import { untilCacheable } from "../../../support/cacheable.ts";
import { expect, test } from "../../../support/fixtures.ts";
import { CONFIG, entryPath, entryText } from "../../../support/repo.ts";

const RULE = "---\npaths: [db]\nenforce:\n  - forbid: [edit]\n---\nKeep it.\n\n## Why\nIt ran.\n";
const FILES = {
  [CONFIG]: "kernel:\n  rfcs: docs/rfcs\n",
  // Past a hundred entries, the working tree's loader goes by a stamp.
  ...Object.fromEntries(Array.from({ length: 120 }, (_, at) => [entryPath(`INC-${at}`), entryText(`INC-${at}`)])),
  [entryPath("INC-CRLF")]: `\uFEFF${entryText("INC-CRLF", { supersedes: "[INC-1]" }).replaceAll("\n", "\r\n")}`,
  [entryPath("INC-BAD")]: "No front matter.\n",
  "docs/rfcs/0002-b.md": "- Status: draft\n\nI2\n",
  "docs/rfcs/0001-a.md": "---\nstatus: accepted\n---\nI1\n",
  "docs/rfcs/old/0003-c.md": "Not an RFC, since it lies deeper.\n",
  ".agents/rules/db.md": RULE,
  ".agents/rules/empty.md": "",
  ".agents/rules/broken.md": "---\npaths: [\n---\n",
  ".agents/knowledge/replicas.md": "Zürich lags.\n",
  "shop/project.md": "---\nhas_rules: true\n---\n",
  "shop/.agents/rules/prices.md": RULE,
  "off/.agents/rules/tone.md": RULE,
};

async function modelOf(snapshot) {
  const plain = (document) => ({ ...document, content: bodyOf(document), atoms: atomsOf(document) });
  const book = await loadRules(snapshot);
  return JSON.parse(
    JSON.stringify({
      config: await loadConfig(snapshot),
      entries: await loadEntries(snapshot, "ledger"),
      index: (await loadIndex(snapshot, "ledger")).expected,
      rfcs: await loadRfcs(snapshot, DEFAULT_POLICY),
      rules: {
        ...book,
        documents: book.documents.map(plain),
        projects: [...book.projects],
        indexes: [...book.indexes],
      },
      enforced: (await loadEnforcedRules(snapshot, ["shop", "off", "src"])).map(plain),
    }),
    (_, value) => (value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value),
  );
}

test("a tree, the index, the working tree and an edited snapshot give one model of the same files", async ({
  repo,
}) => {
  const repository = await Repository.open(repo.dir);
  const reader = new RepoReader(repository);
  const edited = await modelOf(
    withEdits(reader.snapshotOf(await reader.treeOf(repo.head)), new Map(Object.entries(FILES))),
  );
  expect([edited.entries.entries.length, edited.entries.unreadable.length, edited.rfcs.length]).toEqual([121, 1, 2]);
  expect(edited.enforced.map(({ path }) => path)).toEqual([".agents/rules/db.md", "shop/.agents/rules/prices.md"]);

  repo.stage(FILES);
  await untilCacheable(repo);
  expect(await modelOf(reader.workingTree), "cold").toEqual(edited);
  expect(await modelOf(reader.workingTree), "warm").toEqual(edited);
  expect(await modelOf(await reader.loadStaged()), "the index").toEqual(edited);
  const commit = repo.unhooked.commit("Add them");
  expect(await modelOf(reader.snapshotOf(await reader.treeOf(commit))), "the tree").toEqual(edited);

  repo.unhooked.branchWithCommit("topic", { "a.txt": "theirs" });
  repo.unhooked.commit("Ours", { "a.txt": "ours" });
  expect(repo.unhooked.merge("topic")).toExit(1, "CONFLICT");
  expect(await modelOf(await reader.loadStaged()), "an index in conflict").toEqual(edited);
  repository.objects.close();
});

test("a tree that is edited in memory has the id that git gives it", async ({ repo }) => {
  const repository = await Repository.open(repo.dir);
  const before = repo.git("rev-parse", "HEAD^{tree}");
  const texts = {
    "a/b/c.txt": "c",
    "a.txt": "a",
    "a-b": "",
    "é/日本": "j",
    "kernel/invariants.md": null,
    "README.md": "New",
  };
  const blobOf = (text) => ({
    mode: "100644",
    objectId: repository.objects.addUnwritten("blob", Buffer.from(text), before.length),
  });
  const files = new Map(Object.entries(texts).map(([path, text]) => [path, text === null ? undefined : blobOf(text)]));
  expect(await repository.trees.withFiles(before, files)).toBe(repo.stage(texts).git("write-tree"));
  repository.objects.close();
});
