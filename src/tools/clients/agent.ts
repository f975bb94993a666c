import type { Answer, HookEvent, Payload } from "./event.ts";
import type { McpSettings } from "./mcp-settings.ts";

/** How an agent calls `ledgerline agent NAME`, and reads the answer. */
export interface HookProtocol {
  /** Parses a hook's input. Undefined for an event that we ignore. */
  read: (payload: Payload) => HookEvent | undefined;
  /** Undefined where the agent has no way to take this answer. */
  write: (payload: Payload, answer: Answer) => object | undefined;
  /** The longest answer that the agent passes on to its model. */
  limitBytes: number;
}

/** "rejected": the JSON has comments, which the agent refuses. "edited": someone changed a file that we generate. */
export type SettingsProblem = "unreadable" | "rejected" | "switched off" | "edited";

/** A protocol, plus how to install its hooks. `inJsonSettings` builds one for settings shaped like Claude Code's. */
export interface AgentHooks extends HookProtocol {
  /** The project's file that holds our hooks. */
  settingsPath: string;
  /** Adds our hooks to the settings file's text, or removes them. Undefined, in or out, means no file. */
  rewriteSettings: (text: string | undefined, agentName: string, wanted: boolean) => string | undefined;
  /** What in a file's text keeps our hooks from running. `path` is `settingsPath` or one of `hookSwitchPaths`. */
  problemIn: (text: string, path?: string) => SettingsProblem | undefined;
}

/** The format of an agent's own rule files. We generate one for each rule that has paths. */
export interface RuleFileFormat {
  /** A subfolder of our own, which keeps the generated files apart from the user's rule files. */
  folder: `.${string}/ledgerline`;
  ending: string;
  /** `globs` is a comma-separated list; no glob contains a comma. */
  frontMatter: (trigger: string, globs: string) => string;
}

/** How `dispatch` starts one agent's command-line client. No flag here may widen what the client is allowed to do. */
export interface AgentLauncher {
  program: string;
  /** The subcommand for a run without a terminal, such as `exec`. */
  headlessCommand?: string[];
  /** The final arguments, with and without a terminal. The client must not take the task for a flag or a subcommand. */
  interactiveTask: (task: string) => string[];
  headlessTask: (task: string) => string[];
  /** How to set the reasoning effort. Unset if the client has no flag for that. */
  effort?: { levels: string[]; args: (level: string) => string[]; isHeadlessOnly?: boolean };
  /** The client runs only in a folder that the user has trusted, and does not trust a worktree for its repository. */
  trustsByFolder?: true;
}

/** Describes one coding agent. Every commit loads the descriptors, so they must import nothing heavy. */
export interface Agent {
  /** The agent's name in `--agents`, in `agent NAME` and in applied.json. */
  name: string;
  /** Files or folders, any of which shows that a project uses the agent. */
  projectPaths: string[];
  /** Environment variables that are set in the agent's shell, and never in a person's. */
  shellVariables: string[];
  /** The agent's own instructions file, such as CLAUDE.md, if that needs an `@AGENTS.md` line to load AGENTS.md. */
  importingFile?: string;
  /** A sentence to put after `@AGENTS.md`, for cases where the agent doesn't expand the import. */
  importNote?: string;
  /** True if the agent reads AGENTS.md when `importingFile` is absent, so that install need not create that file. */
  needsNoImportingFile?: boolean;
  /**
   * Whether the agent, started in `folder`, reads AGENTS.md with no import. Default: yes, if it has no `importingFile`.
   */
  findsAgentsFile?: (root: string, folder: string) => boolean;
  /** Where the agent looks for skills, if not in .agents/skills. */
  skillsFolder?: string;
  /** Whether this agent sent the payload. If it reached another agent's hook, that hook stays silent. */
  isCaller?: (payload: Payload) => boolean;
  /** How much of AGENTS.md the agent reads, and the warning for a file that leaves no room for our block. */
  agentsFileLimit?: { bytes: number; cause: string };
  /** Set, to the reason, if git runs no hooks in the agent's shell. Our agent hooks then judge its commits. */
  skipsGitHooks?: string;
  hooks?: AgentHooks;
  /** Files other than `hooks.settingsPath` that can switch the agent's hooks off. */
  hookSwitchPaths?: string[];
  ruleFiles?: RuleFileFormat;
  /** Where `--with mcp` registers our server. */
  mcp?: McpSettings;
  launcher?: AgentLauncher;
  /** A note to print when the agent is first set up. `wired` names all the project's agents. */
  advice?: (wired: readonly string[]) => string | undefined;
}
