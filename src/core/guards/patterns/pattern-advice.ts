import { finishesWithin } from "../../../lib/base/runaway.ts";
import { escapePattern } from "../../../lib/formats/escape-pattern.ts";
import { hasMatch } from "../matches.ts";
import { type Guard, kindOfGuard } from "../registry.ts";
import { compilePattern } from "./pattern.ts";

interface PlacedText {
  path: string;
  text?: string;
}

const PATIENCE_MS = 2000;

/** Advice for code that was pasted as a pattern. It seldom matches itself, since its brackets have a meaning. */
export function pastedCodeAdvice(guard: Guard, files: readonly PlacedText[]): string | undefined {
  const { reads, pattern: triedOn } = kindOfGuard(guard);
  const pattern = String(guard.value);
  const holder = reads && triedOn && files.find(({ text }) => text?.includes(pattern));
  if (!holder) return undefined;
  const expression = compilePattern(pattern, { wholeFile: triedOn === "file" });
  let isMatched = true;
  finishesWithin(PATIENCE_MS, () => {
    const texts = files.flatMap(({ text = "" }) => (triedOn === "file" ? text : text.split("\n")));
    isMatched = texts.some((text) => text.search(expression) >= 0);
  });
  if (isMatched) return undefined;
  return `The pattern ${pattern} matches nothing, though ${holder.path} has that very text. It is a regular expression, so to look for the text, write: ${escapePattern(pattern)}`;
}

const COMMENT_MARKS: [files: RegExp, mark: string][] = [
  [/\.(?:[cm]?[jt]sx?|go|rs|java|kts?|cs|php|swift|scala|dart|[ch](?:pp)?|cc)$/, "//"],
  [/\.(?:py|rb|pl|exs?|(?:ba|z)?sh|bats|ya?ml|toml|tf)$|(?:^|\/)(?:Makefile|Dockerfile)$/, "#"],
  [/\.(?:sql|lua|hs)$/, "--"],
];

/** Advice for a guard that keeps text, if its pattern would still match with that code commented out. */
export function commentedOutAdvice(guard: Guard, files: readonly PlacedText[]): string | undefined {
  const kind = kindOfGuard(guard);
  if (!kind.keepsText || !kind.pattern) return undefined;
  const pattern = String(guard.value);
  const isFooled = ({ text = "" }: PlacedText, mark: string): boolean => {
    const code = text.split("\n").filter((line) => !line.trim().startsWith(mark));
    const commented = code.map((line) => line.replace(/^\s*/, `$&${mark} `));
    return hasMatch(pattern, code.join("\n")) && hasMatch(pattern, commented.join("\n"));
  };
  let advice: string | undefined;
  finishesWithin(PATIENCE_MS, () => {
    for (const file of files) {
      const mark = COMMENT_MARKS.find(([names]) => names.test(file.path))?.[1];
      if (mark && isFooled(file, mark))
        advice ??= `The pattern ${pattern} still matches when its line in ${file.path} is commented out. To refuse that, start it with: (?<!${mark}.*)`;
    }
  });
  return advice;
}
