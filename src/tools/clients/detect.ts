import { AGENTS } from "./registry.ts";

/** The variable that says a coding agent is running this command. */
export function agentSign(): string | undefined {
  const variables = AGENTS.flatMap(({ shellVariables }) => shellVariables);
  return variables.find((name) => !["", "0", "false", undefined].includes(process.env[name]));
}
