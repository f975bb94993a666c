import type { HookManager } from "./descriptor.ts";
import { husky } from "./husky.ts";
import { jj } from "./jj.ts";
import { lefthook } from "./lefthook.ts";
import { lfs } from "./lfs.ts";
import { preCommit } from "./pre-commit-framework.ts";
import { simpleGitHooks } from "./simple-git-hooks.ts";

/** If a project shows signs of two managers, the earlier one here is reported. */
export const HOOK_MANAGERS: readonly HookManager[] = [husky, lefthook, preCommit, simpleGitHooks, lfs, jj];
