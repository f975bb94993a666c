import { valueOr } from "../../../lib/base/result.ts";
import { oneLine } from "../../../lib/base/text.ts";
import { splitFrontMatter } from "../../../lib/formats/markdown/front-matter.ts";

/** Whether two files say the same, whatever their front matter. */
export function sameRuleText(a: string, b: string): boolean {
  const [left, right] = [a, b].map((text) => oneLine(valueOr(splitFrontMatter(text))?.body ?? text));
  return left === right;
}
