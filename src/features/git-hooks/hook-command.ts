import { type ExitCode, usageError } from "../../lib/base/errors.ts";
import { didYouMean } from "../../lib/base/spelling.ts";

interface Hook {
  run: (args: string[]) => Promise<ExitCode | undefined> | Promise<void>;
}

/** For a hook whose shell script does all the work. */
const ONLY_SH = async (): Promise<Hook> => ({ run: async (): Promise<void> => {} });

export const HOOKS: Record<string, () => Promise<Hook>> = {
  "pre-commit": () => import("./pre-commit-hook.ts"),
  "pre-merge-commit": ONLY_SH,
  "prepare-commit-msg": () => import("./prepare-commit-msg-hook.ts"),
  "commit-msg": () => import("./commit-msg-hook.ts"),
  "post-commit": () => import("./after-commit-hook.ts"),
  "post-rewrite": () => import("./after-commit-hook.ts"),
  "post-merge": async () => ({ run: (await import("./after-commit-hook.ts")).postMerge }),
  "pre-push": async () => ({ run: (await import("./push-hooks.ts")).prePush }),
  "pre-receive": async () => ({ run: (await import("./push-hooks.ts")).preReceive }),
  "merge-driver": () => import("./merge-driver-hook.ts"),
};

export async function run(name: string, args: string[]): Promise<ExitCode | undefined> {
  const load = Object.hasOwn(HOOKS, name) ? HOOKS[name] : undefined;
  if (!load) throw usageError(`There is no hook "${name}".${didYouMean(name, Object.keys(HOOKS))}`);
  return (await (await load()).run(args)) ?? undefined;
}
