import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { CACHE, Repo } from "./repo.ts";
import { scratchFolder } from "./scratch-folder.ts";

/** It lacks every blob that it has not checked out, and leaves a folder out of its working tree. */
function partialSparseClone(source, folder) {
  source.git("config", "uploadpack.allowFilter", "true");
  source.git("clone", "-q", "--filter=blob:none", "--origin=store", `file://${source.dir}`, folder);
  const clone = new Repo(folder);
  clone.sh(
    "git sparse-checkout set --no-cone '/*' '!/left-out/'; git branch --unset-upstream; git remote set-head store -d; git branch -qdr store/main",
  );
  clone.cli("hooks", "install");
}

/** Each test would otherwise compile the program anew for each hook. The unpacked and compiled code goes to `../code`. */
function warmUp(template) {
  template.sh(`cp -a . ../warm; cd ../warm; tool=.ledgerline/bin/ledgerline
    git switch -qc topic; id=$($tool add --title Warm); git commit -qm Add; git switch -q main; git merge -q --no-ff --no-edit topic
    $tool check HEAD^..; $tool list; $tool context; $tool index; git init -q --bare ../warm.git; git push -q ../warm.git main
    $tool search warm; $tool why README.md; $tool verify; $tool show "$id"
    git rm -q ledger/*/INC-*.md; git commit -qm Refused || :; git reset -q --hard
    echo '{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"git commit"}}' | $tool agent claude
    mkdir ../code; cp ${CACHE}/code-* ${CACHE}/unpacked-* ../code
    mkdir -p ../template/${CACHE}; rm -f ../template/${CACHE}/code-* ../template/${CACHE}/unpacked-*`);
}

/** Builds the release once, and installs it once in a repository that each test copies. */
export default function setup({ provide }) {
  execFileSync("sh", ["scripts/build.sh"], { stdio: "inherit" });
  const scratch = scratchFolder();
  const isPartial = Boolean(process.env.PARTIAL_SPARSE);
  const template = Repo.create(join(scratch, isPartial ? "store" : "template"));
  template.commit("Start", { "README.md": "# A project\n", ...(isPartial && { "left-out/a.txt": "Never fetched." }) });
  template.install();
  template.commit("Adopt Ledgerline");
  template.git("gc", "-q");
  if (isPartial) partialSparseClone(template, join(scratch, "template"));
  warmUp(new Repo(join(scratch, "template")));
  provide("scratch", scratch);
  return () => rmSync(scratch, { recursive: true, force: true });
}
