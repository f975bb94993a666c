import { expect, test } from "vitest";
import { gitCallsIn } from "../../../../src/features/agent-hooks/shell/git-calls.ts";

const skips = (command) => gitCallsIn(command).some(({ skip }) => skip !== undefined);

test.for([
  "git commit --no-verify",
  "git commit --no-veri -m x",
  "git commit -m x -n",
  "git commit -anm x",
  "git commit -unormal -n",
  "git merge --squash --no-verify topic",
  "git rebase -m --no-verify main",
  "git am -3n fix.patch",
  "git config set core.hooksPath get-hooks",
  "git config unset core.hooksPath",
  "/usr/bin/git -C . push '--no-verify'",
  "make && (git merge --no-verify topic) | cat",
  "echo $(git commit -n)",
  "git -c core.hooksPath=/dev/null commit",
  "git config core.hooksPath /dev/null",
  "git config --unset core.hookspath",
  "HUSKY=0 git commit",
  "export LEFTHOOK=0; git push",
  "env SKIP=lint,ledgerline git commit",
  "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath git pull",
  "timeout 5 bash -lc 'git commit -n'",
])("%s skips the hooks", (command) => expect(skips(command)).toBe(true));

test.for([
  "git commit -m 'never use --no-verify or -n'",
  "git commit -m --no-verify",
  "git commit -am -n",
  "git commit -mnothing -uno",
  "git commit -- -n",
  "git commit -Sanna -m x",
  "git push -o --no-verify",
  "git config get core.hooksPath",
  "git config core.hooksPath --file other",
  "git commit -F- <<EOF\ngit commit --no-verify\nEOF",
  "git commit -m \"$(cat <<'EOF'\nIt's --no-verify\nEOF\n)\"",
  "git commit # -n",
  "git push -n && git merge -n topic && git log -n 3",
  "git merge --no-verify-signatures topic",
  "git commit --no-verify --verify",
  "git config core.hooksPath; git config --get core.hooksPath",
  "HUSKY=0 npm ci && git commit",
  "echo git commit --no-verify",
  "git commit -m 'never closed",
])("%s doesn't", (command) => expect(skips(command)).toBe(false));
