import { test } from "../../support/fixtures.ts";
import { TOOL, timesIn, wire } from "./support/project.ts";
import { CLIENTS, runClient } from "./support/run-client.ts";

/** No model here is the one that the client's set-up would choose. `sent` reads the effort from a request. */
const CHOICES = {
  claude: { model: "claude-sonnet-4-6", effort: "low", sent: (body) => body.output_config?.effort },
  codex: { model: "gpt-5.4", effort: "low", sent: (body) => body.reasoning?.effort },
  gemini: { model: "gemini-2.5-flash-lite" },
  copilot: { model: "gpt-5-mini", effort: "low", sent: (body) => body.reasoning_effort },
  opencode: { model: "scripted/second" },
};

const PROSE = "Show me the diff before each merge";

test.concurrent.for(CLIENTS)(
  "dispatch starts %s in a worktree, with the lead's model and all that the team said",
  async (client, { repo, expect }) => {
    const { model, effort, sent } = CHOICES[client];
    wire(repo, client, { flags: ["--with", "team"] });
    const row = `| lead | ${client} | ${model} | ${effort ?? ""} |`;
    repo.write({ ".agents/orchestrator.md": (text) => `${text.replace(/^\| lead .*/m, row)}\n${PROSE}.\n` });
    repo.cli("prefer", "yarn", "--over", "npm");
    repo.cli("prefer", "bun", "--over", "yarn");
    repo.unhooked.commit("Set the team up");

    const run = await runClient(client, repo, [], {
      command: (prompt) => [TOOL, "dispatch", "lead", "--worktree", prompt],
    });

    const [request] = run.requests;
    expect.soft(request.model).toBe(model.replace("scripted/", ""));
    expect.soft(sent?.(request.body)).toBe(effort);
    const said = ["You review what comes back", PROSE, "Prefer bun over yarn", "Prefer yarn"];
    expect.soft(said.map((words) => timesIn(run.start, words))).toEqual([1, 1, 1, 0]);
    expect.soft(run.start).toContain(".worktrees/lead-1");
  },
);
