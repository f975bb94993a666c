import { expect, lacks, test } from "../../support/fixtures.ts";
import { entryPath, entryText } from "../../support/repo.ts";

const LAUNCHER = ".ledgerline/bin/ledgerline";

// real/completion.test.ts presses Tab in each shell. This sets what bash would, and calls the script's function.
test("bash's script completes a command, a flag and an entry's ID", ({ repo, skip }) => {
  skip(lacks("bash"));
  repo.write({ "../script": repo.cli("completion", "bash"), [entryPath("INC-7K3QXM")]: entryText("INC-7K3QXM") });
  const press = `source ../script; COMP_WORDS=("$0" "$@"); COMP_CWORD=$#
    _ledgerline "$0" "\${COMP_WORDS[$#]}" "\${COMP_WORDS[$# - 1]}"; echo "\${COMPREPLY[@]}"`;
  const complete = (...words) => repo.must("bash", ["-c", press, LAUNCHER, ...words]);

  expect(complete("doct")).toBe("doctor");
  expect(complete("context", "--qu")).toBe("--query");
  expect(complete("show", "INC-7")).toBe("INC-7K3QXM");
});
