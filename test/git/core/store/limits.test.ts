import { describe } from "vitest";
import { Repository } from "../../../../src/lib/git/repository.ts";
import { expect, firstUnlessInCi, THOROUGH, test } from "../../../support/fixtures.ts";
import { CLI, CONFIG, entryPath, entryText } from "../../../support/repo.ts";

/** A refusal that needed more than this would be killed, and exit with another code. */
function capped(repo, command) {
  return repo.with({ NODE_OPTIONS: "--max-old-space-size=128" }).trySh(`ulimit -t 5; ${command}`);
}

const laughs = Array.from({ length: 12 }, (_, at) => `k${at + 1}: &k${at + 1} [${`*k${at}, `.repeat(9)}]`).join("\n");

describe("past a limit comes a quick, clear refusal", () => {
  test.for(
    firstUnlessInCi(2, [
      ["a long entry", entryText("INC-A", {}, "word ".repeat(2_000_000)), "over 1 MiB"],
      ["long front matter", entryText("INC-A", { note: "a".repeat(70_000) }), "over 64 KiB"],
      ["deep lists", entryText("INC-A", { note: "[".repeat(30_000) }), "more than 32 deep"],
      [
        "deep blocks",
        entryText("INC-A", { note: Array.from({ length: 300 }, (_, at) => `\n${" ".repeat(at + 1)}k:`).join("") }),
        "more than 32 deep",
      ],
      ["aliases that multiply", entryText("INC-A", { k0: `&k0 a\n${laughs}` }), /alias/i],
    ]).map(([name, text, words]) => ({ name, text, words })),
  )("$name", ({ text, words }, { repo }) => {
    repo.stage({ [entryPath("INC-A")]: text });
    expect(capped(repo, "git commit -m Add")).toExit(1, words);
  });

  test("Markdown that is slow to parse is no reason to hang", ({ repo }) => {
    repo.stage({ ".agents/rules/slow.md": `---\nalways: true${"\n".repeat(60_000)}---\n${"> *\na\n".repeat(20_000)}` });
    expect(capped(repo, "git commit -qm Add")).toPass();
  });

  test.runIf(THOROUGH)("a text that a guard can't read to its end", async ({ repo }) => {
    const huge = `${"x".repeat(1023)}\n`.repeat(66_000);
    repo.commit("Guard", { ".agents/rules/data.md": "---\nenforce:\n  - forbid-text: DROP\n---\nKeep it.\n" });
    expect(repo.tryCommit("A binary", { "film.bin": Buffer.alloc(huge.length) })).toPass();
    const refused = repo.tryCommit("A dump", { "dump.sql": `${huge}DROP\n` });
    expect(refused).toFailWith("file-unchecked");
    expect(refused.output).toMatch(/over 64 MiB[\s\S]*"!dump.sql"/);
    expect(repo.tryCli("rule", "scan")).toFailWith("file-unchecked");
    repo.unhooked.commit("Past the hooks");
    expect(repo.tryCli("audit")).toFailWith("file-unchecked");
    repo.commit("Take it out", { "dump.sql": null });
    expect(repo.tryCli("audit").status).toBe(0);

    const repository = await Repository.open(repo.dir);
    const textEndingIn = (end) => {
      const objectId = repo.must("git", ["hash-object", "-w", "--stdin"], huge + end);
      return repository.trees.textOf({ mode: "100644", objectId });
    };
    const [one, other] = [await textEndingIn("Yes."), await textEndingIn("No.")];
    repository.close();
    expect([one.slice(0, 3), one === other]).toEqual(["xxx", false]);
  });

  test("a config, a message and an imported file", ({ repo }) => {
    repo.write({ "../message": `Subject\n\n${"line\n".repeat(2_000_000)}`, "../big.md": "- a\n".repeat(9_000_000) });
    expect(capped(repo, "git commit -q --allow-empty -F ../message")).toExit(1, "8 MiB");
    expect(capped(repo, `node ${CLI} import ../big.md`)).toExit(2, "32 MiB");
    repo.write({ [CONFIG]: `k0: &k0 a\n${laughs}\n` });
    expect(capped(repo, `node ${CLI} list`)).toExit(2, /config-invalid.*alias/i);
  });
});
