import type { Answer, HookEvent, Payload } from "./event.ts";
import type { McpSettings } from "./mcp-settings.ts";

/** How an agent calls `ledgerline agent NAME`, and reads the answer. */
export interface HookProtocol {
  /** Undefined for an event that is none of our business. */
  read: (payload: Payload) => HookEvent | undefined;
  write: (payload: Payload, answer: Answer) => object;
  /** The most of an answer that it passes on to the model. */
  limitBytes: number;
}

/** "rejected" is JSON with a comment, for an agent that takes none. "edited" is a file that should be ours alone. */
export type SettingsProblem = "unreadable" | "rejected" | "switched off" | "edited";

/** `inJsonSettings` makes these for an agent whose settings have Claude Code's shape. */
export interface AgentHooks extends HookProtocol {
  /** The project's file that holds our hooks. */
  settingsPath: string;
  /** That file's text with our hooks in it once, or with none. Undefined is no file. */
  rewriteSettings: (text: string | undefined, agentName: string, wanted: boolean) => string | undefined;
  /** What in that file, or in the one of `hookSwitchPaths` that is named, keeps our hooks from running. */
  problemIn: (text: string, path?: string) => SettingsProblem | undefined;
}

/** One file for each rule that has paths. */
export interface RuleFileFormat {
  /** The pre-commit hook, which is sh, watches every folder of this shape. */
  folder: `.${string}/ledgerline`;
  ending: string;
  /** `globs` are joined by commas, and hold none. */
  frontMatter: (trigger: string, globs: string) => string;
}

/** How `dispatch` starts one agent's command-line client. No flag here may widen what the client is allowed to do. */
export interface AgentLauncher {
  program: string;
  /** The arguments that come before the options where there is no terminal. */
  headlessCommand?: string[];
  /** The last arguments, in a terminal and without one. The task never reads as a flag or a subcommand. */
  interactiveTask: (task: string) => string[];
  headlessTask: (task: string) => string[];
  /** Absent where the client has no flag for it. */
  effort?: { levels: string[]; args: (level: string) => string[]; isHeadlessOnly?: boolean };
}

/** All that Ledgerline knows of one coding agent. Every commit loads it, so it must import nothing heavy. */
export interface Agent {
  /** Its name in `--agents`, in `agent NAME` and in applied.json. */
  name: string;
  /** Any of these files or folders shows that a project uses it. */
  projectPaths: string[];
  /** The variables that are set in its shell, and never in a person's. */
  shellVariables: string[];
  /** Its own instructions file, where it reads AGENTS.md only through an `@AGENTS.md` line there. */
  importingFile?: string;
  /** A sentence to follow the import, for where the agent leaves that unexpanded. */
  importNote?: string;
  /** It reads AGENTS.md by itself where that file is absent, so none is made for it. */
  needsNoImportingFile?: boolean;
  /** Whether it reads AGENTS.md with no import, started in `folder`. By default, an agent with no `importingFile` does. */
  findsAgentsFile?: (root: string, folder: string) => boolean;
  /** Where it looks for skills, if not in .agents/skills. */
  skillsFolder?: string;
  /** Whether it sent this payload to another agent's hook. That hook then leaves the answer to its own. */
  isCaller?: (payload: Payload) => boolean;
  /** How much of AGENTS.md it reads, and what to say of a file that leaves no room for our block. */
  agentsFileLimit?: { bytes: number; cause: string };
  /** Why git runs no hooks in its shell, where that is so. Our agent hooks then judge its commits. */
  skipsGitHooks?: string;
  hooks?: AgentHooks;
  /** The files beside `hooks.settingsPath` that can switch its hooks off. */
  hookSwitchPaths?: string[];
  ruleFiles?: RuleFileFormat;
  /** Where `--with mcp` registers our server. */
  mcp?: McpSettings;
  launcher?: AgentLauncher;
  /** What to tell the owner when it is first wired. `wired` names all the project's agents. */
  advice?: (wired: readonly string[]) => string | undefined;
}
