import { type ExitCode, usageError } from "../../base/errors.ts";
import { didYouMean } from "../../base/spelling.ts";

interface Hook {
  run: (args: string[]) => Promise<ExitCode | undefined> | Promise<void>;
}

/** For a hook whose shell script does all the work. */
const ONLY_SH = async (): Promise<Hook> => ({ run: async (): Promise<void> => {} });

export const HOOKS: Record<string, () => Promise<Hook>> = {
  "pre-commit": () => import("./pre-commit.ts"),
  "pre-merge-commit": ONLY_SH,
  "prepare-commit-msg": () => import("./prepare-commit-msg.ts"),
  "commit-msg": () => import("./commit-msg.ts"),
  "post-commit": () => import("./after-commit.ts"),
  "post-rewrite": () => import("./after-commit.ts"),
  "post-merge": async () => ({ run: (await import("./after-commit.ts")).postMerge }),
  "pre-push": async () => ({ run: (await import("./push.ts")).prePush }),
  "pre-receive": async () => ({ run: (await import("./push.ts")).preReceive }),
  "merge-driver": () => import("./merge-driver.ts"),
};

export async function run(name: string, args: string[]): Promise<ExitCode | undefined> {
  const load = Object.hasOwn(HOOKS, name) ? HOOKS[name] : undefined;
  if (!load) throw usageError(`There is no hook "${name}".${didYouMean(name, Object.keys(HOOKS))}`);
  return (await (await load()).run(args)) ?? undefined;
}
