import * as z from "zod/mini";
import { valueOr } from "../../../lib/base/result.ts";
import { matchesGlob } from "../../../lib/formats/globs/glob.ts";
import { listField, readFields } from "../../../lib/formats/markdown/fields.ts";
import { readDocument } from "../../../lib/formats/markdown/front-matter.ts";
import type { Guard } from "../../guards/registry.ts";
import { SETTING_KEYS } from "../../guards/settings.ts";
import type { Found } from "../check.ts";
import type { EnforcedChange } from "./enforced-change.ts";
import type { ViolationFault } from "./rules-enforced.ts";

/* How 0.1.0 read a guard. It is frozen: it only tells which violations in an old history that release could not see. */

function coversPathIn010(pattern: string, path: string): boolean {
  const bare = pattern
    .replace(/^\.?\//, "")
    .replace(/\/$/, "")
    .normalize("NFC");
  if (bare === "" || matchesGlob(bare, path) || path.startsWith(`${bare}/`)) return true;
  return pattern.startsWith("*") && !bare.includes("/") && matchesGlob(`**/${bare}`, path);
}

function reachedIn010(ruleText: string, path: string): boolean {
  const document = valueOr(readDocument(ruleText));
  const aliases = { path: "paths", glob: "paths", globs: "paths" };
  const typed =
    (document && valueOr(readFields(document, z.object({ paths: listField }), { aliases, prose: [] }))?.paths) ?? [];
  const globs = typed.map((glob) => (/\\[\w*]/.test(glob) && !glob.includes("/") ? glob.replaceAll("\\", "/") : glob));
  if (path.includes("\n") && globs.some((glob) => glob.includes("*"))) return false;
  if (path.includes(".agents/") && !globs.some((glob) => glob.includes(".agents"))) return false;
  const covering = globs.filter((glob) => !glob.startsWith("!"));
  return (
    (covering.length === 0 || covering.some((glob) => coversPathIn010(glob, path))) &&
    !globs.some((glob) => glob.startsWith("!") && coversPathIn010(glob.slice(1), path))
  );
}

function matchedIn010(pattern: string, line: string): boolean {
  try {
    return (pattern.startsWith("(?i)") ? new RegExp(pattern.slice(4), "i") : new RegExp(pattern)).test(line);
  } catch {
    return false;
  }
}

function wasReadIn010(guard: Guard): boolean {
  const hasSetting = Object.entries(guard).some(([key, value]) => SETTING_KEYS.includes(key) && value !== undefined);
  return ["forbid", "forbid-text", "verify"].includes(guard.kind) && !hasSetting;
}

export function wasRefusedBy010(finding: Found<ViolationFault>, { files, ruleTexts }: EnforcedChange): boolean {
  const { rule, guard, path = "", line = 0 } = finding;
  // 0.1.0 followed no file to a new path.
  if (finding.movedRule || finding.movedFrom !== undefined) return false;
  const inProject = (rule.project === "" ? path : path.slice(rule.project.length + 1)).normalize("NFC");
  // One key that 0.1.0 did not know made the whole rule unreadable.
  if (!rule.guards.every(wasReadIn010) || !reachedIn010(ruleTexts?.get(rule.path) ?? "", inProject)) return false;
  if (guard.kind !== "forbid-text") return true;
  const { text = "", oddBytes } = files.find((file) => file.path === path) ?? {};
  const seen = `${oddBytes === "bom" ? "\uFEFF" : ""}${text}`.split("\n", line)[line - 1] ?? "";
  return oddBytes !== "nul" && matchedIn010(guard.value, seen);
}
