import { type GuardKind, textsSchema } from "../guard-kind.ts";

/** The command needs a working tree, so no gate judges this guard: core/verify/ runs it. */
export const verify: GuardKind<"verify", string> = {
  key: "verify",
  schema: textsSchema("verify"),
  flag: { argument: "command", help: "a command that must pass before a push" },
  runsCommand: true,
  atom: (command) => ({ kind: "must-verify", text: `Must verify with \`${command}\`.` }),
  words: ({ quoted, tool, unrunCause }) =>
    unrunCause
      ? { says: `needs this to pass: ${quoted}`, advice: `Nothing is known of it, since ${unrunCause}.` }
      : {
          says: `needs this to pass, and it failed: ${quoted}`,
          advice: `Fix what it found and, with that branch checked out, try it again with: ${tool} verify`,
        },
};
