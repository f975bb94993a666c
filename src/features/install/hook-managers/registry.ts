import type { HookManager } from "./descriptor.ts";
import { husky } from "./husky.ts";
import { jj } from "./jj.ts";
import { lefthook } from "./lefthook.ts";
import { lfs } from "./lfs.ts";
import { preCommit } from "./pre-commit-framework.ts";
import { simpleGitHooks } from "./simple-git-hooks.ts";

/** Where a project shows signs of two managers, the first is the one that is named. */
export const HOOK_MANAGERS: readonly HookManager[] = [husky, lefthook, preCommit, simpleGitHooks, lfs, jj];
