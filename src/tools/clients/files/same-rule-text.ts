import { oneLine, unique } from "../../../lib/base/text.ts";
import { bodyText } from "../../../lib/formats/markdown/front-matter.ts";
import { ANY_RULE_FOLDER } from "./foreign-rules.ts";

/** A rule's body without its short comments, where a generator notes the tool that a copy is for. */
function wordsOf(text: string): string {
  return bodyText(text).replace(/^<!--.{0,500}?-->/gm, "");
}

/** A rule's text without what differs between tools: its front matter, and the folder and ending of the rules that it names. */
export function ruleEssence(text: string): string {
  return oneLine(wordsOf(text))
    .replace(/\.(?:mdc|instructions\.md)\b/g, ".md")
    .replace(new RegExp(`\\bmdc:|${ANY_RULE_FOLDER}/`, "g"), "");
}

/** Whether two files say the same, whichever tools they are kept for. */
export function sameRuleText(a: string, b: string): boolean {
  return ruleEssence(a) === ruleEssence(b);
}

/** Whether two tools' files of one name are one rule that has drifted: they share their first heading, or most lines of one. */
export function isDriftedCopy(a: string, b: string): boolean {
  const [left, right] = [a, b].map((text) => /^\s*#+ (.+)/.exec(wordsOf(text))?.[1]?.trim());
  if (left !== undefined && left === right) return true;
  const [ours = [], theirs = []] = [a, b].map((text) => unique(wordsOf(text).split("\n").map(oneLine).filter(Boolean)));
  const others = new Set(theirs);
  return ours.filter((line) => others.has(line)).length * 2 > Math.min(ours.length, theirs.length);
}
