import { exceptionPlace, guardText } from "../../core/guards/guard-text.ts";
import { runsTest } from "../../core/guards/registry.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { printStderr } from "../../terminal/print.ts";
import type { ExceptionsByGuard } from "./standing-exceptions.ts";

const MOST_EXCEPTIONS = 10;

/** A rule's guards as numbered lines, each followed by its exceptions. */
export function guardLines({ guards }: AgentDocument, exceptions: ExceptionsByGuard, isExact = false): string[] {
  return guards.flatMap((guard, at) => {
    const excused = exceptions.get(guard) ?? [];
    const more = excused.length - MOST_EXCEPTIONS;
    return [
      `guard ${at + 1}  ${guardText(guard, isExact)}`,
      ...excused.slice(0, MOST_EXCEPTIONS).map((one) => `  except ${exceptionPlace(one)}: ${one.reason}`),
      ...(more > 0 ? [`  and ${more} more, which --format json lists`] : []),
    ];
  });
}

/** `rule scan` and `rule test` read files and run nothing, so their silence says nothing of a kept test. */
export function tellOfUnrunGuards(rules: readonly AgentDocument[]): void {
  if (rules.some(({ guards }) => guards.some(runsTest))) printStderr("No kept test was run. `verify --all` runs them.");
}
