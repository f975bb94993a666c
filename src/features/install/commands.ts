import type { Command } from "commander";
import { define, format, lazily, many } from "../../terminal/define.ts";
import { AGENT_NAMES } from "../../tools/clients/registry.ts";

function withChoices(command: Command): Command {
  return command
    .addOption(
      many(
        "--without <parts>",
        "leave out some of hooks,rules,agents,ci,index-job,comment from now on; none puts them back",
        ["hooks", "rules", "agents", "ci", "index-job", "comment", "none"],
      ),
    )
    .addOption(many("--with <names>", "add these from now on: a rule of the catalog, team, all, or mcp"))
    .addOption(
      many(
        "--agents <names>",
        `wire these of ${AGENT_NAMES.join()} from now on, or none; auto wires those that are found`,
        [...AGENT_NAMES, "none", "auto"],
      ),
    )
    .addOption(many("--keep <path>", "where you and the release disagree, keep your file"))
    .addOption(many("--take <path>", "take the release's file in place of yours"))
    .option("--diff", "show each change")
    .addOption(format());
}

export function defineInstallCommands(program: Command): void {
  withChoices(define(program, "init [folder]", "set Ledgerline up in a repository", "init --without ci"))
    .option("--stage-only", "stage it, and touch nothing else")
    .action(lazily(async () => (await import("./init-command.ts")).run));

  withChoices(define(program, "adapt", "plan how the newest staged release fits this project", "adapt --apply"))
    .option("--apply", "carry the plan out, all or nothing")
    .option("--to <version>", "use this staged release; an older one goes back")
    .action(lazily(async () => (await import("./adapt-command.ts")).run));

  const hooks = define(program, "hooks", "set up the git hooks", "hooks install");
  define(hooks, "install", "set up a fresh clone, or a server", "hooks install --server /srv/git/project.git")
    .option("--server <folder>", "a bare repository, which gets its own copy of this release")
    .action(lazily(async () => (await import("./install-hooks-command.ts")).install));

  define(program, "doctor", "check that the hooks and the CI job really run", "doctor")
    .addOption(format())
    .action(lazily(async () => (await import("./doctor-command.ts")).run));

  define(program, "uninstall", "restore what was there; the ledger, the kernel and your files stay", "uninstall")
    .option("--server <folder>", "a bare repository")
    .action(lazily(async () => (await import("./uninstall-command.ts")).run));

  define(program, "demo", "play the whole loop in a scratch repository", "demo").action(
    lazily(async () => (await import("./demo-command.ts")).run),
  );
}
