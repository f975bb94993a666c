import * as z from "zod/mini";
import { cannotVerify, usageError } from "../../../lib/base/errors.ts";
import { lazy } from "../../../lib/base/lazy.ts";
import { unixText } from "../../../lib/base/text.ts";
import { tidyJson } from "../../../lib/formats/tidy-json.ts";
import { readProjectText } from "../../../lib/system/read.ts";
import { APPLIED_PATH } from "../../model/config/paths.ts";

export const PARTS = ["hooks", "rules", "agents", "ci"] as const;

const schema = lazy(() => {
  const names = z._default(z.array(z.string()), []);
  return z.looseObject({
    format: z.number(),
    version: z.string().check(z.regex(/^\d[\w.+-]*$/)),
    /** The parts that were left out with --without. */
    without: names,
    /** The names that were given to --with. */
    with: z.optional(z.array(z.string())),
    /** The coding agents that are set up. */
    agents: names,
    /** True if the agents were named with --agents, so that no others are detected. */
    agentsAreChosen: z.optional(z.boolean()),
    /** The values that the templates were filled in with, so that the next upgrade can rebuild its merge base. */
    values: z._default(z.record(z.string(), z.string()), {}),
    /** Files that Ledgerline maintains and upgrades. */
    releaseFiles: names,
    /** Files that belong to the repository's owner once created, and are never written again. */
    ownerFiles: names,
  });
});

/** The record of the last `adapt`. It is committed, so that the whole team upgrades from the same base. */
export type Applied = z.infer<ReturnType<typeof schema>>;

/** Undefined where the text is damaged. */
export function parseApplied(text: string): Applied | undefined {
  try {
    return schema().parse(JSON.parse(unixText(text)));
  } catch {
    return undefined;
  }
}

export function readApplied(root: string): Applied | undefined {
  const text = readProjectText(root, APPLIED_PATH);
  if (text === undefined) return undefined;
  const applied = parseApplied(text);
  if (!applied)
    throw usageError(
      `${APPLIED_PATH} is damaged or in conflict. Restore it.`,
      `git checkout HEAD -- :/${APPLIED_PATH}`,
    );
  if (applied.format > 1)
    throw cannotVerify(`${APPLIED_PATH} is from a newer release. Run that release's own bin/ledgerline.`);
  return applied;
}

/** Serializes the record. Parsing it first puts the keys in the schema's order, so the text is stable. */
export function appliedText(applied: Applied): string {
  return tidyJson(schema().parse(applied));
}
