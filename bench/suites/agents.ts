import { projectOf } from "../support/project.ts";
import type { Scratch } from "../support/scratch.ts";
import { cpuInStarts, type Figure, inStarts, letFilesSettle, STARTS, type Trial } from "../support/timing.ts";

const HOOK = "sh .ledgerline/bin/ledgerline agent claude";
const SHELL_CALL = { tool_name: "Bash", tool_input: { command: "ls" } };

function payloadOf(scratch: Scratch, event: string, fields: object = {}): string {
  return JSON.stringify({ session_id: "one", cwd: scratch.dir, hook_event_name: event, ...fields });
}

function send(scratch: Scratch, hook: string, payload: string): string {
  return scratch.run("sh", hook.split(" ").slice(1), payload);
}

function* quietHook(scratch: Scratch, work: string, payload: string, hook = HOOK, limit?: number): Generator<Figure> {
  const trial: Trial = () => () => {
    if (send(scratch, hook, payload) !== "") throw new Error(`The hook had something to say: ${work}`);
  };
  yield { work, value: inStarts(scratch, trial), unit: STARTS, limit };
  yield {
    work: "  its CPU time",
    value: cpuInStarts(scratch, `printf %s "$1" | ${hook}`, payload),
    unit: STARTS,
    limit,
  };
}

export function* agents(): Generator<Figure> {
  const wide = projectOf({ rules: 20 });
  for (let at = 0; at < 20_000; at++) wide.write(`src/part-${at % 100}/sub-${at % 1000}/file-${at}.ts`, `${at}\n`);
  // Git reads every file that is no older than its index.
  wide.run("sleep", ["1"]);
  wide.git("add", "-A");
  wide.bareGit("commit", "-qm", "Add the files");
  wide.write("src/part-3/draft.ts", "A person's work.\n");
  letFilesSettle();
  send(wide, HOOK, payloadOf(wide, "UserPromptSubmit"));
  const ran = payloadOf(wide, "PostToolUse", SHELL_CALL);
  yield* quietHook(wide, "the hook after a call that changed nothing, in 20,000 files", ran, `${HOOK} after-call`, 3);
  yield* quietHook(wide, "  the same where Node must start, as when two sessions share a checkout", ran);
  yield* quietHook(wide, "  the hook before a shell call", payloadOf(wide, "PreToolUse", SHELL_CALL));
  yield* quietHook(wide, "  the hook at a prompt", payloadOf(wide, "UserPromptSubmit"));

  const ruled = projectOf({ rules: 1000 });
  let session = 0;
  const edit: Trial = () => {
    const call = { tool_name: "Write", tool_input: { file_path: `${ruled.dir}/src/part-3/a.ts`, content: "" } };
    const payload = payloadOf(ruled, "PreToolUse", { ...call, session_id: `new-${session++}` });
    return () => {
      if (!send(ruled, HOOK, payload).includes("rule-3")) throw new Error("No rule was served.");
    };
  };
  yield { work: "an agent's edit hook with 1,000 rules", value: inStarts(ruled, edit), unit: STARTS, limit: 2.5 };
}
