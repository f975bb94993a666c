import * as z from "zod/mini";
import { patternDoubt } from "../../guards/patterns/pattern.ts";

function choice<const T extends readonly [string, ...string[]]>(...values: T): z.ZodMiniEnum<{ [V in T[number]]: V }> {
  return z.enum(values, { error: `must be ${values.join(" or ")}` });
}

function section<T extends z.core.$ZodLooseShape>(shape: T): z.ZodMiniObject<T, z.core.$strict> {
  return z.strictObject(shape, { error: `must hold keys: ${Object.keys(shape).join(", ")}` });
}

function listSchema(item: z.ZodMiniString<string>): z.ZodMiniArray<z.ZodMiniString<string>> {
  return z.array(item, { error: "must be a list, such as [a, b]" });
}

const text = z.string({ error: "must be text" }).check(z.minLength(1, { error: "must not be empty" }));
const path = text.check(
  z.regex(/^(?![/\\]|[A-Za-z]:|\.\/?$)(?!(?:.*\/)?(?:\.\.|\.[gG][iI][tT])(?:\/|$))[^\\*?\n]+$/, {
    error: "must be a path inside the repository, with forward slashes and no wildcards",
  }),
);
// Accepts both forms: our YAML reader gives strings, but an editor that validates the config sees booleans.
const flag = z.literal([true, false, "true", "false"], { error: "must be true or false" });
const prefix = text.check(z.regex(/^[A-Za-z][A-Za-z0-9]{0,19}$/, { error: "must be letters and digits, such as INC" }));
const pattern = text.check(
  z.refine((source) => !patternDoubt(source), {
    error: ({ input }) => `can't be used: ${patternDoubt(String(input))?.replace(/\.$/, "")}`,
  }),
);

const ledger = section({ dir: path, prefix, index: choice("always", "protected") });
const merges = section({
  style: choice("merge", "squash"),
  sync: choice("auto", "required"),
  exemptAuthors: listSchema(text),
  exemptSubjects: listSchema(pattern),
});
const kernel = section({ files: listSchema(path), rfcs: path, version: path });
const branches = listSchema(text).check(z.minLength(1, { error: "must name at least one branch" }));
const runner = choice("vitest", "jest", "mocha", "node", "pytest", "go", "cargo", "junit", "tap");
const inside = text.check(
  z.regex(/^(?![/\\]|[A-Za-z]:)(?!(?:.*\/)?(?:\.\.|\.[gG][iI][tT])(?:\/|$))[^\\\n]+$/, {
    error: "must be inside the repository, with forward slashes",
  }),
);
const testCommand = z.lazy(() =>
  section({
    runner,
    run: z.optional(text),
    in: z.optional(inside),
    files: z.optional(listSchema(inside)),
    report: z.optional(inside),
  }).check(
    z.refine((entry) => entry.run !== undefined || (entry.runner !== "junit" && entry.runner !== "tap"), {
      path: ["run"],
      error: "must give the command, for junit and tap",
    }),
    z.refine((entry) => (entry.report !== undefined) === (entry.runner === "junit"), {
      path: ["report"],
      error: "must name the XML files for junit, and is for no other runner",
    }),
  ),
);
const settings = { mode: choice("enforce", "warn"), branches, ledger, merges, kernel, humanOnly: listSchema(text) };

export type RunnerName = z.infer<typeof runner>;

/** An item of `tests`. Its `files` and `report` start at its folder, `in`, which is "" for the top. */
type TestCommand = z.infer<typeof testCommand> & { in: string; files: string[] };

/** The config, with every default filled in. */
export type Policy = z.infer<z.ZodMiniObject<typeof settings>> & {
  agents: { mayDecide: boolean };
  tests: TestCommand[];
};

/** The config as it is written, where any key may be left out. */
export const configSchema = z.partial(
  section({
    format: z.literal([1, "1"], { error: "must be 1" }),
    ...settings,
    ledger: z.partial(ledger),
    merges: z.partial(merges),
    kernel: z.partial(kernel),
    agents: z.partial(section({ mayDecide: flag })),
    tests: z.array(testCommand, { error: "must be a list, each item with a runner, such as [{ runner: pytest }]" }),
  }),
);
