import { valueOr } from "../../../lib/base/result.ts";
import { sameDocument } from "../../../lib/formats/equivalence/documents.ts";
import { CONFIG_PATH } from "../config/policy.ts";
import { readConfig, settingsOf } from "../config/read-config.ts";
import { PACKS_DIR } from "../packs/names.ts";
import { AGENTS_DIR, locationOf, PROJECT_FILE } from "./locations.ts";
import { hasRulesFlag } from "./rulebook.ts";

/** A file that only a person changes. Of a "project" file, only the flag that switches its rules on counts. */
export type BindingKind = "rule" | "role" | "pack" | "config" | "project";

export const BINDING_GLOBS = [CONFIG_PATH, `**/${AGENTS_DIR}/**`, `**/${PROJECT_FILE}`];

export function bindingKindOf(path: string): BindingKind | undefined {
  if (path === CONFIG_PATH) return "config";
  if (path.startsWith(`${PACKS_DIR}/`)) return "pack";
  if (path.endsWith(`/${PROJECT_FILE}`) && !locationOf(path)) return "project";
  const kind = locationOf(path)?.kind;
  return kind === "rule" || kind === "role" ? kind : undefined;
}

function settingsText(config: string): string {
  const policy = valueOr(readConfig(config));
  return policy ? JSON.stringify([...settingsOf(policy)]) : config;
}

/** Whether two versions of a file have the same effect, ignoring formatting. Undefined means no file. */
export function hasSameEffect(path: string, a: string | undefined, b: string | undefined): boolean {
  const kind = bindingKindOf(path);
  if (kind === "project") return hasRulesFlag(a) === hasRulesFlag(b);
  if (a === undefined || b === undefined || (kind === "pack" && !path.endsWith(".md"))) return a === b;
  return kind === "config" ? settingsText(a) === settingsText(b) : sameDocument(a, b);
}
