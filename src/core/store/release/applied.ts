import * as z from "zod/mini";
import { cannotVerify, usageError } from "../../../lib/base/errors.ts";
import { unixText } from "../../../lib/base/text.ts";
import { tidyJson } from "../../../lib/formats/tidy-json.ts";
import { readProjectText } from "../../../lib/system/read.ts";
import { APPLIED_PATH } from "../../model/config/paths.ts";

export const PARTS = ["hooks", "rules", "agents", "ci"] as const;

const names = z._default(z.array(z.string()), []);

const schema = z.looseObject({
  format: z.number(),
  version: z.string().check(z.regex(/^\d[\w.+-]*$/)),
  /** The parts that are left out. */
  without: names,
  /** The names that were given to --with. */
  with: z.optional(z.array(z.string())),
  /** The coding agents that are wired. */
  agents: names,
  /** They were named with --agents, so no others are looked for. */
  agentsAreChosen: z.optional(z.boolean()),
  /** What the templates were filled in with, so that the next upgrade has the same base. */
  values: z._default(z.record(z.string(), z.string()), {}),
  /** The files that are the release's. */
  releaseFiles: names,
  /** The files that are the owner's, and are never written again. */
  ownerFiles: names,
});

/** What `adapt` did last. It is committed, so that the whole team upgrades from the same base. */
export type Applied = z.infer<typeof schema>;

/** Undefined where the text is damaged. */
export function parseApplied(text: string): Applied | undefined {
  try {
    return schema.parse(JSON.parse(unixText(text)));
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

/** The schema puts the keys in its own order, whichever way the record was made. */
export function appliedText(applied: Applied): string {
  return tidyJson(schema.parse(applied));
}
