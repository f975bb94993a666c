import { LIMITS } from "../../base/limits.ts";
import type { Problem } from "../../base/result.ts";
import { countAliases, type YamlComment } from "../yaml/comments.ts";
import { cutValueProblem, droppedMarkProblem } from "../yaml/lost-text.ts";
import { readDocument } from "./front-matter.ts";
import { linesOutsideFences } from "./markdown.ts";

/** Keys that take only an ID, a day or a fixed word. A comment after one was never meant as part of the value. */
const TAKES_NO_TEXT = /^(?:id|date|from|always|by|promotes|supersedes|withdraws|recurs|redacts)$/i;
const GUARD_TAKES_NO_TEXT = /^(?:level|exceptions|forbid|keep-fix)$/i;
const CONFLICT_MARKER = /^(?:<{7}|>{7}|\|{7})(?: \S|$)/;

/** The 1-based line of the first conflict marker. "=======" doesn't count, since it can underline a heading. */
export function conflictLine(body = ""): number | undefined {
  if (!/^[<>|]{7}/m.test(body)) return undefined;
  const at = linesOutsideFences(body).findIndex((line) => CONFLICT_MARKER.test(line));
  return at < 0 ? undefined : at + 1;
}

/**
 * Problems that only a document which a change adds or rewrites is checked for. The readers let them pass, because
 * 0.1.0 did and what it stored must still open.
 */
export function newDocumentProblem(source: string): Problem | undefined {
  const document = readDocument(source);
  if (!document.ok) return undefined;
  const { yaml = "", yamlLine, body, bodyLine } = document.value;
  if (Buffer.byteLength(source) > LIMITS.documentBytes)
    return { cause: "the file is over 1 MiB. Link to long logs instead.", line: 1 };
  if (Buffer.byteLength(yaml) > LIMITS.yamlBytes)
    return { cause: `the YAML is over ${LIMITS.yamlBytes / 1024} KiB.`, line: yamlLine };
  if (countAliases(yaml) > LIMITS.yamlAliases)
    return { cause: `the YAML has more than ${LIMITS.yamlAliases} aliases.`, line: yamlLine };
  const takesText = ({ key = "", innerKey = "" }: YamlComment): boolean =>
    !TAKES_NO_TEXT.test(key) && !(/^enforce$/i.test(key) && GUARD_TAKES_NO_TEXT.test(innerKey));
  const lost = cutValueProblem(yaml, takesText) ?? droppedMarkProblem(yaml);
  if (lost) return { ...lost, line: yamlLine + lost.line };
  const conflict = conflictLine(body);
  if (conflict === undefined) return undefined;
  const cause = "it holds a conflict marker. Resolve the conflict, or put the marker in a code fence to quote it.";
  return { cause, line: bodyLine + conflict - 1 };
}
