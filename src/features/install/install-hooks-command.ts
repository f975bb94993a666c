import { resolve } from "node:path";
import { usageError } from "../../lib/base/errors.ts";
import { requireRecentGit } from "../../lib/git/git-config.ts";
import { allowBareRepositories } from "../../lib/git/process.ts";
import { Repository } from "../../lib/git/repository.ts";
import { realPath } from "../../lib/system/read.ts";
import { print } from "../../terminal/print.ts";
import { installHooks } from "./install-hooks.ts";
import { planText } from "./plan-text.ts";

export async function openServer(folder: string): Promise<Repository> {
  const named = realPath(resolve(folder));
  allowBareRepositories();
  const repository = await Repository.open(named);
  if (repository.hasWorkingTree || named !== realPath(repository.gitDir))
    throw usageError(`${folder} is not a bare repository. --server takes one, such as project.git.`);
  return repository;
}

export async function install({ server }: { server?: string }): Promise<void> {
  await requireRecentGit(process.cwd());
  const { items, advice } = await installHooks(
    await (server === undefined ? Repository.openWorkingTree(process.cwd()) : openServer(server)),
  );
  const verdict = items.length === 0 ? "The hooks are already installed." : "The hooks are installed.";
  print([planText(items, false), ...advice, verdict].filter(Boolean).join("\n\n"));
}
