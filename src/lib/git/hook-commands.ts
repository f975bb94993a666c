import { listSettingNames } from "./git-config.ts";
import { WITH_WILDCARDS } from "./listing.ts";
import type { Repository } from "./repository.ts";

/**
 * Runs a hook through `git hook run` and returns its output, even if it fails. From 2.54, git would also run each
 * `hook.NAME.command` in its config, so those are switched off.
 */
export async function captureHook(
  repository: Repository,
  name: string,
  args: readonly string[],
  env: NodeJS.ProcessEnv,
): Promise<string> {
  const configured = await listSettingNames(repository, "^hook\\..*\\.event$");
  // Unlike "-c", "--config-env" accepts a key that contains "=".
  const switches = configured.map((key) => `--config-env=${key.replace(/event$/, "enabled")}=LEDGERLINE_FALSE`);
  const { stdout, stderr } = await repository.tryGit([...switches, "hook", "run", name, "--", ...args], {
    env: { ...WITH_WILDCARDS.env, ...env, LEDGERLINE_FALSE: "false" },
  });
  return `${stdout}${stderr}`;
}

/** Undefined where Git LFS is not installed. */
export async function readLfsVersion(repository: Repository): Promise<string | undefined> {
  const { status, stdout } = await repository.tryGit(["lfs", "version"]);
  return status === 0 ? stdout.toString().split(/\s/)[0] : undefined;
}

/** Runs `git lfs update`. A failure is ignored, so the caller must check the hooks afterwards. */
export async function installLfsHooks(repository: Repository): Promise<void> {
  await repository.tryGit(["lfs", "update"]);
}
