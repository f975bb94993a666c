import { valueOr } from "../../../lib/base/result.ts";
import { oneLine } from "../../../lib/base/text.ts";
import { splitFrontMatter } from "../../../lib/formats/markdown/front-matter.ts";

/** A rule's text without what differs between tools: its front matter, and the folder and ending of the rules that it names. */
export function ruleEssence(text: string): string {
  return oneLine(valueOr(splitFrontMatter(text))?.body ?? text)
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
