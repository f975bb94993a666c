import { Agent } from "../../../support/agents.ts";
import { test as base, expect, IN_CI, THOROUGH } from "../../../support/fixtures.ts";
import { CONFIG, entryPath, entryText } from "../../../support/repo.ts";

const ENTRY = entryPath("INC-A");
const NO_HOOKS = { GEMINI_CLI: "1", GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "core.hooksPath", GIT_CONFIG_VALUE_0: "" };
const refusal = (words) => ({ refusal: expect.stringContaining(words) });
const shellCall = (command) => ({ tool_name: "run_shell_command", tool_input: { command } });
const amend = (text) => `${text}\nAnother word.\n`;

const test = base.extend({
  claude: async ({ repo }, use) => {
    repo.cli("adapt", "--apply", "--agents", "claude,codex,gemini");
    repo.commit("Wire the agents", { [ENTRY]: entryText("INC-A") });
    await use(new Agent(repo));
  },
});

test("a landed rule forbids a command, even when its file is gone", ({ claude, repo }) => {
  repo.cli("rule", "add", "keep", "--forbid-command", "^terraform destroy", "--catches", "sudo terraform destroy");
  repo.cli("rule", "edit", "keep", "--forbid-command", "^rm -rf", "--level", "warn");
  repo.write({ ".agents/rules/keep.md": (text) => `${text}\nOnly CI destroys. Push a tag instead.\n` });
  expect(repo.cli("context", "--path", "README.md")).not.toContain("Only CI");
  repo.commit("A rule");
  expect(repo.tryCli("rule", "prove", "keep", "--fix", "HEAD")).toExit(2, "guards only commands");
  repo.write({ ".agents/rules/keep.md": null, [CONFIG]: "mode: warn\n" });
  expect(claude.use("Bash", { command: "cd .. && terraform destroy" }).refusal).toMatch(
    /keep forbids this command.*Only CI destroys.*Push a tag instead/s,
  );
  expect(claude.use("Bash", { command: "rm -rf out" })).toEqual({
    context: expect.stringMatching(/A warning.*Push a tag/s),
  });
  expect(claude.use("Bash", { command: "terraform plan" })).toEqual({});
});

test.runIf(IN_CI)(
  "a loose edit of a guarded file is refused, and so is a commit that accepts an RFC",
  ({ claude, repo }) => {
    const patch = (old) => `*** Begin Patch\n*** Update File: ${CONFIG}\n@@\n-${old}\n+mode: warn\n*** End Patch`;
    repo.commit("Plain", { [CONFIG]: "mode: enforce\n", "a.txt": "a b\n" });
    const codex = new Agent(repo, "codex");
    expect(claude.replace(CONFIG, "mode:  enforce", "mode: warn")).toEqual(refusal("can't be worked out"));
    expect(codex.use("apply_patch", { command: patch("mode: enforce ") })).toEqual(refusal("can't be worked out"));
    expect(codex.use("apply_patch", { command: patch("mode: enforce") })).toEqual(refusal("goes to mode: warn"));
    expect(claude.replace("a.txt", "a  b", "c")).toEqual({});

    const rfc = {
      "rfcs/0001-change.md": "---\nstatus: accepted\nchanges: [I3]\n---\n\n# Change\n\nI3 asks too much.\n",
    };
    expect(repo.with({ AI_AGENT: "1" }).tryCommit("Accept", rfc)).toFailWith("human-only");
    expect(repo.tryCommit("Accept", rfc)).toPass();
  },
);

test.runIf(THOROUGH)(
  "where git runs no hooks, the agent's hooks judge a commit, a merge and a push",
  ({ claude: _, repo }) => {
    const gemini = new Agent(repo, "gemini");
    const before = (command) => gemini.send("BeforeTool", shellCall(command));
    repo.git("init", "-q", "--bare", "../hub.git");
    repo.git("remote", "add", "hub", "../hub.git");
    repo.git("push", "-qu", "hub", "main");
    repo.switch("-c", "topic").commit("Work", { "b.txt": "b\n" });
    expect(before("git checkout main && git merge --no-ff topic")).toEqual(refusal("a command of its own"));
    repo.switch("main");
    const bare = { file_path: "invariants.md", old_string: "Every merge", new_string: "No merge" };
    expect(gemini.use("replace", bare)).toEqual(refusal("needs an accepted RFC"));
    const lineless = before("git merge --no-ff topic").refusal;
    expect(lineless).toMatch(/line-missing.*Ledger: none.*merge topic --title .*merge topic --none$/s);
    expect(lineless).not.toContain("[object");
    expect(before("git merge --no-ff topic -m Merge -m 'Ledger: none'")).toEqual({});

    repo.write({ [ENTRY]: amend, "a.txt": "a\n" });
    for (const line of ["git commit -am x", "git add . && git commit -m x", `git commit -m x ${ENTRY}`])
      expect(before(line)).toEqual(refusal("entry-edited"));
    expect(before("git add a.txt && git commit -m x")).toEqual({});
    expect(before("./script && git commit -am x && git push")).toEqual(refusal("a command of its own"));
    expect(repo.git("diff", "--cached")).toBe("");

    const hookless = repo.with(NO_HOOKS);
    hookless.git("commit", "-qam", "Hidden");
    expect(gemini.send("AfterTool", shellCall("./script")).context).toContain("entry-edited");
    expect(before("git push")).toEqual(refusal("entry-edited"));
    expect(gemini.send("AfterAgent", { stop_hook_active: false })).toEqual(refusal("entry-edited"));
    for (const args of [["doctor"], ["adapt", "--apply"], ["hooks", "install"]])
      expect(hookless.tryCli(...args).output).toContain("Gemini CLI empties core.hooksPath");
  },
);
