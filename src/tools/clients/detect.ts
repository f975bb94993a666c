import { AGENTS } from "./registry.ts";

/** The name of the environment variable that shows a coding agent is running this command, if one is set. */
export function agentSign(): string | undefined {
  const variables = AGENTS.flatMap(({ shellVariables }) => shellVariables);
  return variables.find((name) => !["", "0", "false", undefined].includes(process.env[name]));
}
