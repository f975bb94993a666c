import { type BreachWords, type GuardKind, textsSchema } from "../guard-kind.ts";

/** What a run of a kept test showed, other than that it passes. `output` has the runner's words. */
export type KeptTestVerdict =
  | {
      /** "broken-before": the target's code breaks that version too, so the change is not the cause. */
      kind: "broken" | "broken-before";
      outcome: "failed" | "skipped" | "absent";
      /** The commit whose version of the test ran. Undefined for the change's own. */
      version?: string;
      /** The change's own tests no longer have it. */
      isGone: boolean;
      output?: string;
    }
  // No earlier version loads, and the change's own passes.
  | { kind: "own-version" | "own-version-undoes" }
  | { kind: "unrun" | "none-loads"; cause: string; output?: string };

const ENDINGS = { failed: "fails", skipped: "is skipped", absent: "does not run" };

function verdictWords(name: string, verdict: KeptTestVerdict): BreachWords {
  const keeps = `keeps the test "${name}"`;
  const onlyOwn = "No earlier version of it loads on this code, so only the change's own version ran. That passes";
  switch (verdict.kind) {
    case "unrun":
    case "none-loads":
      return { says: `${keeps}.`, advice: `Nothing is known of it, since ${verdict.cause}.` };
    case "own-version":
      return { says: `${keeps}.`, advice: `${onlyOwn}. A reviewer should see that it still tests the same.` };
    case "own-version-undoes":
      return { says: `${keeps}.`, advice: `${onlyOwn}, but the change also undoes lines of the fix.` };
  }
  const version = verdict.version
    ? `This is the test as ${verdict.version.slice(0, 10)} has it, so editing it changes nothing.`
    : "No earlier version of it loads on this code, so this is the change's own.";
  const cause = verdict.kind === "broken-before" ? " It does so without this change too." : "";
  return { says: `${keeps}, which ${ENDINGS[verdict.outcome]}.`, advice: version + cause };
}

function lossWords(name: string, undoneIn: string | undefined): BreachWords {
  const says = `keeps the test "${name}", and this change takes that name out of the test files.`;
  if (undoneIn === undefined)
    return { says, advice: "If it is only renamed, there is nothing to do: its earlier version is still run." };
  return { says: `${says} It also undoes lines of the fix, in ${undoneIn}.`, advice: "Put the fix back.", fix: "edit" };
}

const NOT_ONE_FILE = /[*?]|\{.*,.*\}|^!|\/$|^\.?$/;

/** The value is a test's name, and `in` its file. core/verify/kept-tests/ runs it. */
export const keepTest: GuardKind<"keep-test", string> = {
  key: "keep-test",
  schema: textsSchema("keep-test"),
  runsTest: true,
  checkSettings({ in: files = [], exceptions }) {
    if (files.length !== 1 || NOT_ONE_FILE.test(files[0] ?? ""))
      return {
        key: files.length > 0 ? "in" : "keep-test",
        cause:
          '"keep-test" needs the one file that holds the test, and no glob. Give it as `in: [test/cache.test.ts]`.',
      };
    const cause =
      '"exceptions: true" means nothing beside "keep-test": a Ledger-Allow line counts without it. Take it out.';
    return exceptions ? { key: "exceptions", cause } : undefined;
  },
  atom: (name, where) => ({
    kind: "must-verify",
    text: `Must keep the test "${name}"${where} passing. An earlier version of it is run, so editing it changes nothing.`,
  }),
  words: ({ quoted = "", keptTest, undoneIn }) =>
    keptTest ? verdictWords(quoted, keptTest) : lossWords(quoted, undoneIn),
};
