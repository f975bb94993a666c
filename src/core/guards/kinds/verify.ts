import { type GuardKind, textsSchema } from "../guard-kind.ts";

/** It judges no files: its command needs a working tree, so gates/verify.ts runs it. */
export const verify: GuardKind<"verify", string> = {
  key: "verify",
  schema: textsSchema("verify"),
  flag: { usage: "--verify <command>", help: "a command that must pass before a push" },
  atom: (command) => ({ kind: "must-verify", text: `Must verify with \`${command}\`.` }),
  words: ({ quoted, tool, unrunCause }) =>
    unrunCause
      ? { says: `needs this to pass: ${quoted}`, advice: `Nothing is known of it, since ${unrunCause}.` }
      : {
          says: `needs this to pass, and it failed: ${quoted}`,
          advice: `Fix what it found and, with that branch checked out, try it again with: ${tool} verify`,
        },
};
