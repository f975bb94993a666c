import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Repo } from "./repo.ts";

/** Builds the release once, and installs it once in a repository that each test copies. */
export default function setup({ provide }) {
  execFileSync("sh", ["scripts/build.sh"], { stdio: "inherit" });
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "ledgerline-test-")));
  const template = Repo.create(join(scratch, "template"));
  template.commit("Start", { "README.md": "# A project\n" });
  template.install();
  template.commit("Adopt Ledgerline");
  template.git("gc", "-q");
  provide("scratch", scratch);
  return () => rmSync(scratch, { recursive: true, force: true });
}
