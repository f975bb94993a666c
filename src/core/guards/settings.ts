import * as z from "zod/mini";
import { leavesFolder, tidyGlobs } from "../../lib/formats/globs/glob-list.ts";
import { listField } from "../../lib/formats/markdown/fields.ts";

const flag = (key: string): z.ZodMiniType<boolean> =>
  z.stringbool({ truthy: ["true", "yes", "on"], falsy: ["false", "no", "off"], error: `"${key}" is true or false.` });

function samples(key: string): z.ZodMiniType<string[]> {
  const error = `"${key}" lists sample texts, each in quotes.`;
  return z.pipe(
    z.transform((value): unknown => [value].flat()),
    z.array(z.string({ error })),
  );
}

/** The keys that may stand beside a kind, in one item of `enforce`. */
export const settingsSchema = z.partial(
  z.object({
    /** Globs that replace the rule's `paths` for this guard. */
    in: z
      .pipe(
        listField,
        z.transform((globs: string[]) => tidyGlobs(globs)),
      )
      .check(
        z.refine((globs) => !globs.some(leavesFolder), {
          error: '"in" can\'t reach outside its own folder with "..".',
        }),
      ),
    level: z.enum(["error", "warn"], { error: '"level" is warn or error.' }),
    /** Whether `ledgerline-allow` and `Ledger-Allow:` may excuse a finding. */
    exceptions: flag("exceptions"),
    /** Sample texts that the guard must refuse (`catches`) and must accept (`spares`). */
    catches: samples("catches"),
    spares: samples("spares"),
  }),
);

export type GuardSettings = z.infer<typeof settingsSchema>;

export const SETTING_KEYS: readonly string[] = Object.keys(settingsSchema.shape);
