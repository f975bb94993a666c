import { describe } from "vitest";
import { expect, test } from "../support/fixtures.ts";
import { CLI, CONFIG, entryPath, entryText } from "../support/repo.ts";

/** A refusal that needed more than this would be killed, and exit with another code. */
function capped(repo, command) {
  return repo.with({ NODE_OPTIONS: "--max-old-space-size=128" }).trySh(`ulimit -t 5; ${command}`);
}

const laughs = Array.from({ length: 12 }, (_, at) => `k${at + 1}: &k${at + 1} [${`*k${at}, `.repeat(9)}]`).join("\n");

describe("past a limit comes a quick, clear refusal", () => {
  test.for(
    [
      ["a long entry", entryText("INC-A", {}, "word ".repeat(2_000_000)), "over 1 MiB"],
      ["long front matter", entryText("INC-A", { note: "a".repeat(70_000) }), "over 64 KiB"],
      ["deep lists", entryText("INC-A", { note: "[".repeat(30_000) }), "more than 32 deep"],
      [
        "deep blocks",
        entryText("INC-A", { note: Array.from({ length: 300 }, (_, at) => `\n${" ".repeat(at + 1)}k:`).join("") }),
        "more than 32 deep",
      ],
      ["aliases that multiply", entryText("INC-A", { k0: `&k0 a\n${laughs}` }), /alias/i],
    ].map(([name, text, words]) => ({ name, text, words })),
  )("$name", ({ text, words }, { repo }) => {
    repo.stage({ [entryPath("INC-A")]: text });
    expect(capped(repo, "git commit -m Add")).toExit(1, words);
  });

  test("Markdown that is slow to parse is no reason to hang", ({ repo }) => {
    repo.stage({ ".agents/rules/slow.md": `---\nalways: true${"\n".repeat(60_000)}---\n${"> *\na\n".repeat(20_000)}` });
    expect(capped(repo, "git commit -qm Add")).toPass();
  });

  test("a config, a message and an imported file", ({ repo }) => {
    repo.write({ "../message": `Subject\n\n${"line\n".repeat(2_000_000)}`, "../big.md": "- a\n".repeat(9_000_000) });
    expect(capped(repo, "git commit -q --allow-empty -F ../message")).toExit(1, "8 MiB");
    expect(capped(repo, `node ${CLI} import ../big.md`)).toExit(2, "32 MiB");
    repo.write({ [CONFIG]: `k0: &k0 a\n${laughs}\n` });
    expect(capped(repo, `node ${CLI} list`)).toExit(2, /config-invalid.*alias/i);
  });
});
