import { findEmptyHooksPathVariables } from "../../../lib/git/git-config.ts";
import { AGENTS } from "../../../tools/clients/registry.ts";

/** Why git runs no hooks in this shell, where that is so. */
export function explainHooklessShell(): string | undefined {
  const [variable] = findEmptyHooksPathVariables();
  if (variable === undefined) return undefined;
  const agent = AGENTS.find((one) => one.skipsGitHooks && one.shellVariables.some((name) => process.env[name]));
  return agent
    ? `${agent.skipsGitHooks} Its commits and pushes are judged only where its own hooks are wired.`
    : `${variable} empties core.hooksPath in this shell, so git runs no hooks here.`;
}
