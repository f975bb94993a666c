import { expect, test } from "vitest";
import { isHookFile, takesHooksOut } from "../../../../src/core/model/hook-files.ts";
import { AGENTS, agentsNamed } from "../../../../src/tools/clients/registry.ts";

const hooked = AGENTS.filter(({ hooks }) => hooks?.settingsPath.endsWith(".json"));
const hooksOf = (name) => agentsNamed([name])[0].hooks;

test.for(hooked)("$name's hooks go in once, and come out leaving the owner's text", ({ name, hooks }) => {
  const own = '{\n\t"version": 1,\n\t"model": "any"\n}\n';
  const wired = hooks.rewriteSettings(own, name, true);
  expect(wired).toContain(` agent ${name} `);
  expect(hooks.problemIn(wired)).toBeUndefined();
  expect(hooks.rewriteSettings(wired, name, true)).toBe(wired);
  expect(hooks.rewriteSettings(wired, name, false)).toBe(own);
  expect(hooks.rewriteSettings(hooks.rewriteSettings(undefined, name, true), name, false)).toBeUndefined();
});

test.for([
  ["claude", '{"disableAllHooks": true}', "switched off"],
  ["claude", '{"disableAllHooks": false}', undefined],
  ["claude", '{"hooks": {"Stop": {}}}', "unreadable"],
  ["codex", "[]", "unreadable"],
  ["gemini", '{"hooksConfig": {"enabled": false}}', "switched off"],
  ["gemini", "{ broken", "unreadable"],
])("%s's settings %s are %s", ([name, text, problem]) => {
  expect(hooksOf(name).problemIn(text)).toBe(problem);
});

test.for(AGENTS)("the judge knows the files that hold or switch $name's hooks", ({ name, hooks, hookSwitchPaths }) => {
  const wired = hooks.rewriteSettings(undefined, name, true);
  expect(takesHooksOut(hooks.settingsPath, wired, undefined)).toBe(true);
  expect(takesHooksOut(hooks.settingsPath, undefined, wired)).toBe(false);
  expect((hookSwitchPaths ?? []).filter((path) => !isHookFile(path))).toEqual([]);
});
