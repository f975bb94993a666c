import { oneLine } from "../../../lib/base/text.ts";
import { bodyText } from "../../../lib/formats/markdown/front-matter.ts";

/** A rule's body without its short comments, where a generator notes the tool that a copy is for. */
function wordsOf(text: string): string {
  return bodyText(text).replace(/^<!--.{0,500}?-->/gm, "");
}

/** A rule's text without what differs between tools: its front matter, and the folder and ending of the rules that it names. */
export function ruleEssence(text: string): string {
  return oneLine(wordsOf(text))
    .replace(/\.(?:mdc|instructions\.md)\b/g, ".md")
    .replace(
      /\bmdc:|\.(?:(?:agents?|cursor|claude|windsurf|cline)\/rules|github\/instructions|kiro\/steering|clinerules)\//g,
      "",
    );
}

/** Whether two files say the same, whichever tools they are kept for. */
export function sameRuleText(a: string, b: string): boolean {
  return ruleEssence(a) === ruleEssence(b);
}

/** Whether two texts open with the same heading. Two tools' files of one name that do are one rule, which has drifted. */
export function sameRuleHeading(a: string, b: string): boolean {
  const [left, right] = [a, b].map((text) => /^\s*#+ (.+)/.exec(wordsOf(text))?.[1]?.trim());
  return left !== undefined && left === right;
}
